// The peak step on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/peaks/search_global.cuh"
#include "steps/peaks/search_shared.cuh"

namespace spectral {

template <const PeakShape& Shape>
struct PeakStep {
  static constexpr bool kWritesOutput = true;
  static constexpr int kBins = row_bins(Shape.bins);

  PeakValues values;

  // A bin without power.
  template <class Value>
  static SPECTRAL_INLINE Value nothing() {
    return Value{Shape.bins.output == Output::db ? -1e30F : 0};
  }

  template <class Team, class Value, class Map>
  SPECTRAL_INLINE void write(const Team& team, const Fragment<Value, Map>& fragment, const Launch& launch) const {
    Value* const bins = stage_row(team, fragment);

    constexpr int kRead = Shape.dimensions == 1 ? run_length(kBins, Team::kSize) * Team::kSize + 1 : kBins;
    SPECTRAL_UNROLL
    for (int at = kBins; at < kRead; at += Team::kSize) {
      if (team.lane_in(0, kRead - at)) bins[at + team.lane] = nothing<Value>();
    }
    team.sync();
    int* const taken = reinterpret_cast<int*>(team.scratch + kRead);
    Ranking<Shape, Team, false> quick(team, {bins, values}, taken, launch);
    search_shared(quick);
    // Plateaus are rare, and their code would slow that search. A row that has one is searched again.
    if (!team.any(quick.level_at != quick.kNone)) return;
    const bool is_void = quick.may_have_met_plateau();
    if (!team.any(is_void)) return;
    team.sync();
    Ranking<Shape, Team> thorough(team, {bins, values}, taken, launch);
    if (team.max(is_void) == 0) thorough.found = Shape.max_peaks;
    search_global(thorough);
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const auto* bins = reinterpret_cast<const typename PeakRow<Shape>::Value*>(rows) + Int64{team.row} * kBins;
    Ranking<Shape, Team<Threads>> ranking(team, {bins, values}, reinterpret_cast<int*>(team.scratch), launch);
    search_global(ranking);
  }
};

}  // namespace spectral
