// The peak search in a correlation, on the CPU.
#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "cpu/executable.h"
#include "steps/peaks/peaks.h"
#include "steps/peaks/upsampling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/peaks/cpu_correlation.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class CorrelationPeakKernel final : public Kernel {
 public:
  explicit CorrelationPeakKernel(const CorrelationPeakShape& shape)
      : shape_(shape), length_(shape.width * shape.height), heights_(kLanes + length_) {
    found_.reserve(length_ / 2 + 1);
  }

  void run(const void* any, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const CorrelationPeakShape& shape = shape_;
    const auto& values = *static_cast<const CorrelationPeakValues*>(any);
    for (int row = 0; row < count; ++row) {
      std::fill_n(out[row], slot_floats(shape) * shape.max_peaks, not_a_number());
      search({shape, values, in[row], shape.width}, out[row]);
    }
  }

 private:
  // A vector can be loaded from before the first.
  float* heights() const { return heights_.get() + kLanes; }

  void search(const Correlation& correlation, float* slots) {
    float* const heights = this->heights();
    if (!correlation.shape.is_complex) std::copy_n(correlation.row, length_, heights);
    for (int at = 0; correlation.shape.is_complex && at < length_; ++at) heights[at] = correlation.at(at, 0);
    std::fill_n(heights + length_, kLanes, heights[0]);
    Real low = splat(heights[0]);
    Real high = low;
    Real zero_or_nan = splat(0);
    for (int at = 0; at < length_; at += kLanes) {
      low = hn::Min(low, load(heights + at));
      high = hn::Max(high, load(heights + at));
      zero_or_nan = hn::Or(zero_or_nan, load(heights + at) * splat(0));
    }
    if (hn::GetLane(hn::SumOfLanes(Tag{}, zero_or_nan)) != 0) return;
    const ValueRange extremes{hn::GetLane(hn::MinOfLanes(Tag{}, low)), hn::GetLane(hn::MaxOfLanes(Tag{}, high))};
    if (extremes.is_level(correlation.shape)) return;
    const float tolerance = extremes.tolerance();
    // As a rule the strongest peak is among the few values that could beat the highest.
    if (correlation.shape.max_peaks == 1) collect(correlation, extremes.floor_for(extremes.highest), tolerance);
    if (correlation.shape.max_peaks > 1 || found_.empty() || found_[0].height < extremes.highest - 2 * tolerance)
      collect(correlation, extremes.lowest, tolerance);
    const float ratio =
        shape_.has_ratio && !found_.empty()
            ? Correlation::ratio_of(found_[0].height, rival_of(correlation, {found_[0].position, extremes}))
            : 0;
    const auto sample = [&](const StencilAxis& x, const StencilAxis& y) { return stencil_of(correlation.row, x, y); };
    auto taken = found_.begin();
    for (const LagPeak peak : found_) {
      if (taken - found_.begin() == correlation.shape.max_peaks) break;
      if (std::any_of(found_.begin(), taken,
                      [&](const LagPeak& other) { return correlation.are_too_close(peak.position, other.position); }))
        continue;
      float* const slot = slots + slot_floats(shape_) * (taken - found_.begin());
      correlation.describe(shape_.is_upsampled ? upsampled(shape_, peak, tolerance, sample) : peak, slot);
      if (shape_.has_ratio) slot[4] = ratio;
      *taken++ = peak;
    }
  }

  // Whole vectors are tested first. Most values are under one of those beside them. Of the rest, most are past the
  // longest lag or cannot rise high enough, and then count only as parts of a plateau.
  float rival_of(const Correlation& correlation, Correlation::Rival rival) const {
    const int width = shape_.width;
    const Real tolerance = splat(rival.range.tolerance());
    const float reach = std::sqrt(correlation.values.max_lag_squared) + 1;
    for (int y = 0; y < shape_.height; ++y) {
      const float* const line = heights() + Int64{y} * width;
      const float* const upper = heights() + Int64{wrap(y - 1, shape_.height)} * width;
      const float* const lower = heights() + Int64{wrap(y + 1, shape_.height)} * width;
      const auto lag_y = static_cast<float>(y - (shape_.height >> 1));
      for (int x = 0; x < width; x += kLanes) {
        const Real own = load(line + x);
        const Real left = load(line + x - 1);
        const Real right = load(line + x + 1);
        const Real above = load(upper + x);
        const Real below = load(lower + x);
        // There the neighbour in memory is not the one across the wrap.
        const unsigned at_start = x == 0 ? 1 : 0;
        const unsigned at_end = x + kLanes >= width ? 1U << (width - 1 - x) : 0;
        const unsigned is_top = bits_of(own >= hn::Max(splat(rival.floor), hn::Max(above, below))) &
                                (bits_of(own >= left) | at_start) & (bits_of(own >= right) | at_end) & (2 * at_end - 1);
        const Real lag_x = hn::Iota(Tag{}, static_cast<float>(x - (width >> 1)));
        const Real risen = mul_add(hn::Abs(left - right) + hn::Abs(above - below), splat(0.1251F), own + tolerance);
        const unsigned may_win = bits_of(lag_x * lag_x <= splat(reach * reach - lag_y * lag_y)) &
                                 (bits_of(risen >= splat(rival.height)) | at_start | at_end);
        const unsigned is_level = bits_of(own <= hn::Max(hn::Max(above, below), hn::Max(left, right)) + tolerance);
        for (unsigned bits = is_top & (may_win | is_level); bits != 0; bits &= bits - 1)
          correlation.challenge(rival, y * width + x + std::countr_zero(bits));
      }
    }
    return rival.height;
  }

  // Sums the lines first, each with its three weights.
  Stencil stencil_of(const float* row, const StencilAxis& x, const StencilAxis& y) {
    const int parts = 1 + shape_.is_complex;
    const std::ptrdiff_t floats = std::ptrdiff_t{parts} * shape_.width;
    lines_.assign(3 * floats, 0);
    for (int line = 0; line < shape_.height; ++line) {
      for (int place = 0; place < 3; ++place) {
        const float weight = y.weight(line, place);
        for (std::ptrdiff_t at = 0; at < floats; ++at) lines_[place * floats + at] += weight * row[line * floats + at];
      }
    }
    Stencil stencil;
    for (int across = 0; across < 3; ++across) {
      double sums[2][3] = {};
      for (std::ptrdiff_t at = 0; at < floats; ++at) {
        const float weight = x.weight(static_cast<int>(at / parts), across);
        for (int down = 0; down < 3; ++down) sums[at % parts][down] += weight * lines_[down * floats + at];
      }
      for (int index = 0; index < 6; ++index)
        stencil.parts[index / 3][index % 3][across] = static_cast<float>(sums[index / 3][index % 3]);
    }
    return stencil;
  }

  // Finds the peaks from `floor` up, in their order.
  void collect(const Correlation& correlation, float floor, float tolerance) {
    found_.clear();
    const float* const heights = this->heights();
    for (int first = 0; first < length_; first += kLanes) {
      if (hn::AllFalse(Tag{}, load(heights + first) >= splat(floor))) continue;
      for (int at = first; at < std::min(first + kLanes, length_); ++at) {
        if (const LagPeak peak = heights[at] >= floor ? correlation.peak_at(at, tolerance) : LagPeak{}; peak.exists())
          found_.push_back(peak);
      }
    }
    std::ranges::sort(found_, std::greater(), &LagPeak::height);
    for (auto first = found_.begin(), end = first; first != found_.end(); first = end) {
      end = std::find_if(first, found_.end(),
                         [&](const LagPeak& peak) { return peak.height < first->height - tolerance; });
      std::sort(first, end, [](const LagPeak& a, const LagPeak& b) { return a.is_nearer(b); });
    }
  }

  CorrelationPeakShape shape_;
  int length_;
  Floats heights_;
  std::vector<LagPeak> found_;
  std::vector<float> lines_;
};

}  // namespace

Kernel* new_correlation_peak_kernel(const CorrelationPeakShape& shape) { return new CorrelationPeakKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_correlation_peak_kernel);

std::unique_ptr<Kernel> make_kernel(const CorrelationPeakShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_correlation_peak_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
