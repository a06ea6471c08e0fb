// The peak search in short rows on the CPU, with a row in each lane. As on the GPU, each maximum gets a key, which is
// its rise_bound() with its cell in the low bits, and keys are tried from the highest down. It follows PeakRules for
// ordinary peaks, and gives up on a row that has any other.
#if defined(SPECTRAL_PEAKS_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_PEAKS_ACROSS_INL
#undef SPECTRAL_PEAKS_ACROSS_INL
#else
#define SPECTRAL_PEAKS_ACROSS_INL
#endif

#include <bit>
#include <cstring>
#include <limits>

#include "cpu/simd-inl.h"
#include "steps/peaks/rimmed_row.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

class SearchAcross {
 public:
  // Frames often come one at a time, which wastes the other lanes.
  static bool takes(const PeakShape& shape) {
    return shape.max_peaks <= kMostPeaks && shape.floor.cells == 0 &&
           shape.bins.width == spectrum_width(shape.bins.transform) &&
           Int64{shape.bins.width + 2} * shape.bins.transform.height <= (shape.dimensions == 1 ? 400 : kCellMask);
  }

  static bool takes(const PeakValues& values) {
    constexpr float kNoLimit = std::numeric_limits<float>::max();
    return values.prominence_ratio >= 1 && values.min_distance <= 1 && values.min_frequency == -kNoLimit &&
           values.max_frequency == kNoLimit;
  }

  // Of values that it takes, and any others of the same plan. Each row has its own threshold.
  static bool go_together(const PeakValues& values, const PeakValues& other) {
    return takes(other) && values.interpolate == other.interpolate && values.ignore_dc == other.ignore_dc;
  }

  SearchAcross(const PeakShape& shape, const RimmedRow& row)
      : shape_(shape),
        row_(row),
        key_columns_(divide_up(row.width, 2)),
        key_count_(round_up(key_columns_ * divide_up(row.height, 2), 2)),
        map_(std::size_t{1} * (row.all_cells() + 2) * kLanes),
        keys_(std::size_t{1} * key_count_ * kLanes),
        tags_(row.cells + 1),
        facts_(row.cells) {
    using Rules = PeakRules<PowerRow>;
    for (int position = 0; position < row_bins(shape.bins); ++position) {
      const int cell = row.cell(position);
      const int x = position % row.width;
      const int y = position / row.width;
      cells_.push_back(cell);
      tags_[cell] = row.counts[cell] ? ~kCellMask | cell : 0;
      facts_[cell] = {static_cast<float>(x + lowest_frequency(shape.bins)), static_cast<float>(y),
                      Rules::turns_at(transform_index(shape.bins, x), shape.center_x, shape.bins.transform.width) +
                          Rules::turns_at(y, shape.center_y, row.height),
                      is_self_conjugate(shape.bins, position) ? -2.0F : 0, position};
    }
    // The last square is transposed whole, and its rubbish goes where nothing counts.
    cells_.resize(round_up<std::size_t>(cells_.size(), kLanes), row.cells + row.cells_before() + 1);
    for (const auto& [cell, from] : row.copies) copies_.emplace_back(cell, row.cell(from));
  }

  // `powers` has kLanes rows. Returns a bit for each of the first `count` that it has given up on.
  unsigned run(const PeakValues& values, Real thresholds, RowSpan<const float> powers, RowSpan<const float> bins,
               RowSpan<float> out, int count) {
    tags_[0] = values.ignore_dc != 0 && !shape_.bins.transform.iq ? 0 : ~kCellMask;
    fill_map(powers);
    Peak best[kMostPeaks];
    const Mask given_up = row_.down == 0 ? search<false>(values, log2(thresholds), count, best)
                                         : search<true>(values, log2(thresholds), count, best);
    for (int rank = 0; rank < shape_.max_peaks; ++rank)
      describe(values, best[rank], bins, {out.data + std::ptrdiff_t{4} * rank, out.pitch}, count);
    return bits_of(given_up);
  }

 private:
  static constexpr int kMostPeaks = 16;
  static constexpr std::uint32_t kCellMask = 4095;
  static constexpr float kNoLevel = -1000;

