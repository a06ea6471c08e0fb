// Unfolds bins on the CPU.
#include <algorithm>

#include "cpu/executable.h"
#include "steps/inverse/inverse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/inverse/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

struct Unfolding {
  UnfoldShape shape;
  UnfoldValues values;
};

class UnfoldKernel final : public Kernel {
 public:
  explicit UnfoldKernel(const UnfoldShape& shape) : shape_(shape) {}

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const Unfolding stage{shape_, *static_cast<const UnfoldValues*>(values)};
    const TransformShape& transform = stage.shape.bins.transform;
    for (int row = 0; row < count; ++row) {
      if (stage.shape.bins.width < spectrum_width(transform)) std::fill_n(out[row], unfolded_bytes(shape_) / 4, 0.0F);
      if (transform.iq) {
        conjugate(stage, in[row], out[row]);
      } else {
        for (int y = 0; y < transform.height; ++y) unfold_line(stage, in[row], y, out[row]);
      }
      for (std::ptrdiff_t y = 0, floats = unfolded_bytes(shape_) / 4 / transform.height;
           stage.shape.centered && y < transform.height; ++y)
        std::rotate(out[row] + y * floats,
                    out[row] + y * floats + floats / transform.width * divide_up(transform.width, 2),
                    out[row] + (y + 1) * floats);
    }
  }

 private:
  static void conjugate(const Unfolding& stage, const float* in, float* out) {
    const UnfoldShape& shape = stage.shape;
    const int negative = shape.as_transformed ? 0 : std::clamp(-lowest_frequency(shape.bins), 0, shape.bins.width);
    for (const auto& [first, end] : {std::pair{0, negative}, {negative, shape.bins.width}}) {
      if (first == end) continue;
      map_vectors<2, 2>(in + std::ptrdiff_t{2} * first, out + std::ptrdiff_t{2} * dft_column(shape, first), end - first,
                        [gain = stage.values.gain](const float* from, float* to) HWY_ATTR {
                          const Complex<Real> bin = load_interleaved(from);
                          store_interleaved({bin.re * splat(gain), bin.im * splat(-gain)}, to);
                        });
    }
  }

  static void unfold_line(const Unfolding& stage, const float* row, int y, float* out) {
    const UnfoldShape& shape = stage.shape;
    const std::ptrdiff_t width = shape.bins.transform.width;
    const int height = shape.bins.transform.height;
    const std::ptrdiff_t first = shape.bins.first;
    const float* const bins = row + 2 * (std::ptrdiff_t{y} * shape.bins.width - first);
    float* const own = out + unfolded_index(shape, y, height) * width;
    float* const mirror = out + unfolded_index(shape, height - y, height) * width + width;
    const float gain = stage.values.gain;
    const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(first, 1);
    const std::ptrdiff_t end = std::min(first + shape.bins.width, (width + 1) / 2);
    const std::ptrdiff_t count = end - begin;
    if (count >= kLanes) {
      unfold_run(Tag{}, bins, begin, end, gain, own, mirror);
    } else if (count >= 8) {
      unfold_run(hn::CappedTag<float, 8>{}, bins, begin, end, gain, own, mirror);
    } else if (count >= 4) {
      unfold_run(hn::CappedTag<float, 4>{}, bins, begin, end, gain, own, mirror);
    } else {
      unfold_run(hn::CappedTag<float, 1>{}, bins, begin, end, gain, own, mirror);
    }
    for (const std::ptrdiff_t column : {std::ptrdiff_t{0}, width % 2 == 0 ? width / 2 : 0}) {
      const auto x = static_cast<int>(column - first);
      if (x < 0 || x >= shape.bins.width) continue;
      const Complex<float> bin = symmetric_bin(shape, row, x, y);
      own[column] = (bin.re - bin.im) * unfold_gain(shape, stage.values, y * shape.bins.width + x);
    }
  }

  // The last vector may redo part of the one before.
  template <class Lanes>
  static SPECTRAL_INLINE void unfold_run(Lanes lanes, const float* bins, std::ptrdiff_t begin, std::ptrdiff_t end,
                                         float gain, float* own, float* mirror) {
    constexpr std::ptrdiff_t kCount = hn::MaxLanes(Lanes{});
    for (std::ptrdiff_t next = begin; next < end; next += kCount) {
      const std::ptrdiff_t x = std::min(next, end - kCount);
      hn::Vec<Lanes> re;
      hn::Vec<Lanes> im;
      hn::LoadInterleaved2(lanes, bins + 2 * x, re, im);
      hn::StoreU((re - im) * hn::Set(lanes, gain), lanes, own + x);
      hn::StoreU(hn::Reverse(lanes, (re + im) * hn::Set(lanes, gain)), lanes, mirror - x - (kCount - 1));
    }
  }

  UnfoldShape shape_;
};

}  // namespace

Kernel* new_unfold_kernel(const UnfoldShape& shape) { return new UnfoldKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_unfold_kernel);

std::unique_ptr<Kernel> make_kernel(const UnfoldShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_unfold_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
