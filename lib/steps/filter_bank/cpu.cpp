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
      map_vectors<1, 1>(
          bands, out[row], shape.bands,
          [floor = values.floor, scale = kDbPerOctave / db_per_unit(shape.output)](const float* from, float* to)
              HWY_ATTR {
                store(log2(hn::IfThenElse(load(from) < splat(floor), splat(floor), load(from))) * splat(scale), to);
              });
    }
  }

 private:
  BandShape shape_;
  Floats powers_;
  Floats bands_;
};

}  // namespace

Kernel* new_band_kernel(const BandShape& shape) { return new BandKernel(shape); }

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
