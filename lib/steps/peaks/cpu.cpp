// The peak search on the CPU. Only bins above a floor are looked at, and the floor is lowered until nothing under it
// could outrank the peaks that were found.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/executable.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/peaks/cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

struct PowerRow {
  const float* powers;
  const float* bins;

  float power(int position) const { return powers[position]; }
  float phase(std::ptrdiff_t position) const { return std::atan2(bins[2 * position + 1], bins[2 * position]); }
};

using Rules = PeakRules<PowerRow>;

class PeakKernel final : public Kernel {
 public:
  explicit PeakKernel(const PeakShape& shape) : bins_(row_bins(shape.bins)), storage_(bins_ + kMaxLanes) {
    found_.reserve(bins_ / 2 + 1);
    taken_.reserve(shape.max_peaks);
  }

  void run(const Stage& stage, Batch<const float> in, Batch<float> out, int count) override {
    const auto& [shape, values] = std::get<PeakStage>(stage);
    for (int index = 0; index < count; ++index) {
      const PowerRow row{powers(), in[index]};
      const Rules rules{shape, values, row};
      taken_.clear();
      compute_powers(shape.bins, values, in[index]);
      search(rules);
      std::fill_n(out[index], 4 * shape.max_peaks, not_a_number());
      for (std::size_t rank = 0; rank < taken_.size(); ++rank) rules.describe(taken_[rank], out[index] + 4 * rank);
    }
  }

 private:
  // With zeros before and after, so that a bin's neighbours along x can be loaded as vectors.
  float* powers() const { return storage_.get() + kMaxLanes; }

  void compute_powers(const BinShape& shape, const PeakValues& values, const float* bins) const {
    float* const to = powers();
    if (shape.output == Output::complex) {
      map_vectors<2, 1>(bins, to, bins_, [](const float* from, float* power) HWY_ATTR {
        const Complex<Real> value = load_interleaved(from);
        store(mul_add(value.re, value.re, value.im * value.im), power);
      });
    } else if (shape.output == Output::db) {
      map_vectors<1, 1>(bins, to, bins_, [](const float* from, float* power) HWY_ATTR {
        const Real db = load(from);
        const Real finite = hn::Exp(Tag{}, hn::Min(hn::Max(db, splat(-450)), splat(385)) * splat(0.2302585093F));
        store(hn::IfThenElse(db <= splat(385), finite, splat(not_a_number())), power);
      });
    } else {
      for (int at = 0; at < bins_; ++at) to[at] = shape.output == Output::power ? bins[at] : bins[at] * bins[at];
    }
    if (!shape.one_sided) return;
    int done = -1;
    for_self_conjugates(shape, [&](int position) {
      if (position > done) to[position] *= self_conjugate_factor(shape.output, bins[position], values);
      done = std::max(done, position);
    });
  }

  // The highest power from `first` on, or NaN if any is not finite.
  float highest_power(int first) const {
    const float* const from = powers();
    Real highest = splat(0);
    Real zero_or_nan = splat(from[0] * 0);
    for (int at = first; at < bins_; at += kLanes) {
      highest = hn::Max(highest, load(from + at));
      zero_or_nan = mul_add(load(from + at), splat(0), zero_or_nan);
    }
    return hn::GetLane(hn::MaxOfLanes(Tag{}, highest)) + hn::GetLane(hn::SumOfLanes(Tag{}, zero_or_nan));
  }

  void search(const Rules& rules) {
    const float share = rules.values.least_share;
    const float lowest = rules.values.threshold_power * share;
    const float highest = highest_power(rules.is_ignored_dc(0) ? 1 : 0);
    if (!(highest >= lowest)) return;
    found_.clear();
    std::size_t next = 0;
    float ceiling = std::numeric_limits<float>::infinity();
    for (float floor = std::max(highest * share, lowest);; floor = std::max(floor / 8, lowest)) {
      collect(rules, floor, ceiling);
      ceiling = floor;
      std::sort(found_.begin() + static_cast<std::ptrdiff_t>(next), found_.end(),
                [](const Candidate& a, const Candidate& b) { return a.outranks(b); });
      for (; next < found_.size() && (floor == lowest || found_[next].power * share >= floor); ++next) {
        const int position = found_[next].position;
        const auto is_close = [&](const Candidate& other) { return rules.are_too_close(position, other.position); };
        if (std::ranges::any_of(taken_, is_close) || !rules.is_prominent(position)) continue;
        taken_.push_back(found_[next]);
        if (static_cast<int>(taken_.size()) == rules.shape.max_peaks) return;
      }
      if (floor == lowest) return;
    }
  }

  // Adds the peaks whose bins have a power in [floor, ceiling).
  void collect(const Rules& rules, float floor, float ceiling) {
    const float* const from = powers();
    const int width = rules.width();
    for (int at = 0; at < bins_; at += kLanes) {
      const Real power = load(from + at);
      const auto in_range = hn::And(power >= splat(floor), power < splat(ceiling));
      if (hn::AllFalse(Tag{}, in_range)) continue;
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(Tag{}, in_range, bits);
      for (unsigned lanes = bits[0] | bits[1] << 8U; lanes != 0; lanes &= lanes - 1) {
        const int position = at + __builtin_ctz(lanes);
        const bool on_slope = from[position] < std::max(from[position - 1], from[position + 1]);
        if (on_slope && position % width != 0 && (position + 1) % width != 0) continue;
        if (!rules.is_near_band(position)) continue;
        const Candidate peak = rules.candidate(position);
        if (peak.power > 0) found_.push_back(peak);
      }
    }
  }

  int bins_;
  Floats storage_;
  std::vector<Candidate> found_;
  std::vector<Candidate> taken_;
};

}  // namespace

Kernel* new_peak_kernel(const PeakShape& shape) { return new PeakKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_peak_kernel);

std::unique_ptr<Kernel> make_kernel(const PeakStage& stage) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_peak_kernel)(stage.shape));
}

}  // namespace spectral::cpu
#endif
