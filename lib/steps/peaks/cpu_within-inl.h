// The peak search in any row on the CPU. One vectorised pass gives each local maximum an upper bound. Only those with a
// bound above a floor are looked at, and the floor is lowered until nothing under it could outrank the peaks so far.
#if defined(SPECTRAL_PEAKS_WITHIN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_PEAKS_WITHIN_INL
#undef SPECTRAL_PEAKS_WITHIN_INL
#else
#define SPECTRAL_PEAKS_WITHIN_INL
#endif

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <vector>

#include "cpu/simd-inl.h"
#include "steps/peaks/rimmed_row.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

template <int Dimensions>
class SearchWithin {
 public:
  SearchWithin(const PeakShape& shape, const RimmedRow& row)
      : shape_(shape),
        row_(row),
        blocks_(divide_up(row.cells, kBlock)),
        rimmed_(kPlanar ? row.all_cells() + kBlock : 0),
        bounds_(std::size_t{1} * blocks_ * kBlock),
        tops_(std::size_t{1} * blocks_ * kLanes),
        counts_(std::size_t{1} * blocks_ * kBlock),
        cells_(kBlock * (kBatch + 1)) {
    for (int cell = 0; cell < row.cells; ++cell) counts_.get()[cell] = row.counts[cell] ? std::bit_cast<float>(~0U) : 0;
    taken_.reserve(shape.max_peaks);
  }

  // The floats that `powers` must have around the row. Those after it are finite.
  static constexpr int kMargin = 4 * kMaxLanes;

  void run(const PeakValues& values, float* powers, const float* bins, float* out) {
    PeakShape shape = shape_;
    shape.dimensions = Dimensions;
    if (!kPlanar) shape.bins.transform.height = 1;
    const PowerRow row{powers, bins};
    const Rules rules{shape, values, row};
    taken_.clear();
    search(rules, make_bounds(powers, rules.is_ignored_dc(0)));
    const std::size_t floats = slot_floats(shape);
    std::fill(out + floats * taken_.size(), out + floats * shape.max_peaks, not_a_number());
    for (std::size_t rank = 0; rank < taken_.size(); ++rank) rules.describe(taken_[rank], out + floats * rank);
  }

 private:
  using Rules = PeakRules<PowerRow>;
  static constexpr bool kPlanar = Dimensions == 2;
  static constexpr int kBlock = 4 * kLanes;  // Cells that are passed over together if none has a bound that counts.
  static constexpr int kBatch = 32;          // Blocks.

  // Returns the highest bound, or NaN if a power is not finite.
  SPECTRAL_INLINE float make_bounds(float* powers, bool ignores_dc) const {
    float* const map = kPlanar ? rimmed_.get() + row_.cells_before() : powers;
    for (std::ptrdiff_t y = 0; kPlanar && y < row_.height; ++y) {
      for (int x = 0; x < row_.width; x += kLanes) store(load(powers + y * row_.width + x), map + y * row_.pitch + x);
    }
    for (const auto& [cell, from] : row_.copies) map[cell] = powers[from];
    counts_.get()[0] = ignores_dc ? 0 : std::bit_cast<float>(~0U);

    constexpr hn::RebindToSigned<Tag> kInts;
    const auto bits = [&](Real value) HWY_ATTR { return hn::BitCast(kInts, value); };
    const auto most = bits(splat(kMaxPower));
    const std::ptrdiff_t down = row_.down;
    const float* const counts = counts_.get();
    float* const bounds = bounds_.get();
    float* tops = tops_.get();
    Real highest = splat(0);
    Real zero_or_nan = splat(map[0] * 0);
    for (std::ptrdiff_t first = 0, end = std::ptrdiff_t{blocks_} * kBlock; first < end;
         first += kBlock, tops += kLanes) {
      Real top = splat(0);
      Real sum = splat(0);
      SPECTRAL_UNROLL
      for (std::ptrdiff_t at = first; at < first + kBlock; at += kLanes) {
        const float* const cell = map + at;
        const Real power = hn::And(load(counts + at), load(cell));
        const Real before = load(cell - 1);
        const Real after = load(cell + 1);
        Real around = hn::Max(before, after);
        auto rise = hn::ShiftRight<3>(hn::Abs(bits(before) - bits(after)));
        if constexpr (kPlanar) {
          for (const float* line : {cell - down, cell + down})
            around = hn::Max(hn::Max(around, load(line)), hn::Max(load(line - 1), load(line + 1)));
          rise = rise + hn::ShiftRight<3>(hn::Abs(bits(load(cell - down)) - bits(load(cell + down))));
        }
        // As rise_bound(), and held under infinity. A cell that does not count gets less than any threshold.
        const auto bound = bits(power) + hn::Min(rise + hn::Set(kInts, kRiseSlack), most - bits(power));
        const Real kept = hn::IfThenElseZero(power >= around, hn::BitCast(Tag{}, bound));
        store(kept, bounds + at);
        top = hn::Max(top, kept);
        sum = mul_add(power, splat(0), sum);
      }
      store(top, tops);
      highest = hn::Max(highest, top);
      zero_or_nan += sum;
    }
    return hn::GetLane(hn::MaxOfLanes(Tag{}, highest)) + hn::GetLane(hn::SumOfLanes(Tag{}, zero_or_nan));
  }

