// The smallest tiles on the CPU: one in each lane, with sides that are constants, so that a line or a column never
// leaves the registers.
#if defined(SPECTRAL_FFT_SMALL_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_SMALL_TILES_INL
#undef SPECTRAL_FFT_SMALL_TILES_INL
#else
#define SPECTRAL_FFT_SMALL_TILES_INL
#endif

#include <algorithm>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

template <int Side>
class SmallTiles final : public Kernel {
 public:
  int batch_rows() const override { return kLanes; }

  // The back end's own batches have room for a whole vector of rows, and lanes past `count` carry rubbish.
  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    for (int first = 0; first < count; first += kLanes) {
      const bool is_whole = count - first >= kLanes;
      transform({in[first], in.pitch},
                is_whole ? RowSpan<float>{out[first], out.pitch} : RowSpan<float>{last_.get(), kFloats});
      for (int row = first; !is_whole && row < count; ++row)
        std::copy_n(last_.get() + (row - first) * kFloats, kFloats, out[row]);
    }
  }

 private:
  static constexpr int kPoints = Side / 2;
  static constexpr int kColumns = kPoints + 1;
  static constexpr std::ptrdiff_t kFloats = std::ptrdiff_t{2} * kColumns * Side;
  static constexpr int kTogether = std::max(Side, kLanes);  // Pixels that are turned at a time.

  void transform(RowSpan<const float> in, RowSpan<float> out) const {
    float* const spectrum = spectrum_.get();
    for (int first = 0; first < Side * Side; first += kTogether) {
      prefetch(out.data + first * kFloats / (Side * Side) * kLanes, kTogether * kFloats / (Side * Side) * kLanes);
      Real pixels[kTogether / kLanes][kLanes];
      SPECTRAL_UNROLL
      for (int at = 0; at < kTogether; at += kLanes)
        load_transposed(in.data + first + at, in.pitch, pixels[at / kLanes]);
      SPECTRAL_UNROLL
      for (int at = 0; at < kTogether; at += Side) {
        Point line[kColumns];
        SPECTRAL_UNROLL
        for (int x = at; x < at + Side; x += 2)
          line[(x - at) / 2] = {pixels[x / kLanes][x % kLanes], pixels[(x + 1) / kLanes][(x + 1) % kLanes]};
        transform_line(line, Points{spectrum}.slice((first + at) / Side * kColumns, 1));
      }
    }
    for (int x = 0; x < kColumns; ++x) {
      const Points column = Points{spectrum}.slice(x, kColumns);
      dft<Side>(column, column);
    }
    for (std::ptrdiff_t next = 0; next < kFloats; next += kLanes) {
      const std::ptrdiff_t at = std::min(next, kFloats - kLanes);
      transpose(spectrum + at * kLanes, kLanes, out.data + at, out.pitch);
    }
  }

  static SPECTRAL_INLINE void transform_line(Point (&line)[kColumns], const Points& bins) {
    constexpr Roots<Side> roots;
    dft<kPoints>(&line[0], &line[0]);
    bins[0] = {line[0].re + line[0].im, splat(0)};
    bins[kPoints] = {line[0].re - line[0].im, splat(0)};
    bins[kPoints / 2] = conjugate(line[kPoints / 2]);
    SPECTRAL_UNROLL
    for (int k = 1; k < kPoints / 2; ++k) {
      split_real(line[k], line[kPoints - k], splat(Complex<float>{roots.at[k].re / 2, roots.at[k].im / 2}));
      bins[k] = line[k];
      bins[kPoints - k] = line[kPoints - k];
    }
  }

  Floats spectrum_{kFloats * kLanes};
  Floats last_{kFloats * kLanes};
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
