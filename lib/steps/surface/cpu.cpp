// The peak search in a correlation, on the CPU.
#include <algorithm>
#include <functional>
#include <vector>

#include "cpu/executable.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/surface/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class SurfaceKernel final : public Kernel {
 public:
  explicit SurfaceKernel(const SurfaceShape& shape) : length_(shape.width * shape.height), heights_(length_) {
    found_.reserve(length_ / 2 + 1);
  }

  void run(const Stage& any, Batch<const float> in, Batch<float> out, int count) override {
    const auto& [shape, values] = std::get<SurfaceStage>(any);
    for (int row = 0; row < count; ++row) {
      std::fill_n(out[row], 4 * shape.max_peaks, not_a_number());
      search({shape, values, in[row], shape.width}, out[row]);
    }
  }

 private:
  void search(const Surface& surface, float* slots) {
    float* const heights = heights_.get();
    if (!surface.shape.is_complex) std::copy_n(surface.row, length_, heights);
    for (int at = 0; surface.shape.is_complex && at < length_; ++at) heights[at] = surface.at(at, 0);
    std::fill_n(heights + length_, kLanes, heights[0]);
    Real low = splat(heights[0]);
    Real high = low;
    Real zero_or_nan = splat(0);
    for (int at = 0; at < length_; at += kLanes) {
      low = hn::Min(low, load(heights + at));
      high = hn::Max(high, load(heights + at));
      zero_or_nan = mul_add(load(heights + at), splat(0), zero_or_nan);
    }
    if (hn::GetLane(hn::SumOfLanes(Tag{}, zero_or_nan)) != 0) return;
    const Relief relief{hn::GetLane(hn::MinOfLanes(Tag{}, low)), hn::GetLane(hn::MaxOfLanes(Tag{}, high))};
    if (relief.is_level(surface.shape)) return;
    const float tolerance = relief.tolerance();
    // As a rule the strongest peak is among the few values that could beat the highest.
    if (surface.shape.max_peaks == 1) collect(surface, relief.floor_for(relief.highest), tolerance);
    if (surface.shape.max_peaks > 1 || found_.empty() || found_[0].height < relief.highest - 2 * tolerance)
      collect(surface, relief.lowest, tolerance);
    auto taken = found_.begin();
    for (const Summit peak : found_) {
      if (taken - found_.begin() == surface.shape.max_peaks) break;
      if (std::any_of(found_.begin(), taken,
                      [&](const Summit& other) { return surface.are_too_close(peak.position, other.position); }))
        continue;
      surface.describe(peak, slots + 4 * (taken - found_.begin()));
      *taken++ = peak;
    }
  }

  // Finds the peaks from `floor` up, in their order.
  void collect(const Surface& surface, float floor, float tolerance) {
    found_.clear();
    const float* const heights = heights_.get();
    for (int first = 0; first < length_; first += kLanes) {
      if (hn::AllFalse(Tag{}, load(heights + first) >= splat(floor))) continue;
      for (int at = first; at < std::min(first + kLanes, length_); ++at) {
        if (const Summit peak = heights[at] >= floor ? surface.summit(at, tolerance) : Summit{}; peak.exists())
          found_.push_back(peak);
      }
    }
    std::ranges::sort(found_, std::greater(), &Summit::height);
    for (auto first = found_.begin(), end = first; first != found_.end(); first = end) {
      end = std::find_if(first, found_.end(),
                         [&](const Summit& peak) { return peak.height < first->height - tolerance; });
      std::sort(first, end, [](const Summit& a, const Summit& b) { return a.is_nearer(b); });
    }
  }

  int length_;
  Floats heights_;
  std::vector<Summit> found_;
};

}  // namespace

Kernel* new_surface_kernel(const SurfaceStage& stage) { return new SurfaceKernel(stage.shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_surface_kernel);

std::unique_ptr<Kernel> make_kernel(const SurfaceStage& stage) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_surface_kernel)(stage));
}

}  // namespace spectral::cpu
#endif
