// Large tiles on the CPU, one at a time: its lines as rows of their own, and then a column in each lane.
#if defined(SPECTRAL_FFT_LARGE_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_LARGE_TILES_INL
#undef SPECTRAL_FFT_LARGE_TILES_INL
#else
#define SPECTRAL_FFT_LARGE_TILES_INL
#endif

#include <algorithm>
#include <memory>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

class LargeTiles final : public Kernel {
 public:
  LargeTiles(const TransformShape& shape, Kernel* lines)
      : shape_(shape), lines_(lines), along_y_(shape.height), column_(shape.height * kPointFloats) {}

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const int columns = spectrum_width(shape_);
    for (int row = 0; row < count; ++row) {
      const RowSpan<float> spectrum{out[row], std::ptrdiff_t{2} * columns};
      lines_->run(values, {in[row], shape_.width}, spectrum, shape_.height);
      for (std::ptrdiff_t x = 0; x < columns; x += kLanes) {
        transform_columns({spectrum.data + 2 * x, spectrum.pitch}, std::min<std::ptrdiff_t>(kLanes, columns - x));
      }
    }
  }

 private:
  void transform_columns(RowSpan<float> bins, std::ptrdiff_t count) const {
    const Points column{column_.get()};
    float partial[kPointFloats] = {};
    for (int y = 0; y < shape_.height; ++y) {
      if (count < kLanes) std::copy_n(bins[y], 2 * count, partial);
      column[y] = load_interleaved(count < kLanes ? partial : bins[y]);
    }
    along_y_.run(column, column);
    for (int y = 0; y < shape_.height; ++y) {
      store_interleaved(column[y], count < kLanes ? partial : bins[y]);
      if (count < kLanes) std::copy_n(partial, 2 * count, bins[y]);
    }
  }

  TransformShape shape_;
  std::unique_ptr<Kernel> lines_;
  LaneFft along_y_;
  Floats column_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
