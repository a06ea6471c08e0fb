// A long row in global memory, as segments. A warp takes one at a time, with a strip for each lane.
#pragma once

#include "cuda/team.cuh"
#include "steps/peaks/workspace.h"

namespace spectral {

template <class Note, int Length, int Pitch = kSegmentSide>
struct Segments {
  static constexpr int kCount = segment_count(Length, Pitch);
  Note* notes;

  SPECTRAL_INLINE Segments(const Launch& launch, int row)
      : notes(reinterpret_cast<Note*>(launch.notes) + Int64{row} * kCount) {}

  // Where this thread's strip starts. Its positions may lie past the row's end.
  static SPECTRAL_INLINE int strip_of(int segment) {
    const unsigned strip = segment * kSegmentSide + threadIdx.x % kSegmentSide;
    return strip / Pitch * (kSegmentSide * Pitch) + strip % Pitch;
  }

  // The survey: all lanes of a warp get the same note_of(strip).
  template <class Team, class NoteOf>
  SPECTRAL_INLINE void make_notes(const Team& team, const NoteOf& note_of) const {
    const int segment = (team.part * Team::kSize + team.lane) / kSegmentSide;
    if (segment >= kCount) return;
    const Note note = note_of(strip_of(segment));
    if (team.lane % kSegmentSide == 0) notes[segment] = note;
  }

  // Visits each position that passes `is_wanted`, in the segments whose notes pass `is_flagged`. Whole warps call this.
  template <class Team, class IsFlagged, class IsWanted, class Visit>
  SPECTRAL_INLINE void visit(const Team& team, const IsFlagged& is_flagged, const IsWanted& is_wanted,
                             const Visit& visit) const {
    constexpr int kWarps = Team::kSize / 32;
    for (int first = team.lane / 32; first < kCount; first += Team::kSize) {
      const int own = first + team.lane % 32 * kWarps;
      unsigned flagged = __ballot_sync(~0U, own < kCount && is_flagged(notes[own]));
      for (; flagged != 0; flagged &= flagged - 1) {
        const int strip = strip_of(first + (__ffs(flagged) - 1) * kWarps);
        unsigned wanted = 0;
        SPECTRAL_UNROLL
        for (int line = 0; line < kSegmentSide; ++line) {
          const int position = strip + line * Pitch;
          wanted |= (position < Length) & is_wanted(lesser(position, Length - 1)) ? 1U << line : 0;
        }
        for (; wanted != 0; wanted &= wanted - 1) visit(strip + (__ffs(wanted) - 1) * Pitch);
      }
    }
  }
};

template <class T>
SPECTRAL_INLINE T highest_in_warp(T value) {
  SPECTRAL_UNROLL
  for (int distance = 1; distance < 32; distance *= 2) value = greater(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

}  // namespace spectral
