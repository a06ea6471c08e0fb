#include "steps/piv/cpu.h"

#include "cpu/executable.h"
#include "steps/rasters/lattice_lines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/piv/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

// One pair of tiles in each lane, as the real and the imaginary parts of one transform.
template <int Side>
class TileCorrelator {
 public:
  void run(const SmallTilesPass& pass, int first, int end) const {
    const std::unique_ptr<Kernel> search = pass.search.make_kernel();
    const std::ptrdiff_t floats = pass.search.row_bytes / 4;
    for (int row = first; row < end; ++row) {
      for (int column = 0; column < pass.columns; column += kLanes) {
        const int count = std::min(kLanes, pass.columns - column);
        transform(pass, row * pass.step, column, count);
        restore(cross());
        search->run(pass.search.values.data(), {correlations_.get(), kTilePitch},
                    {pass.peaks + (std::ptrdiff_t{row} * pass.columns + column) * floats, floats}, count);
      }
    }
  }

 private:
  static constexpr std::ptrdiff_t kPitch = Side + 1;  // In points.
  static constexpr std::ptrdiff_t kTilePitch = odd_lines(Side * Side);

  static HWY_NOINLINE void transform_in_place(Points points) { dft<Side>(points, points); }

  Points line_of(const Floats& points, int y) const { return Points{points.get()}.slice(y * kPitch, 1); }
  Points column_of(const Floats& points, int x) const { return Points{points.get()}.slice(x, kPitch); }

  void transform(const SmallTilesPass& pass, int top, int column, int count) const {
    std::ptrdiff_t lefts[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      lefts[lane] = std::ptrdiff_t{column + std::min(lane, count - 1)} * pass.step;
    for (int y = 0; y < Side; ++y) {
      float* const line = line_of(spectrum_, y).re;
      for (int part = 0; part < 2; ++part) {
        const float* const pixels = (part == 0 ? pass.earlier : pass.later).line(top + y);
        for (int x = 0; x < Side; x += kLanes) {
          Real values[kLanes];
          load_transposed([&](int lane) { return pixels + lefts[lane] + x; }, values);
          SPECTRAL_UNROLL
          for (int at = 0; at < kLanes; ++at) store(values[at], line + (x + at) * kPointFloats + part * kLanes);
        }
      }
      transform_in_place(line_of(spectrum_, y));
    }
    for (int x = 0; x < Side; ++x) transform_in_place(column_of(spectrum_, x));
  }

  // Leaves the conjugate of the left half of the cross spectrum, and returns what makes equal tiles give 1.
  Real cross() const {
    const Points bins{spectrum_.get()};
    const Real mean_power = power_of(bins[0]);
    bins[0] = {splat(0), splat(0)};
    Real energies[2] = {splat(0), splat(0)};
    for (int x = 0; x <= Side / 2; ++x) {
      const Real sides = splat(x % (Side / 2) == 0 ? 1 : 2);
      for (int y = 0; y < Side; ++y) {
        const auto [a, b] = separate(bins[y * kPitch + x], bins[(Side - y) % Side * kPitch + (Side - x) % Side]);
        line_of(cross_, y)[x] = a * conjugate(b);
        energies[0] = mul_add(power_of(a), sides, energies[0]);
        energies[1] = mul_add(power_of(b), sides, energies[1]);
      }
    }
    // A blank tile has only the rounding errors of its mean, and of the other tile.
    const Real least = (energies[0] + energies[1] + mean_power) * splat(1e-11F);
    const Real norm = hn::Sqrt(energies[0]) * hn::Sqrt(energies[1]);
    return hn::IfThenElseZero(hn::Min(energies[0], energies[1]) > least, splat(1) / norm);
  }

  static SPECTRAL_INLINE Real power_of(Point bin) { return mul_add(bin.re, bin.re, bin.im * bin.im); }

  // Two real lines at a time, with lag 0 in the middle.
  void restore(Real scale) const {
    for (int x = 0; x <= Side / 2; ++x) transform_in_place(column_of(cross_, x));
    const Points pair = line_of(spectrum_, 0);
    for (int y = 0; y < Side; y += 2) {
      for (int x = 0; x <= Side / 2; ++x) {
        const Point a = line_of(cross_, y).get(x) * scale;
        const Point b = line_of(cross_, y + 1).get(x) * scale;
        pair[(Side - x) % Side] = {a.re + b.im, b.re - a.im};
        pair[x] = {a.re - b.im, a.im + b.re};
      }
      transform_in_place(pair);
      for (int part = 0; part < 2; ++part) {
        float* const line = correlations_.get() + (y + part + Side / 2) % Side * Side;
        for (int x = 0; x < Side; x += kLanes) {
          Real tiles[kLanes];
          load_transposed([&](int at) { return pair.re + (x + at + Side / 2) % Side * kPointFloats + part * kLanes; },
                          tiles);
          SPECTRAL_UNROLL
          for (int lane = 0; lane < kLanes; ++lane) store(tiles[lane], line + lane * kTilePitch + x);
        }
      }
    }
  }

  Floats spectrum_{Side * kPitch * kPointFloats};
  Floats cross_{Side * kPitch * kPointFloats};
  Floats correlations_{kLanes * kTilePitch};
};

}  // namespace

void correlate_lines(const SmallTilesPass& pass, int first, int end) {
  pass.side == 16 ? TileCorrelator<16>().run(pass, first, end) : TileCorrelator<32>().run(pass, first, end);
}

void flatten_lines(const FlattenPass& given, int first, int end) {
  const FlattenPass pass = given;
  LatticeLines cells(pass.cells, pass.picture.width);
  for (int y = first; y < end; ++y) {
    const LatticeLines::Line around = cells.line(y);
    for (int x = 0; x < pass.picture.width; ++x) pass.flatten(x, y, around[x]);
  }
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral {

SPECTRAL_EXPORT_LINES(SmallTilesPass, correlate_lines)
SPECTRAL_EXPORT_LINES(FlattenPass, flatten_lines)

}  // namespace spectral
#endif
