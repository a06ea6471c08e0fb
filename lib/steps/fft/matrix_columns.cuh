// The first half of a matrix's transform: from a Load to the spectra of its columns.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/line_fft.cuh"
#include "steps/fft/line_threads.cuh"

namespace spectral {

template <TeamShape Threading, MatrixPlan Plan>
class MatrixColumns {
  static constexpr MatrixPlan kPlan = Plan;
  static constexpr Matrix kMatrix = matrix_of(kPlan);
  static constexpr int kWidth = kMatrix.width;
  static constexpr int kHeight = kPlan.columns.line.points;
  static constexpr int kFolds = kPlan.later_columns.line.points;  // So many lines lie side by side as one.
  static constexpr int kColumns = kMatrix.columns();
  static constexpr int kPitch = kPlan.middle_pitch;
  static constexpr bool kFolded = kMatrix.is_folded;
  static constexpr bool kReal = kMatrix.is_real;
  static constexpr bool kIq = kPlan.transform.iq;
  static constexpr int kSamples = kPlan.transform.width * kPlan.transform.height;
  static constexpr int kLineFloats = kFolds * kWidth * (kIq ? 2 : 1);

  using Line = LineFft<kPlan.columns.line>;
  using In = typename Line::In;
  using Out = typename Line::Out;

 public:
  using Threads = Team<Threading>;
  static constexpr int kTableLength = Line::kTableLength;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    const Column column(team);
    Point points[In::kCount];
    fill(team, column, load, points);
    weigh(column, load, mean_of(team, load, points, launch), points, launch.twiddles + kTableLength);
    Fragment<Point, Map> fragment{{column}};
    constexpr int kBegin = kFolded ? Load::kFirst / kLineFloats : 0;
    constexpr int kEnd = kFolded ? divide_up(Load::kLast, kLineFloats) : Load::kLines;
    Line::template run<kBegin, kEnd>(column, column, points, fragment.values, launch.twiddles);
    return fragment;
  }

 private:
  using Column = LineThreads<Threads, kPlan.columns, kFolds * kColumns, false>;

  static SPECTRAL_INLINE int fold_of(const Column& column) {
    return kFolds == 1 ? 0 : static_cast<unsigned>(column.line) / kColumns;
  }

  struct Map {
    static constexpr int kSlots = Out::kCount;
    static constexpr int kLength = kHeight * kFolds * kPitch;
    static constexpr bool kInOrder = false;
    Column column;

    SPECTRAL_INLINE bool has(int slot) const { return column.has_line && column.lane_in(0, Out::lanes(slot)); }
    SPECTRAL_INLINE int line(int slot) const { return Out::first(slot) + column.lane; }
    SPECTRAL_INLINE int position(int slot) const {
      return line(slot) * kFolds * kPitch + (column.line + fold_of(column) * (kPitch - kColumns));
    }
  };

  // Where the real or the imaginary `part` of a column's point lies in the load's row.
  template <class Load>
  struct Place {
    int x;
    int y;
    bool is_covered;

    // The point is `lane` on from `first`, of which the compiler knows only the latter.
    SPECTRAL_INLINE Place(const Column& column, int first, int lane, int part) {
      const int across =
          kIq ? 2 * column.line + part : column.line + fold_of(column) * (kWidth - kColumns) + part * kColumns;
      x = kFolded ? first * kLineFloats + (lane * kLineFloats + across) : across;
      y = kFolded ? 0 : first + lane;
      const int lowest = kFolded ? first * kLineFloats : kIq ? 0 : part * kColumns;
      const int beyond =
          kFolded ? lesser(first + Column::kSize, kHeight) * kLineFloats : lesser(lowest + kColumns, kWidth);
      is_covered = (part == 0 || kIq || (kReal && (kWidth % 2 == 0 || across < (fold_of(column) + 1) * kWidth))) &&
                   beyond > Load::kFirst && lowest < Load::kLast && (lowest >= Load::kFirst || x >= Load::kFirst) &&
                   (beyond <= Load::kLast || x < Load::kLast) &&
                   (kFolded || Load::kLines == kHeight || is_lane_in<Column::kSize>(lane, 0, Load::kLines - first));
    }

