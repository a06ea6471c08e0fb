// The peak search on the CPU: turns bins into powers, and chooses how to search those.
#include <algorithm>
#include <optional>

#include "cpu/executable.h"
#include "steps/peaks/peaks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/peaks/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/peaks/cpu_across-inl.h"
#include "steps/peaks/cpu_within-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

template <int Dimensions>
class PeakKernel final : public Kernel {
 public:
  explicit PeakKernel(const PeakShape& shape)
      : shape_(shape),
        bins_(row_bins(shape.bins)),
        row_(shape),
        within_(shape, row_),
        pitch_(odd_lines(bins_ + kMargin + kMaxLanes)) {
    if (SearchAcross::takes(shape)) across_.emplace(shape, row_);
    powers_ = Floats(batch_rows() * pitch_ + kMaxLanes);
  }

  int batch_rows() const override { return across_ ? kLanes : 1; }

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    search(
        [&](int /*row*/) -> auto& { return *static_cast<const PeakValues*>(values); }, in, out, count);
  }

  void run_each(const RowValues& values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    search(
        [&](int row) -> auto& { return *static_cast<const PeakValues*>(values[in.first_row + row]); }, in, out, count);
  }

 private:
  static constexpr int kMargin = SearchWithin<Dimensions>::kMargin;

  template <class ValuesOf>
  SPECTRAL_INLINE void search(const ValuesOf& values_of, RowSpan<const float> in, RowSpan<float> out, int count) {
    const RowSpan<float> powers{powers_.get() + kMaxLanes, pitch_};
    for (int first = 0, rows = 0; first < count; first += rows) {
      const PeakValues& values = values_of(first);
      const bool goes_across = across_ && SearchAcross::takes(values);
      const int most = goes_across ? std::min(kLanes, count - first) : 1;
      float thresholds[kLanes] = {};
      for (rows = 0; rows < most; ++rows) {
        const PeakValues& own = values_of(first + rows);
        if (&own != &values && !SearchAcross::go_together(values, own)) break;
        thresholds[rows] = own.threshold_power;
        compute_powers(shape_.bins, values, in[first + rows], powers[rows]);
      }
      unsigned left = 1;
      if (goes_across)
        left = across_->run(values, load(thresholds), {powers.data, pitch_}, {in[first], in.pitch},
                            {out[first], out.pitch}, rows);
      for (; left != 0; left &= left - 1) {
        const int row = std::countr_zero(left);
        within_.run(values_of(first + row), powers[row], in[first + row], out[first + row]);
      }
    }
  }

  SPECTRAL_INLINE void compute_powers(const BinShape& shape, const PeakValues& values, const float* bins,
                                      float* to) const {
    if (shape.output == Output::db) {
      map_vectors<1, 1>(bins, to, bins_, [](const float* from, float* power) HWY_ATTR {
        const Real db = load(from);
        const Real finite = hn::Exp(Tag{}, hn::Min(hn::Max(db, splat(-450)), splat(385)) * splat(0.2302585093F));
        store(hn::IfThenElse(db <= splat(385), finite, splat(not_a_number())), power);
      });
    } else {
      to_powers(shape.output, bins, to, bins_);
    }
    if (!shape.one_sided) return;
    int done = -1;
    for_self_conjugates(shape, [&](int position) {
      if (position > done) to[position] *= self_conjugate_factor(shape.output, bins[position], values);
      done = std::max(done, position);
    });
  }

  PeakShape shape_;
  int bins_;
  RimmedRow row_;
  SearchWithin<Dimensions> within_;
  std::optional<SearchAcross> across_;
  std::ptrdiff_t pitch_;
  Floats powers_;
};

}  // namespace

Kernel* new_peak_kernel(const PeakShape& shape) {
  if (shape.dimensions == 1) return new PeakKernel<1>(shape);
  return new PeakKernel<2>(shape);
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_peak_kernel);

std::unique_ptr<Kernel> make_kernel(const PeakShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_peak_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
