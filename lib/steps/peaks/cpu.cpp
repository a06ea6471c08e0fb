// The peak search on the CPU. One vectorised pass gives each local maximum an upper bound. Only those with a bound
// above a floor are looked at, and the floor is lowered until nothing under it could outrank the peaks that were found.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/executable.h"
#include "steps/peaks/peaks.h"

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
  float phase(std::ptrdiff_t position) const { return quick_atan2(bins[2 * position + 1], bins[2 * position]); }
};

using Rules = PeakRules<PowerRow>;

// A row's powers with a rim of their neighbours around them, and the bounds that follow.
class Bounds {
 public:
  explicit Bounds(const PeakShape& shape)
      : width_(shape.bins.width),
        height_(shape.bins.transform.height),
        pitch_(width_ + 2),
        down_(shape.dimensions == 2 ? pitch_ : 0),
        cells_(pitch_ * height_ - 2),
        rimmed_(cells_ + 2 * down_ + 2),
        bounds_(cells_),
        counts_(cells_) {
    const PeakValues values;
    const PowerRow row{};
    const Rules rules{shape, values, row};
    const int rim = shape.dimensions - 1;
    for (int y = -rim; y < height_ + rim; ++y) {
      for (int x = -1; x <= width_; ++x) {
        const int near_x = std::clamp(x, 0, width_ - 1);
        const int near_y = std::clamp(y, 0, height_ - 1);
        const bool inside = x == near_x && y == near_y;
        if (inside && !rules.is_mirror_image(x, y)) {
          counts_.get()[y * pitch_ + x] = 1;
        } else if (const int from = rules.neighbour(near_x, near_y, x - near_x, y - near_y); from >= 0) {
          copies_.emplace_back(y * pitch_ + x, from);
        }
      }
    }
  }

  int cells() const { return cells_; }
  const float* get() const { return bounds_.get(); }
  int position(int cell) const { return cell - cell / pitch_ * 2; }

  // Returns the highest bound, or NaN if a power is not finite.
  float compute(const float* powers, bool ignores_dc) const {
    float* const map = rimmed_.get() + down_ + 1;
    for (std::ptrdiff_t y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; x += kLanes) store(load(powers + y * width_ + x), map + y * pitch_ + x);
    }
    map[width_] = 0;
    for (const auto& [cell, from] : copies_) map[cell] = powers[from];
    counts_.get()[0] = ignores_dc ? 0 : 1;
    return down_ == 0 ? scan<false>(map) : scan<true>(map);
  }

 private:
  template <bool Planar>
  float scan(const float* map) const {
    constexpr hn::RebindToSigned<Tag> kInts;
    const auto bits = [&](Real value) HWY_ATTR { return hn::BitCast(kInts, value); };
    const auto most = bits(splat(kMaxPower));
    const std::ptrdiff_t down = down_;
    const float* const counts = counts_.get();
    float* const bounds = bounds_.get();
    Real highest = splat(0);
    Real zero_or_nan = splat(map[0] * 0);
    for (int at = 0, end = cells_; at < end; at += kLanes) {
      const float* const cell = map + at;
      const Real power = hn::IfThenElseZero(load(counts + at) > splat(0), load(cell));
      Real around = hn::Max(load(cell - 1), load(cell + 1));
      auto rise = hn::ShiftRight<3>(hn::Abs(bits(load(cell - 1)) - bits(load(cell + 1))));
      if constexpr (Planar) {
        for (const float* line : {cell - down, cell + down})
          around = hn::Max(hn::Max(around, load(line)), hn::Max(load(line - 1), load(line + 1)));
        rise = rise + hn::ShiftRight<3>(hn::Abs(bits(load(cell - down)) - bits(load(cell + down))));
      }
      // As rise_bound(), and held under infinity.
      const auto bound = bits(power) + hn::Min(rise + hn::Set(kInts, kRiseSlack), most - bits(power));
      const Real kept = hn::IfThenElseZero(hn::And(power >= around, power > splat(0)), hn::BitCast(Tag{}, bound));
      store(kept, bounds + at);
      highest = hn::Max(highest, kept);
      zero_or_nan = mul_add(power, splat(0), zero_or_nan);
    }
    return hn::GetLane(hn::MaxOfLanes(Tag{}, highest)) + hn::GetLane(hn::SumOfLanes(Tag{}, zero_or_nan));
  }

  int width_;
  int height_;
  int pitch_;
  int down_;   // From a cell to the one below, in 2-D.
  int cells_;  // From the first bin to the last.
  Floats rimmed_;
  Floats bounds_;
  Floats counts_;                            // 1 for a cell that can be a peak.
  std::vector<std::pair<int, int>> copies_;  // A cell of the rim, and the position that it repeats.
};

