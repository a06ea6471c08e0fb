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
      Wanted wanted{out.result(row), out.result(row) + out.result_pitch};
      std::ptrdiff_t x = 0;
      for (; x + kLanes <= columns; x += kLanes)
        wanted = transform_columns({spectrum.data + 2 * x, spectrum.pitch}, wanted);
      if (x < columns) transform_rest({spectrum.data + 2 * x, spectrum.pitch}, columns - x);
    }
  }

 private:
  Wanted transform_columns(RowSpan<float> bins, Wanted wanted) const {
    const Points column{column_.get()};
    const int height = shape_.height;
    for (int y = 0; y < height; ++y) column[y] = load_interleaved(bins[y]);
    wanted = along_y_.run(column, column, wanted);
    for (int y = 0; y < height; ++y) {
      store_interleaved(column[y], bins[y]);
      prefetch(bins[y] + kPointFloats + kLanes, kPointFloats);
    }
    return wanted;
  }

  // Fewer columns than lanes. The other lanes start as zeros, or they would grow from tile to tile.
  void transform_rest(RowSpan<float> bins, std::ptrdiff_t count) const {
    const Points column{column_.get()};
    const int height = shape_.height;
    for (int y = 0; y < height; ++y) {
      column[y] = {splat(0), splat(0)};
      for (std::ptrdiff_t at = 0; at < 2 * count; ++at) column[y].re[at % 2 * kLanes + at / 2] = bins[y][at];
    }
    along_y_.run(column, column);
    for (int y = 0; y < height; ++y) {
      for (std::ptrdiff_t at = 0; at < 2 * count; ++at) bins[y][at] = column[y].re[at % 2 * kLanes + at / 2];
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
