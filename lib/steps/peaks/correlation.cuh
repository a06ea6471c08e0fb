// The peak search in a correlation, on the GPU. Lanes first look only at values that could beat the highest one, which
// as a rule settles the strongest peak.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/bins.h"
#include "steps/peaks/segments.cuh"
#include "steps/peaks/upsampling.h"

namespace spectral {

template <const CorrelationPeakShape& Shape>
struct CorrelationPeakStep {
  static constexpr bool kWritesOutput = true;
  static constexpr int kLength = Shape.width * Shape.height;

  CorrelationPeakValues values;

  template <class Team, class Value, class Map>
  SPECTRAL_INLINE void write(const Team& team, const Fragment<Value, Map>& fragment, const Launch& launch) const {
    constexpr int kPitch = Shape.height > 1 ? Shape.width | 1 : Shape.width;
    Value* const row = stage_row(team, fragment);
    Range range;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if constexpr (Shape.is_complex) {
        if (fragment.map.has(slot)) range.add(sqrtf(unit_to_power(Output::complex, fragment.values[slot])));
      } else {
        if (fragment.map.has(slot)) range.add(fragment.values[slot]);
      }
    }
    search<false>(team, {Shape, values, reinterpret_cast<const float*>(row), kPitch}, range,
                  reinterpret_cast<int*>(row + kPitch * Shape.height), launch);
  }

  // A note has a segment's lowest value, or NaN if one is not finite, and its highest.
  using Notes = Segments<float2, kLength>;