class PeakKernel final : public Kernel {
 public:
  explicit PeakKernel(const PeakShape& shape)
      : shape_(shape), bins_(row_bins(shape.bins)), powers_(bins_), bounds_(shape) {
    found_.reserve(bins_ / 2 + 1);
    taken_.reserve(shape.max_peaks);
  }

  void run(const void* any, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const PeakShape& shape = shape_;
    const auto& values = *static_cast<const PeakValues*>(any);
    for (int index = 0; index < count; ++index) {
      const PowerRow row{powers_.get(), in[index]};
      const Rules rules{shape, values, row};
      taken_.clear();
      compute_powers(shape.bins, values, in[index]);
      search(rules);
      std::fill_n(out[index], 4 * shape.max_peaks, not_a_number());
      for (std::size_t rank = 0; rank < taken_.size(); ++rank) rules.describe(taken_[rank], out[index] + 4 * rank);
    }
  }

 private:
  void compute_powers(const BinShape& shape, const PeakValues& values, const float* bins) const {
    float* const to = powers_.get();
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

  void search(const Rules& rules) {
    const float lowest = rules.values.threshold_power;
    const float highest = bounds_.compute(powers_.get(), rules.is_ignored_dc(0));
    if (!(highest >= lowest)) return;
    found_.clear();
    std::size_t next = 0;
    float ceiling = std::numeric_limits<float>::infinity();
    for (float floor = std::max(highest * 0.9F, lowest);;) {
      collect(rules, floor, ceiling);
      std::sort(found_.begin() + static_cast<std::ptrdiff_t>(next), found_.end(),
                [](const Candidate& a, const Candidate& b) { return a.outranks(b); });
      for (; next < found_.size() && found_[next].power >= floor; ++next) {
        const int position = found_[next].position;
        const auto is_close = [&](const Candidate& other) { return rules.are_too_close(position, other.position); };
        if (std::ranges::any_of(taken_, is_close)) continue;
        taken_.push_back(found_[next]);
        if (static_cast<int>(taken_.size()) == rules.shape.max_peaks) return;
      }
      if (floor == lowest) return;
      ceiling = floor;
      const bool needs_one = next < found_.size() && std::ssize(taken_) + 1 == rules.shape.max_peaks;
      floor = std::max({floor / 4, lowest, needs_one ? found_[next].power : 0});
    }
  }

  // Out of line, so that its registers are not taken from the search.
  static HWY_NOINLINE Candidate walk_from(const Rules& rules, int position) { return rules.candidate(position); }

  // Adds the peaks whose bounds lie in [floor, ceiling). If only one is wanted, those under a better one are left out.
  void collect(const Rules& rules, float floor, float ceiling) {
    const float* const bounds = bounds_.get();
    Highland highland;
    for (int at = 0, end = bounds_.cells(); at < end; at += kLanes) {
      const Real bound = load(bounds + at);
      const auto in_range = hn::And(bound >= splat(floor), bound < splat(ceiling));
      if (hn::AllFalse(Tag{}, in_range)) continue;
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(Tag{}, in_range, bits);
      for (unsigned lanes = bits[0] | bits[1] << 8U; lanes != 0; lanes &= lanes - 1) {
        const int cell = at + __builtin_ctz(lanes);
        const int position = bounds_.position(cell);
        if (bounds[cell] < floor || !rules.may_reach_band(position)) continue;
        Candidate peak = rules.candidate<false>(position);
        if (peak.is_plateau) [[unlikely]]
          peak = walk_from(rules, position);
        if (!(peak.power > 0) || !rules.is_prominent(peak, highland)) continue;
        found_.push_back(peak);
        if (shape_.max_peaks == 1) floor = std::max(floor, peak.power);
      }
    }
  }

  PeakShape shape_;
  int bins_;
  Floats powers_;
  Bounds bounds_;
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

std::unique_ptr<Kernel> make_kernel(const PeakShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_peak_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