  using KeyTag = hn::RebindToUnsigned<Tag>;
  using Key = hn::Vec<KeyTag>;
  using Mask = decltype(splat(0) < splat(0));

  struct Facts {
    float x;
    float y;
    float turns;    // Of its phase, at the window's centre.
    float octaves;  // That a peak loses there.
    int position;
  };

  struct Peak {
    Real level;  // In octaves.
    Real cell;
    Real dx;
    Real dy;
  };

  static SPECTRAL_INLINE Key bits_at(const float* cell) { return hn::BitCast(KeyTag{}, load(cell)); }
  static SPECTRAL_INLINE Real to_real(Key small) {
    return hn::ConvertTo(Tag{}, hn::BitCast(hn::RebindToSigned<Tag>{}, small));
  }
  static SPECTRAL_INLINE Key distance(Key a, Key b) {
    return hn::BitCast(KeyTag{}, hn::Abs(hn::BitCast(hn::RebindToSigned<Tag>{}, a - b)));
  }

  float* map() const { return map_.get() + std::ptrdiff_t{row_.cells_before()} * kLanes; }

  void fill_map(RowSpan<const float> powers) const {
    float* const cells = map();
    const float* from = powers.data;
    for (const int *cell = cells_.data(), *end = cell + cells_.size(); cell != end; cell += kLanes, from += kLanes) {
      Real columns[kLanes];
      load_transposed(from, powers.pitch, columns);
      SPECTRAL_UNROLL
      for (int at = 0; at < kLanes; ++at) store(columns[at], cells + std::ptrdiff_t{cell[at]} * kLanes);
    }
    for (const auto& [to, cell] : copies_) store(load(cells + cell * kLanes), cells + to * kLanes);
  }

  // Bins that cannot both be peaks share a key. Returns the highest bits of any power.
  template <bool Planar>
  Key make_keys() const {
    const std::ptrdiff_t down = std::ptrdiff_t{row_.down} * kLanes;
    const std::ptrdiff_t pitch = row_.pitch;
    const std::ptrdiff_t columns = key_columns_;
    Key highest = hn::Zero(KeyTag{});
    for (std::ptrdiff_t y = 0, height = row_.height; y < height; ++y) {
      const float* cell = map() + y * pitch * kLanes;
      const std::uint32_t* tag = &tags_[y * pitch];
      const auto column_at = [&](const float* at) HWY_ATTR {
        return Planar ? hn::Max(bits_at(at), hn::Max(bits_at(at - down), bits_at(at + down))) : bits_at(at);
      };
      Key before = column_at(cell - kLanes);
      Key column = column_at(cell);
      const auto next_key = [&]() __attribute__((always_inline)) HWY_ATTR {
        const Key after = column_at(cell + kLanes);
        const Key own = bits_at(cell);
        const Key around = hn::Max(hn::Max(before, column), after);
        Key spread = distance(bits_at(cell - kLanes), bits_at(cell + kLanes));
        if constexpr (Planar) spread = spread + distance(bits_at(cell - down), bits_at(cell + down));
        const Key key =
            hn::And(hn::Or(own + hn::ShiftRight<3>(spread), hn::Set(KeyTag{}, kCellMask)), hn::Set(KeyTag{}, *tag++));
        before = column;
        column = after;
        cell += kLanes;
        return hn::IfThenElseZero(own == around, key);
      };
      float* key = keys_.get() + y / 2 * columns * kLanes;
      for (const float* const end = key + columns * kLanes; key != end; key += kLanes) {
        Key shared = next_key();
        highest = hn::Max(highest, hn::Max(before, column));
        shared = hn::Max(shared, next_key());
        store(hn::BitCast(Tag{}, y % 2 == 0 ? shared : hn::Max(shared, bits_at(key))), key);
      }
    }
    return highest;
  }