  SPECTRAL_INLINE Correlation row_in(const Byte* rows, int row) const {
    return {Shape, values, reinterpret_cast<const float*>(rows) + Int64{row} * kLength * (1 + Shape.is_complex),
            Shape.width};
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void survey(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    const Correlation correlation = row_in(rows, team.row);
    Notes(launch, team.row).make_notes(team, [&](int strip) {
      Range range;
      SPECTRAL_UNROLL
      for (int line = 0; line < kSegmentSide; ++line)
        range.add(correlation.at(lesser(strip + line * kSegmentSide, kLength - 1)));
      const float lowest = -highest_in_warp(-range.lowest);
      return make_float2(__any_sync(~0U, range.zero_or_nan != 0) ? not_a_number() : lowest,
                         highest_in_warp(range.highest));
    });
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const Correlation correlation = row_in(rows, team.row);
    Range range;
    if constexpr (is_surveyed(kLength)) {
      for (int segment = team.lane; segment < Notes::kCount; segment += Threads.size) {
        const float2 note = Notes(launch, team.row).notes[segment];
        range.add(note.x);
        range.add(note.y);
      }
    } else {
      for (int position = team.lane; position < kLength; position += Threads.size) range.add(correlation.at(position));
    }
    search<is_surveyed(kLength)>(team, correlation, range, reinterpret_cast<int*>(team.scratch), launch);
  }

  struct Range {
    float lowest = 3e38F;
    float highest = -3e38F;
    float zero_or_nan = 0;

    SPECTRAL_INLINE void add(float value) {
      lowest = fminf(lowest, value);
      highest = fmaxf(highest, value);
      zero_or_nan = fmaf(value, 0, zero_or_nan);
    }
  };

  // Visits this lane's positions whose values are from `floor` up.
  template <class Team, class Visit>
  static SPECTRAL_INLINE void visit_from(const Team& team, const Correlation& correlation, float floor,
                                         const Visit& visit) {
#pragma unroll 2
    for (int first = 0; first < kLength; first += 32 * Team::kSize) {
      unsigned bits = 0;
      SPECTRAL_UNROLL
      for (int index = 0; index < lesser(32, divide_up(kLength, Team::kSize)); ++index) {
        const int position = first + index * Team::kSize + team.lane;
        if (position < kLength && correlation.at(position) >= floor) bits |= 1U << index;
      }
      for (; bits != 0; bits &= bits - 1) visit(first + (__ffs(bits) - 1) * Team::kSize + team.lane);
    }
  }

  // Each lane takes a few columns at a time. The lanes of a warp share out the weights of the lines.
  template <class Team>
  static SPECTRAL_INLINE Stencil stencil_of(const Team& team, const Correlation& correlation, const StencilAxis& x,
                                            const StencilAxis& y) {
    constexpr int kParts = 1 + Shape.is_complex;
    constexpr int kTogether = lesser(4, divide_up(Shape.width, Team::kSize));
    Stencil stencil;
    constexpr int kLines = lesser(lesser(int{Team::kSize}, 32), Shape.height);
#pragma unroll 1
    for (int first = team.lane; first - team.lane < Shape.width; first += kTogether * Team::kSize) {
      float sums[kTogether * kParts][3] = {};
#pragma unroll 1
      for (int top = 0; top < Shape.height; top += kLines) {
        const int own = top + team.lane % 32;
        float weights[3];
        SPECTRAL_UNROLL
        for (int place = 0; place < 3; ++place) weights[place] = own < Shape.height ? y.weight(own, place) : 0;
#pragma unroll 4
        for (int line = 0; line < kLines; ++line) {
          const float* const values =
              correlation.row + Int64{lesser(top + line, Shape.height - 1)} * correlation.pitch * kParts;
          SPECTRAL_UNROLL
          for (int place = 0; place < 3; ++place) {
            const float weight = team.from_lane(weights[place], line);
            SPECTRAL_UNROLL
            for (int at = 0; at < kTogether * kParts; ++at)
              sums[at][place] +=
                  weight * values[lesser(first + at / kParts * Team::kSize, Shape.width - 1) * kParts + at % kParts];
          }
        }
      }
      SPECTRAL_UNROLL
      for (int index = 0; index < 3 * kTogether; ++index) {
        const int column = first + index / 3 * Team::kSize;
        const float weight = column < Shape.width ? x.weight(column, index % 3) : 0;
        SPECTRAL_UNROLL
        for (int at = 0; at < 3 * kParts; ++at)
          stencil.parts[at / 3][at % 3][index % 3] += weight * sums[index / 3 * kParts + at / 3][at % 3];
      }
    }
    SPECTRAL_UNROLL
    for (int at = 0; at < 9 * kParts; ++at) {
      float& value = stencil.parts[at / 9][at / 3 % 3][at % 3];
      value = team.sum(value);
    }
    return stencil;
  }

  // The output is aligned to 16 bytes, and so are slots of four floats.
  static SPECTRAL_INLINE void store(const float (&slot)[5], float* to) {
    if constexpr (Shape.has_ratio) {
      SPECTRAL_UNROLL
      for (int at = 0; at < 5; ++at) to[at] = slot[at];
    } else {
      *reinterpret_cast<float4*>(to) = make_float4(slot[0], slot[1], slot[2], slot[3]);
    }
  }

  template <bool IsSurveyed, class Team>
  static SPECTRAL_INLINE void search(const Team& team, const Correlation& correlation, const Range& range, int* taken,
                                     const Launch& launch) {
    const auto highest_of = [&](float value) {
      return team.reduce(value, [](float a, float b) { return fmaxf(a, b); });
    };
    const ValueRange extremes{-highest_of(-range.lowest), highest_of(range.highest)};
    const float lowest = extremes.lowest;
    const float tolerance = extremes.tolerance();
    float sure = extremes.highest;  // No peak that the lanes have passed over reaches this.
    bool searching = team.sum(range.zero_or_nan) == 0 && !extremes.is_level(Shape);
    bool stale = searching;
    int found = 0;
    LagPeak offer;
    float ratio = 0;
    constexpr int kFloats = slot_floats(Shape);
    float* const slots = reinterpret_cast<float*>(launch.output) + Int64{team.row} * Shape.max_peaks * kFloats;
    const auto consider = [&](int position) {
      const LagPeak peak = correlation.peak_at(position, tolerance);
      bool wins = peak.outranks(offer, tolerance);
      for (int rank = 0; Shape.max_peaks > 1 && wins && rank < found; ++rank)
        wins = !correlation.are_too_close(peak.position, taken[rank]);
      if (wins) offer = peak;
    };
    while (team.any(searching)) {
      const float floor = extremes.floor_for(sure);
      if (IsSurveyed ? __any_sync(~0U, stale) : stale) {
        offer = {};
        if constexpr (IsSurveyed) {
          Notes(launch, team.row)
              .visit(
                  team, [&](float2 note) { return note.y >= floor; },
                  [&](int position) { return correlation.at(position) >= floor; }, consider);
        } else {
          visit_from(team, correlation, floor, consider);
        }
      }
      const float best = highest_of(offer.height);
      const unsigned nearness = offer.height >= best - tolerance ? ~__float_as_uint(offer.lag_squared()) : 0;
      const int winner = ~team.max(nearness == team.max(nearness) ? ~offer.position : 0);
      const bool unsure = searching && best < sure - 2 * tolerance && sure > lowest;
      if (unsure) sure = Shape.max_peaks == 1 ? greater(best, lowest) : lowest;
      const bool takes = searching && !unsure && winner != LagPeak{}.position;
      const bool holds = takes && offer.position == winner;
      LagPeak peak = offer;
      if constexpr (Shape.has_ratio || Shape.is_upsampled) {
        const auto shared = [&](float own) { return highest_of(holds ? own : -3e38F); };
        peak = {shared(offer.height), winner, shared(offer.x), shared(offer.y)};
        if (!takes) peak = {0, Shape.height / 2 * Shape.width + Shape.width / 2};
      }
      if constexpr (Shape.has_ratio) {
        const bool is_first = takes && found == 0;
        Correlation::Rival rival{winner, extremes};
#pragma unroll 1
        for (int position = team.lane; is_first && position < kLength; position += Team::kSize) {
          if (correlation.at(position) >= rival.floor) correlation.challenge(rival, position);
        }
        const float second = highest_of(rival.height);
        if (is_first) ratio = Correlation::ratio_of(peak.height, second);
      }
      if constexpr (Shape.is_upsampled) {
        const auto sample = [&](const StencilAxis& x, const StencilAxis& y) {
          return stencil_of(team, correlation, x, y);
        };
        if (team.any(takes)) peak = upsampled(Shape, peak, tolerance, sample);
      }
      if (holds) {
        float slot[5] = {0, 0, 0, 0, ratio};
        correlation.describe(peak, slot);
        if (team.has_row) store(slot, slots + found * kFloats);
      }
      // Several lanes may have come to the same point of a plateau.
      if (Shape.max_peaks > 1 && takes && team.lane == 0) taken[found] = winner;
      team.sync();
      found += takes ? 1 : 0;
      searching = unsure || (takes && found < Shape.max_peaks);
      stale = searching && (unsure || (offer.exists() && correlation.are_too_close(offer.position, winner)));
    }
    const float unused = not_a_number();
    for (int rank = found + team.lane; team.has_row && rank < Shape.max_peaks; rank += Team::kSize)
      store({unused, unused, unused, unused, unused}, slots + rank * kFloats);
  }
};

}  // namespace spectral
