// Shifts, cuts, scales and converts bins on the CPU.
#include <algorithm>
#include <limits>

#include "cpu/executable.h"
#include "steps/fft/fft.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/fft/cpu_bins.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

SPECTRAL_INLINE Real decibels(Real power, float min_db) {
  const Real db = log2(power) * splat(kDbPerOctave);
  return hn::IfThenElse(hn::Or(power == splat(0), db < splat(min_db)), splat(min_db), db);
}

template <Output Unit>
void convert(const float* in, float* out, int count, float gain, float min_db) {
  map_vectors<2, Unit == Output::complex ? 2 : 1>(in, out, count, [=](const float* from, float* to) HWY_ATTR {
    if constexpr (Unit == Output::complex) {
      store(load(from) * splat(gain), to);
      store(load(from + kLanes) * splat(gain), to + kLanes);
    } else {
      const Complex<Real> bins = load_interleaved(from);
      const Real re = bins.re * splat(gain);
      const Real im = bins.im * splat(gain);
      const Real power = mul_add(re, re, im * im);
      if constexpr (Unit == Output::power) store(power, to);
      if constexpr (Unit == Output::magnitude) store(hn::Sqrt(power), to);
      if constexpr (Unit == Output::db) store(decibels(power, min_db), to);
      if constexpr (Unit == Output::phase) store(phase(re, im), to);
    }
  });
}

// In the order of Output.
constexpr decltype(&convert<Output::db>) kConverters[] = {convert<Output::complex>, convert<Output::magnitude>,
                                                          convert<Output::power>, convert<Output::db>,
                                                          convert<Output::phase>};

class BinKernel final : public Kernel {
 public:
  explicit BinKernel(const BinShape& shape) : shape_(shape) {}

  bool is_only_shift() const override {
    return shape_.transform.iq && shape_.width == shape_.transform.width && shape_.output == Output::complex &&
           !shape_.scaled;
  }

  void run(const void* any, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const BinShape& shape = shape_;
    const BinValues& values = *static_cast<const BinValues*>(any);
    const std::ptrdiff_t floats = shape.output == Output::complex ? 2 : 1;
    const int negative = std::clamp(-lowest_frequency(shape), 0, row_bins(shape));
    for (int row = 0; row < count; ++row) {
      const auto write = [&](int position, int bins, float gain) {
        if (bins == 0) return;
        kConverters[static_cast<int>(shape.output)](in[row] + std::ptrdiff_t{2} * transform_index(shape, position),
                                                    out[row] + floats * position, bins, gain, values.min_db);
      };
      write(0, negative, values.gain);
      write(negative, row_bins(shape) - negative, values.gain);
      if (shape.one_sided)
        for_self_conjugates(shape, [&](int position) { write(position, 1, values.self_conjugate_gain); });
    }
  }

 private:
  BinShape shape_;
};

}  // namespace

Kernel* new_bin_kernel(const BinShape& shape) { return new BinKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_bin_kernel);

std::unique_ptr<Kernel> make_kernel(const BinShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_bin_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
