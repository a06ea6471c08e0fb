// The later passes of a matrix's columns, where those are folded.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/line_fft.cuh"
#include "steps/fft/line_threads.cuh"

namespace spectral {

template <TeamShape Threading, MatrixPlan Plan>
class MatrixLaterColumns {
  static constexpr MatrixPlan kPlan = Plan;
  static constexpr int kColumns = matrix_of(kPlan).columns();
  static constexpr int kPitch = kPlan.middle_pitch;
  static constexpr int kDone = kPlan.columns.line.points;
  static constexpr int kPoints = kPlan.later_columns.line.points;

  using Line = LineFft<kPlan.later_columns.line, kDone>;
  using In = typename Line::In;
  using Out = typename Line::Out;

 public:
  using Threads = Team<Threading>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    const Column column(team);
    const Point* const own = load.points() + (column.line * kPoints + column.lane) * kPitch + column.x;
    Point points[In::kCount];
    SPECTRAL_UNROLL
    for (int slot = 0; slot < In::kCount; ++slot)
      points[slot] = column.lane_in(0, In::lanes(slot)) ? own[In::first(slot) * kPitch] : Point{0, 0};
    Fragment<Point, Map> fragment{{column}};
    Line::template run<0, kPoints>(column, column, points, fragment.values, launch.twiddles);
    return fragment;
  }

 private:
  using Across = LineThreads<Threads, kPlan.later_columns, kDone * kColumns, false>;

  // Its `line` is the bin of the first passes that it goes on from.
  struct Column : Across {
    int x;

    SPECTRAL_INLINE explicit Column(const Threads& team)
        : Across(team), x(static_cast<unsigned>(this->line) % kColumns) {
      this->line = static_cast<unsigned>(this->line) / kColumns;
    }
  };

  struct Map {
    static constexpr int kSlots = Out::kCount;
    static constexpr int kLength = kDone * kPoints * kPitch;
    static constexpr bool kInOrder = false;
    Column column;

    SPECTRAL_INLINE bool has(int slot) const { return column.has_line && column.lane_in(0, Out::lanes(slot)); }
    SPECTRAL_INLINE int position(int slot) const {
      return Out::first(slot) * kDone * kPitch + ((column.lane * kDone + column.line) * kPitch + column.x);
    }
  };
};

}  // namespace spectral