  // Within an eighth of an octave, the highest floor that so many of the tops reach.
  SPECTRAL_INLINE float floor_for(std::size_t wanted, float lowest, float highest) const {
    constexpr hn::RebindToSigned<Tag> kInts;
    const float* const end = tops_.get() + std::ptrdiff_t{blocks_} * kLanes;
    int floor = std::bit_cast<int>(lowest);
    for (int span = std::bit_cast<int>(highest) - floor; span > 1 << 20;) {
      span -= span / 2;
      const Real trial = splat(std::bit_cast<float>(floor + span));
      auto counts = hn::Zero(kInts);
      for (const float* top = tops_.get(); top != end; top += kLanes)
        counts = counts - hn::BitCast(kInts, hn::VecFromMask(Tag{}, load(top) >= trial));
      floor += static_cast<std::size_t>(hn::GetLane(hn::SumOfLanes(kInts, counts))) >= wanted ? span : 0;
    }
    return std::bit_cast<float>(floor);
  }

  // The floors change only the speed.
  SPECTRAL_INLINE void search(const Rules& rules, float highest) {
    const float lowest = rules.values.threshold_power;
    if (!(highest >= lowest)) return;
    const auto most = static_cast<std::size_t>(shape_.max_peaks);
    found_.clear();
    std::size_t next = 0;
    std::size_t wanted = most + most * Dimensions / 3;
    float ceiling = std::numeric_limits<float>::infinity();
    for (float floor = most == 1 ? std::max(0.8F * highest, lowest) : floor_for(wanted, lowest, highest);;) {
      collect(rules, floor, ceiling);
      sort_from(next);
      for (; next < found_.size() && found_[next].power >= floor; ++next) {
        const int position = found_[next].position;
        const auto is_close = [&](const Candidate& other) { return rules.are_too_close(position, other.position); };
        if (std::ranges::any_of(taken_, is_close)) continue;
        taken_.push_back(found_[next]);
        if (taken_.size() == most) return;
      }
      if (floor == lowest) return;
      ceiling = floor;
      const std::size_t last = next + most - taken_.size() - 1;
      floor =
          last < found_.size() ? found_[last].power : floor_for(wanted *= 3, lowest, std::max(0.8F * floor, lowest));
    }
  }

  // By counting for a few, as the branches of a sort are all mispredicted.
  void sort_from(std::size_t first) {
    constexpr std::size_t kFew = 48;
    const std::span rest = std::span(found_).subspan(first);
    if (rest.size() <= 1) return;
    if (rest.size() > kFew) {
      std::ranges::sort(rest, std::mem_fn(&Candidate::outranks));
      return;
    }
    unsorted_.assign(rest.begin(), rest.end());
    std::int64_t keys[kFew];
    for (std::size_t at = 0; at < rest.size(); ++at)
      keys[at] = (std::int64_t{std::bit_cast<int>(rest[at].power)} << 32) - (std::int64_t{rest[at].position} << 6) -
                 static_cast<std::int64_t>(at);
    for (std::size_t at = 0; at < rest.size(); ++at) {
      std::size_t rank = 0;
      for (std::size_t other = 0; other < rest.size(); ++other) rank += keys[other] > keys[at] ? 1 : 0;
      rest[rank] = unsorted_[at];
    }
  }

  // Out of line, so that its registers are not taken from the search.
  static HWY_NOINLINE Candidate walk_from(const PeakShape& shape, const PeakValues& values, PowerRow row,
                                          int position) {
    return Rules{shape, values, row}.candidate(position);
  }

  // Adds the peaks whose bounds lie in [floor, ceiling). If only one is wanted, those under a better one are left out.
  SPECTRAL_INLINE void collect(const Rules& rules, float floor, float ceiling) {
    const float* const bounds = bounds_.get();
    const float* const tops = tops_.get();
    Highland highland;
    for (int first = 0; first < blocks_; first += kBatch) {
      std::uint32_t blocks = 0;
      for (int block = std::min(first + kBatch, blocks_) - 1; block >= first; --block)
        blocks =
            2 * blocks + (hn::AllFalse(Tag{}, load(tops + std::ptrdiff_t{block} * kLanes) >= splat(floor)) ? 0 : 1);
      int* end = cells_.data();
      for (; blocks != 0; blocks &= blocks - 1) {
        const int start = (first + std::countr_zero(blocks)) * kBlock;
        std::uint64_t lanes = 0;
        SPECTRAL_UNROLL
        for (int at = 0; at < kBlock; at += kLanes) {
          const Real bound = load(bounds + start + at);
          lanes |= std::uint64_t{bits_of(hn::And(bound >= splat(floor), bound < splat(ceiling)))} << at;
        }
        // Most blocks have one or two, which take no branch.
        do {
          SPECTRAL_UNROLL
          for (int step = 0; step < 2; ++step, lanes &= lanes - 1) {
            *end = start + std::countr_zero(lanes);
            end += lanes != 0 ? 1 : 0;
          }
        } while (lanes != 0);
      }
      for (const int cell : std::span(cells_.data(), end)) {
        const int position = kPlanar ? row_.position(cell) : cell;
        if (bounds[cell] < floor || !rules.may_reach_band(position)) continue;
        Candidate peak = rules.template candidate<false>(position);
        if (peak.is_plateau) [[unlikely]]
          peak = walk_from(shape_, rules.values, rules.row, position);
        if (!(peak.power > 0) || !rules.stands_out(peak, highland)) continue;
        found_.push_back(peak);
        if (shape_.max_peaks == 1) floor = std::max(floor, peak.power);
      }
    }
  }

  PeakShape shape_;
  const RimmedRow& row_;
  int blocks_;
  Floats rimmed_;
  Floats bounds_;
  Floats tops_;    // For each block, the highest bound in each lane.
  Floats counts_;  // All ones for a cell that can be a peak.
  std::vector<int> cells_;
  std::vector<Candidate> found_;
  std::vector<Candidate> unsorted_;
  std::vector<Candidate> taken_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