  // The highest key under `ceiling`, or 0. Those that are not under it wrap round to the other end.
  SPECTRAL_INLINE Key key_under(Key ceiling) const {
    Key highest[] = {hn::Zero(KeyTag{}) - ceiling, hn::Zero(KeyTag{})};
    for (const float *key = keys_.get(), *end = key + std::ptrdiff_t{key_count_} * kLanes; key != end;
         key += kPairFloats) {
      highest[0] = hn::Max(highest[0], bits_at(key) - ceiling);
      highest[1] = hn::Max(highest[1], bits_at(key + kLanes) - ceiling);
    }
    return hn::Max(highest[0], highest[1]) + ceiling;
  }

  // As PeakRules::fit_parabola().
  static SPECTRAL_INLINE Real fit_parabola(Real before, Real after, Real most, Real& offset) {
    const Real left = log2(hn::Max(before, splat(0.01F)));
    const Real right = log2(hn::Max(after, splat(0.01F)));
    const Real ratio = (left - right) / hn::Min(left + right, splat(-1e-20F));
    offset = hn::Min(hn::Max(ratio, splat(-1)), splat(1)) * most;
    return splat(-0.25F) * (left - right) * offset;
  }

  template <bool Planar>
  SPECTRAL_INLINE Peak peak_at(Key cell, Real most_offset, Mask& is_level) const {
    constexpr int kLines = Planar ? 3 : 1;
    std::uint32_t cells[kLanes];
    hn::StoreU(cell, KeyTag{}, cells);
    float around[kLines][3][kLanes];
    float octaves[kLanes];
    const std::ptrdiff_t down = std::ptrdiff_t{row_.down} * kLanes;
    const float* const corner = map() - down - kLanes;
    for (int lane = 0; lane < kLanes; ++lane) {
      const float* const first = corner + std::size_t{cells[lane]} * kLanes + lane;
      octaves[lane] = facts_[cells[lane]].octaves;
      SPECTRAL_UNROLL
      for (int at = 0; at < 3 * kLines; ++at)
        around[at / 3][at % 3][lane] = first[at / 3 * down + std::ptrdiff_t{at % 3} * kLanes];
    }
    Real highest = splat(0);
    SPECTRAL_UNROLL
    for (int at = 0; at < 3 * kLines; ++at) {
      if (at != 3 * kLines / 2) highest = hn::Max(highest, load(around[at / 3][at % 3]));
    }
    const auto& line = around[kLines / 2];
    const Real power = load(line[1]);
    const Real inverse = splat(1) / power;
    is_level = highest >= power * splat(1 - kLevelShare);
    Peak peak{log2(power) + load(octaves), to_real(cell), splat(0), splat(0)};
    peak.level += fit_parabola(load(line[0]) * inverse, load(line[2]) * inverse, most_offset, peak.dx);
    if constexpr (Planar)
      peak.level += fit_parabola(load(around[0][1]) * inverse, load(around[2][1]) * inverse, most_offset, peak.dy);
    return peak;
  }

  // Puts the stronger of the two first.
  static SPECTRAL_INLINE void order(Peak& first, Peak& second) {
    const Mask swaps =
        hn::Or(second.level > first.level, hn::And(second.level == first.level, second.cell < first.cell));
    const auto swap = [&](Real& a, Real& b) HWY_ATTR {
      const Real change = hn::IfThenElseZero(swaps, hn::Xor(a, b));
      a = hn::Xor(a, change);
      b = hn::Xor(b, change);
    };
    swap(first.level, second.level);
    swap(first.cell, second.cell);
    swap(first.dx, second.dx);
    swap(first.dy, second.dy);
  }

