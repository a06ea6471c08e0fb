// The threads of a team that work on one of the team's columns or lines.
#pragma once

#include "cuda/team.cuh"
#include "steps/fft/matrix_plan.h"

namespace spectral {

// Neighbouring threads lie `Along` one line, or else across the lines, of which the row has `Count`.
template <class Team, LineSet Set, int Count, bool Along>
struct LineThreads {
  static constexpr int kSize = Set.line.lanes;
  static constexpr int kTogether = Set.together;

  int lane;
  int line;       // Threads past the last line repeat it,
  bool has_line;  // and write nothing but their scratch.
  bool is_busy;   // Others do not even that.
  Complex<float>* scratch;

  SPECTRAL_INLINE explicit LineThreads(const Team& team) : is_busy(team.lane_in(0, kSize * kTogether)) {
    const unsigned place = is_busy ? team.lane : 0;
    const int index = Along ? place / kSize : place % kTogether;
    lane = Along ? place % kSize : place / kTogether;
    __builtin_assume(lane >= 0 && lane < kSize);
    has_line = is_busy && (Count % kTogether == 0 || team.part * kTogether + index < Count);
    line = Count % kTogether == 0 || has_line ? team.part * kTogether + index : Count - 1;
    scratch = team.scratch + index * Set.pitch;
  }

  SPECTRAL_INLINE bool lane_in(int first, int end) const { return is_busy && is_lane_in<kSize>(lane, first, end); }
  // Whether this lane's point of a slot that starts at `first` is number `least` or later.
  SPECTRAL_INLINE bool reaches(int first, int least) const { return is_lane_in<kSize>(lane, least - first, kSize); }
  static SPECTRAL_INLINE void sync() { Team::sync(); }
};

}  // namespace spectral
