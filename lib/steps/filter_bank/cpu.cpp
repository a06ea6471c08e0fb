// Folds bins into bands on the CPU.

#include "cpu/executable.h"
#include "steps/filter_bank/filter_bank.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/filter_bank/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

SPECTRAL_INLINE Real in_unit(const BandShape& shape, const BandValues& values, Real power) {
  if (shape.output == Output::power) return power;
  const Real floor = splat(values.floor);
  return log2(hn::IfThenElse(power < floor, floor, power)) * splat(kDbPerOctave / db_per_unit(shape.output));
}

// A row at a time.
class BandKernel final : public Kernel {
 public:
  explicit BandKernel(const BandShape& shape) : shape_(shape), powers_(shape.bins), bands_(shape.bands) {}

  void run(const void* any, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const BandShape shape = shape_;
    const auto values = *static_cast<const BandValues*>(any);
    float* const powers = powers_.get();
    for (int row = 0; row < count; ++row) {
      to_powers(shape.input, in[row], powers, shape.bins);
      float* const bands = shape.output == Output::power ? out[row] : bands_.get();
      for (int band = 0; band < shape.bands; ++band)
        bands[band] = band_power(shape, values.table, band, [&](int bin) { return powers[bin]; }) * values.gain;
      if (shape.output == Output::power) continue;
      map_vectors<1, 1>(bands, out[row], shape.bands,
                        [&](const float* from, float* to) HWY_ATTR { store(in_unit(shape, values, load(from)), to); });
    }
  }

 private:
  BandShape shape_;
  Floats powers_;
  Floats bands_;
};

// Sums with a row in each lane, so that narrow bands fill the vectors too.
class SumsAcross final : public Kernel {
 public:
  // So many rows have to fit in the cache.
  static bool takes(const BandShape& shape) { return !shape.takes_maxima && shape.bins <= 8193; }

  explicit SumsAcross(const BandShape& shape)
      : shape_(shape),
        pitch_(odd_lines(shape.bins)),
        rows_(kLanes * pitch_),
        bins_(kLanes * pitch_),
        bands_(Int64{kLanes} * round_up(shape.bands, kLanes)) {}

  int batch_rows() const override { return kLanes; }

  void run(const void* any, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const auto values = *static_cast<const BandValues*>(any);
    for (int first = 0; first < count; first += kLanes) {
      const int rows = std::min(kLanes, count - first);
      for (int row = 0; row < rows; ++row)
        to_powers(shape_.input, in[first + row], rows_.get() + row * pitch_, shape_.bins);
      for (Int64 bin = 0; bin < shape_.bins; bin += kLanes)
        transpose(rows_.get() + bin, pitch_, bins_.get() + bin * kLanes, kLanes);
      sum_bands(values);
      write({out[first], out.pitch}, rows);
    }
  }

 private:
  void sum_bands(const BandValues& values) const {
    const BandShape shape = shape_;
    for (Int64 number = 0; number < shape.bands; ++number) {
      const Band band = reinterpret_cast<const Band*>(values.table)[number];
      const float* const weights = values.table + band.weights;
      const float* const powers = bins_.get() + Int64{band.first} * kLanes;
      Real sums[4] = {splat(0), splat(0), splat(0), splat(0)};
      const auto add = [&](Real& sum, Int64 at)
                           HWY_ATTR { sum = mul_add(load(powers + at * kLanes), splat(weights[at]), sum); };
      Int64 first = 0;
      for (; first + 4 <= band.count; first += 4) {
        SPECTRAL_UNROLL
        for (int at = 0; at < 4; ++at) add(sums[at], first + at);
      }
      for (; first < band.count; ++first) add(sums[0], first);
      const Real power = ((sums[0] + sums[1]) + (sums[2] + sums[3])) * splat(values.gain);
      store(in_unit(shape, values, power), bands_.get() + number * kLanes);
    }
  }

  void write(RowSpan<float> out, int rows) const {
    for (Int64 band = 0; band < shape_.bands; band += kLanes) {
      const float* const square = bands_.get() + band * kLanes;
      if (rows == kLanes && band + kLanes <= shape_.bands) {
        transpose(square, kLanes, out[0] + band, out.pitch);
        continue;
      }
      for (int row = 0; row < rows; ++row) {
        for (Int64 at = 0; at < std::min<Int64>(kLanes, shape_.bands - band); ++at)
          out[row][band + at] = square[at * kLanes + row];
      }
    }
  }

  BandShape shape_;
  std::ptrdiff_t pitch_;
  Floats rows_;   // Powers, as [row][bin],
  Floats bins_;   // and as [bin][row].
  Floats bands_;  // [band][row]
};

}  // namespace

Kernel* new_band_kernel(const BandShape& shape) {
  if (SumsAcross::takes(shape)) return new SumsAcross(shape);
  return new BandKernel(shape);
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_band_kernel);

std::unique_ptr<Kernel> make_kernel(const BandShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_band_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
