// The peak step on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/peaks/search_global.cuh"
#include "steps/peaks/search_long.cuh"
#include "steps/peaks/search_many.cuh"
#include "steps/peaks/search_one.cuh"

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

  static SPECTRAL_INLINE float just_under(float bin) {
    return bin - (fabsf(bin) + (Shape.bins.output == Output::db ? 4 : 0)) * 0x1p-22F;
  }
  static SPECTRAL_INLINE Complex<float> just_under(Complex<float> bin) {
    return {bin.re * (1 - 0x1p-22F), bin.im * (1 - 0x1p-22F)};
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
    bool is_void = false;
    int refuted = -1;
    // Plateaus are rare, and their code would slow the quick searches. A row that has one is searched again.
#pragma unroll 1
    for (bool may_retry = most_peaks(Shape) > 1;; may_retry = false) {
      Ranking<Shape, Team, false> quick(team, {bins, values}, taken, launch);
      quick.refuted = refuted;
      if constexpr (quick.kMost == 1) {
        search_one(quick);
      } else {
        is_void = !BatchSearch<decltype(quick)>(quick, team.scratch + kRead + taken_values(Shape)).run();
      }
      if (!team.any(is_void | (quick.level_at != quick.kNone))) return;
      const bool is_doubted = quick.may_have_met_plateau();
      if (!team.any(is_void | is_doubted)) return;
      if (!may_retry || team.any(is_void | (quick.level_at == quick.kSeveral))) {
        is_void |= is_doubted;
        break;
      }
      // Noise has ties and shoulders, and the thorough search is slow for many peaks. The quick one can do without such
      // a maximum, once that has left its key to a tie's winner.
      const Plateau plateau = is_doubted ? quick.rules().walk(quick.level_at) : Plateau{true};
      is_void = plateau.is_flat;
      if (!team.any(is_void | !plateau.is_peak)) return;
      const bool has_plateau = team.max(is_void) != 0;
      refuted = static_cast<int>(team.max(plateau.is_peak ? 0 : quick.level_at + 1)) - 1;
      team.sync();
      if (!plateau.is_peak && !has_plateau) bins[quick.level_at] = just_under(bins[quick.level_at]);
      team.sync();
    }
    team.sync();
    Ranking<Shape, Team> thorough(team, {bins, values}, taken, launch);
    if (team.max(is_void) == 0) thorough.found = Shape.max_peaks;
    search_global(thorough, GlobalShare<decltype(thorough)>{thorough});
  }

  SPECTRAL_INLINE PeakRow<Shape> row_in(const Byte* rows, int row) const {
    return {reinterpret_cast<const typename PeakRow<Shape>::Value*>(rows) + Int64{row} * kBins, values};
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void survey(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    PeakSegments<Shape>(launch, team.row).make_notes(team, [&](int strip) {
      return SegmentKeys<Shape>(row_in(rows, team.row), strip).note();
    });
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    Ranking<Shape, Team<Threads>> ranking(team, row_in(rows, team.row), reinterpret_cast<int*>(team.scratch), launch);
    if constexpr (is_surveyed(kBins)) {
      search_global(ranking, SurveyedShare<Shape, decltype(ranking)>{ranking, {launch, team.row}});
    } else {
      search_global(ranking, GlobalShare<decltype(ranking)>{ranking});
    }
  }
};

}  // namespace spectral