    SPECTRAL_INLINE Place(const Column& column, int slot, int part)
        : Place(column, In::first(slot), column.lane, part) {
      is_covered = is_covered && column.lane_in(0, In::lanes(slot));
    }
  };

  template <class Load>
  static SPECTRAL_INLINE void fill(const Threads& team, const Column& column, const Load& load,
                                   Point (&points)[In::kCount]) {
    const auto each_slot = [&](const auto& read) {
      SPECTRAL_UNROLL
      for (int slot = 0; slot < In::kCount; ++slot) points[slot] = read(slot);
    };
    const auto read_inside = [&](int slot) {
      const Place<Load> re(column, slot, 0);
      const Place<Load> im(column, slot, 1);
      return Point{re.is_covered ? load.inner(re.x, re.y) : 0, im.is_covered ? load.inner(im.x, im.y) : 0};
    };
    if (team.any_team(!load.is_inside())) {
      // The few rows on the edges go through shared memory, which keeps the slow code short.
#pragma unroll 2
      for (int first = 0; first < kHeight; first += Column::kSize) {
        if (!column.is_busy || first + column.lane >= kHeight) break;
        const Place<Load> re(column, first, column.lane, 0);
        const Place<Load> im(column, first, column.lane, 1);
        column.scratch[first + column.lane] = {re.is_covered ? load.raw(re.x, re.y) : 0,
                                               im.is_covered ? load.raw(im.x, im.y) : 0};
      }
      team.sync();
      each_slot([&](int slot) {
        return column.lane_in(0, In::lanes(slot)) ? column.scratch[In::first(slot) + column.lane] : Point{0, 0};
      });
    } else if constexpr (kIq) {
      if (team.any_team(!load.has_pairs())) return each_slot(read_inside);
      each_slot([&](int slot) {
        const Place<Load> re(column, slot, 0);
        return re.is_covered ? load.inner_pair(re.x) : Point{0, 0};
      });
    } else {
      each_slot(read_inside);
    }
  }

  template <class Load>
  static SPECTRAL_INLINE Point mean_of(const Threads& team, const Load& load, const Point (&points)[In::kCount],
                                       const Launch& launch) {
    if constexpr (!Load::kRemovesMean) {
      return {0, 0};
    } else if constexpr (Threads::kParts > 0) {
      return launch.summaries[team.row];
    } else {
      static_assert(kReal);
      float sum = 0;
      SPECTRAL_UNROLL
      for (const Point& point : points) sum += point.re + point.im;
      const auto mean = static_cast<float>(team.sum(double{sum}) / ((Load::kLast - Load::kFirst) * Load::kLines));
      return mean_to_remove(load, {mean, mean});
    }
  }

  template <class Load>
  static SPECTRAL_INLINE void weigh(const Column& column, const Load& load, Point mean, Point (&points)[In::kCount],
                                    const Point* chirp) {
    SPECTRAL_UNROLL
    for (int slot = 0; slot < In::kCount; ++slot) {
      const Place<Load> re(column, slot, 0);
      const Place<Load> im(column, slot, 1);
      const float first = re.is_covered ? load.weight(re.x, re.y) : 0;
      const float second = kIq ? first : im.is_covered ? load.weight(im.x, im.y) : 0;
      Point& point = points[slot];
      if constexpr (Load::kRemovesMean) point = point - mean;
      point = {point.re * first, point.im * second};
      if (kSamples != kWidth * kMatrix.height && re.is_covered)
        point = point * table_entry(chirp + re.x / (kIq ? 2U : 1U));
    }
  }
};

}  // namespace spectral
