// Cross spectra on the CPU.

#include "cpu/executable.h"
#include "steps/correlate/correlate.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/correlate/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class CrossLoader final : public Loader {
 public:
  explicit CrossLoader(const CrossShape& shape) : shape_(shape) {}

  void start(const SourceArgs& args, int /*rows*/) override { args_ = args.as<CrossArgs>(); }

  void load(int first_row, int count, RowSpan<float> out) override {
    for (int row = 0; row < count; ++row) cross(cross_pair(shape_, args_, first_row + row), out[row]);
  }

 private:
  // All bins are taken as those between DC and Nyquist are, and the others are then put right.
  void cross(const CrossPair& pair, float* out) const {
    const BinShape& shape = shape_.bins;
    const int bins = row_bins(shape);
    const auto* const own = reinterpret_cast<const float*>(pair.own);
    const auto* const reference = reinterpret_cast<const float*>(pair.reference);
    const double sides = shape.transform.iq ? 1 : 2;
    double energies[2] = {0, 0};
    int at = 0;
    while (at + kLanes <= bins) {
      Real sums[2] = {splat(0), splat(0)};
      for (const int end = lesser(bins, at + 512); at + kLanes <= end; at += kLanes) {
        const Complex<Real> a = load_interleaved(own + std::ptrdiff_t{2} * at);
        const Complex<Real> b = load_interleaved(reference + std::ptrdiff_t{2} * at);
        store_interleaved({mul_add(a.re, b.re, a.im * b.im), mul_sub(a.im, b.re, a.re * b.im)},
                          out + std::ptrdiff_t{2} * at);
        sums[0] = mul_add(a.re, a.re, mul_add(a.im, a.im, sums[0]));
        sums[1] = mul_add(b.re, b.re, mul_add(b.im, b.im, sums[1]));
      }
      for (int index = 0; index < 2; ++index)
        energies[index] += sides * hn::GetLane(hn::SumOfLanes(Tag{}, sums[index]));
    }
    auto* const products = reinterpret_cast<Complex<float>*>(out);
    const auto redo = [&](int position, double done) {
      const CrossBin bin = cross_bin(shape_, args_, pair, position, position % shape.width);
      products[position] = bin.product;
      energies[0] += bin.own - done * unit_to_power(Output::complex, pair.own[position]);
      energies[1] += bin.reference - done * unit_to_power(Output::complex, pair.reference[position]);
    };
    for (int line = 0; line < at && !shape.transform.iq; line += shape.width) {
      redo(line, sides);
      if (shape.width > 1 && line + shape.width <= at) redo(line + shape.width - 1, sides);
    }
    for (; at < bins; ++at) redo(at, 0);
    const float scale =
        cross_scale(static_cast<float>(greater(energies[0], 0.0)), static_cast<float>(greater(energies[1], 0.0)));
    weigh(shape_, args_, scale, products);
  }

  static void weigh(const CrossShape shape, const CrossArgs args, float scale, Complex<float>* products) {
    const int bins = row_bins(shape.bins);
    if (shape.weighting != Weighting::partial) {
      for (int at = 0; at < bins; ++at) products[at] = weigh_cross(shape, args, products[at], scale, 0, 0);
      return;
    }
    double total = 0;
    for (int y = 0, at = 0; at < bins; ++y) {
      for (int x = 0; x < shape.bins.width; ++x, ++at) {
        products[at] = weigh_cross(shape, args, products[at], scale, x, y);
        total += share_of_height(shape, products[at], x);
      }
    }
    for (int at = 0; at < bins && needs_total(shape); ++at)
      products[at] = over_total(products[at], static_cast<float>(total));
  }

  CrossShape shape_;
  CrossArgs args_;
};

}  // namespace

Loader* new_cross_loader(const CrossShape& shape) { return new CrossLoader(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_cross_loader);

std::unique_ptr<Loader> make_loader(const CrossShape& shape) {
  return std::unique_ptr<Loader>(HWY_DYNAMIC_DISPATCH(new_cross_loader)(shape));
}

}  // namespace spectral::cpu
#endif