  template <bool Planar>
  Mask search(const PeakValues& values, Real threshold, int count, Peak* best) const {
    const int most = shape_.max_peaks;
    const Real most_offset = splat(values.interpolate != 0 ? 0.5F : 0);
    const Mask is_row = hn::FirstN(Tag{}, count);
    Mask given_up = hn::RebindMask(Tag{}, make_keys<Planar>() > hn::Set(KeyTag{}, std::bit_cast<std::uint32_t>(1e37F)));
    for (int rank = 0; rank < most; ++rank) best[rank] = {splat(kNoLevel), splat(0), splat(0), splat(0)};
    Key key = key_under(hn::Zero(KeyTag{}));
    for (int round = 0;; ++round) {
      const Real bound = mul_add(to_real(hn::ShiftRight<8>(key)), splat(0x1p-15F), splat(kRiseSlack * 0x1p-23F - 127));
      const Mask is_open = hn::AndNot(given_up, hn::And(is_row, bound >= hn::Max(threshold, best[most - 1].level)));
      if (hn::AllFalse(Tag{}, is_open) || round == 8 * most + 16) return hn::And(is_row, hn::Or(given_up, is_open));
      Mask is_level = is_open;
      Peak peak = peak_at<Planar>(
          hn::IfThenElseZero(hn::RebindMask(KeyTag{}, is_open), hn::And(key, hn::Set(KeyTag{}, kCellMask))),
          most_offset, is_level);
      key = hn::IfThenElseZero(hn::RebindMask(KeyTag{}, is_open), key_under(key));
      given_up = hn::Or(given_up, hn::And(is_open, is_level));
      peak.level = hn::IfThenElse(hn::And(is_open, peak.level >= threshold), peak.level, splat(kNoLevel));
      for (int rank = 0; rank < std::min(most, round + 1); ++rank) order(best[rank], peak);
    }
  }

  // As PeakRules::fold() and describe().
  void describe(const PeakValues& values, const Peak& peak, RowSpan<const float> bins, RowSpan<float> out,
                int count) const {
    const bool has_phase = shape_.bins.output == Output::complex;
    float cells[kLanes];
    store(peak.cell, cells);
    float parts[5][kLanes] = {};
    for (int lane = 0; lane < count; ++lane) {
      const Facts& facts = facts_[static_cast<int>(cells[lane])];
      parts[0][lane] = facts.x;
      parts[1][lane] = facts.y;
      parts[2][lane] = facts.turns;
      for (int part = 0; has_phase && part < 2; ++part) parts[3 + part][lane] = bins[lane][2 * facts.position + part];
    }
    const auto size = static_cast<float>(shape_.bins.transform.width);
    Real x = load(parts[0]) + peak.dx;
    Real y = load(parts[1]) + peak.dy;
    Real turns = mul_add(phase(load(parts[3]), load(parts[4])), splat(static_cast<float>(0.5 / kPi)), load(parts[2]));
    turns = (turns - hn::Round(turns)) * splat(has_phase ? static_cast<float>(2 * kPi) : not_a_number());
    if (shape_.dimensions == 1) {
      x = (x + hn::IfThenElseZero(x + x < splat(-size), splat(size))) * splat(values.hz_per_bin);
    } else {
      const auto rows = static_cast<float>(row_.height);
      x = x - hn::IfThenElseZero(x + x > splat(size), splat(size));
      const Mask is_mirrored = x < splat(0);
      y = hn::IfThenElse(is_mirrored, splat(rows) - y, y);
      y = (y - hn::IfThenElseZero(y + y >= splat(rows), splat(rows))) * splat(1 / rows);
      x = hn::Abs(x) * splat(1 / size);
      if (has_phase) turns = hn::IfThenElse(is_mirrored, hn::Neg(turns), turns);
    }
    const Real level = mul_add(peak.level, splat(kDbPerOctave), splat(values.level_offset_db));
    for (int part = 0; const Real value : {x, y, level, turns})
      store(hn::IfThenElse(peak.level > splat(kNoLevel), value, splat(not_a_number())), parts[part++]);
    for (int lane = 0; lane < count; ++lane) {
      for (int part = 0; part < 4; ++part) out[lane][part] = parts[part][lane];
    }
  }

  static constexpr std::ptrdiff_t kPairFloats = std::ptrdiff_t{2} * kLanes;

  PeakShape shape_;
  const RimmedRow& row_;
  int key_columns_;
  int key_count_;
  Floats map_;  // A vector for each cell.
  Floats keys_;
  std::vector<std::uint32_t> tags_;  // For each cell, what clears its key or puts the cell in it.
  std::vector<Facts> facts_;
  std::vector<int> cells_;                                         // Of each position.
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> copies_;  // To a cell, from a cell.
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
