// Averages on the GPU.
#pragma once

#include "cuda/fused.cuh"
#include "steps/average/fold.h"

namespace spectral {

template <const FoldShape& Shape>
struct FoldStep {
  FoldValues values;

  // A team takes `launch.group` frames of one channel through the whole kernel in turn, and writes one part.
  template <class Load, class Transform, class... Steps>
  SPECTRAL_INLINE void fused(const typename Load::Args& source, const Launch& launch, const Steps&... steps) const {
    const typename Transform::Threads team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const auto bins_of = [&](int row) {
      return apply_steps(team, launch, start_row<Load, Transform>(team, source, launch, row), steps...);
    };
    constexpr int kSlots = decltype(bins_of(0).map)::kSlots;
    float part[kSlots];
    SPECTRAL_UNROLL
    for (float& value : part) value = empty_fold(Shape.mode);
    int count = 0;
    int row = team.row / launch.channels_in_frame * launch.group * launch.channels_in_frame +
              team.row % launch.channels_in_frame;
#pragma unroll 1
    for (int left = launch.group;; row += launch.channels_in_frame) {
      team.sync();
      const auto bins = bins_of(lesser(row, launch.source_rows - 1));
      float powers[kSlots];
      float sum = 0;
      SPECTRAL_UNROLL
      for (int slot = 0; slot < kSlots; ++slot)
        sum += powers[slot] = bins.map.has(slot) ? unit_to_power(Shape.unit, bins.values[slot]) : 0;
      if (team.max(sum * 0 == 0 && row < launch.source_rows ? 0 : 1) == 0) {
        SPECTRAL_UNROLL
        for (int slot = 0; slot < kSlots; ++slot)
          part[slot] = fold_value(Shape.mode, part[slot], powers[slot], values.alpha);
        ++count;
      }
      if (--left > 0) continue;
      float* const out = reinterpret_cast<float*>(launch.output) + Int64{team.row} * (Shape.length + 1);
      SPECTRAL_UNROLL
      for (int slot = 0; slot < kSlots; ++slot) {
        if (team.has_row && bins.map.has(slot)) out[bins.map.position(slot)] = part[slot];
      }
      if (team.has_row && team.lane == 0) out[Shape.length] = count;
      return;
    }
  }

  // A part for each row in global memory.
  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const auto* const bins =
        reinterpret_cast<const decltype(bin_of<Shape.unit>())*>(rows) + Int64{team.row} * Shape.length;
    float zero_or_nan = 0;
    for (int at = team.lane; at < Shape.length; at += Threads.size)
      zero_or_nan += unit_to_power(Shape.unit, bins[at]) * 0;
    const bool counts = team.sum(zero_or_nan) == 0;
    if (!team.has_row) return;
    constexpr float kEmpty = empty_fold(Shape.mode);
    float* const out = reinterpret_cast<float*>(launch.output) + Int64{team.row} * (Shape.length + 1);
    for (int at = team.lane; at < Shape.length; at += Threads.size)
      out[at] = counts ? fold_value(Shape.mode, kEmpty, unit_to_power(Shape.unit, bins[at]), values.alpha) : kEmpty;
    if (team.lane == 0) out[Shape.length] = counts ? 1 : 0;
  }
};

// Each warp joins a stretch of the parts, and the first then joins those in their order.
template <const FoldShape& Shape>
SPECTRAL_INLINE void join_parts(const JoinArgs& args) {
  constexpr unsigned kBlocks = divide_up(Shape.length + 1, kJoinSide);
  __shared__ double values[kJoinSide][kJoinSide];
  __shared__ double decays[kJoinSide];
  const int lane = threadIdx.x % kJoinSide;
  const int stretch = threadIdx.x / kJoinSide;
  const Int64 channel = blockIdx.x / kBlocks;
  const int at = blockIdx.x % kBlocks * kJoinSide + lane;
  // The count is joined as a sum.
  const AverageMode mode = at >= Shape.length ? AverageMode::mean : AverageMode{Shape.mode};
  const int each = divide_up(args.count, kJoinSide);
  double value = empty_fold(mode);
  double frames = 0;
#pragma unroll 8
  for (int index = stretch * each; index < lesser(args.count, (stretch + 1) * each); ++index) {
    const float* const part = args.parts + (Int64{index} * args.channels + channel) * (Shape.length + 1);
    const float count = Shape.mode == AverageMode::exponential ? part[Shape.length] : 0;
    value = join_value(mode, value, part[lesser(at, Shape.length)], fold_decay(mode, count, args.log2_decay));
    frames += count;
  }
  values[stretch][lane] = value;
  if (lane == 0) decays[stretch] = fold_decay(Shape.mode, frames, args.log2_decay);
  __syncthreads();
  if (stretch > 0 || at > Shape.length) return;
  const Int64 own = channel * (Shape.length + 1) + at;
  value = args.starts ? empty_fold(mode) : args.totals[own];
  for (int index = 0; index < kJoinSide; ++index)
    value = join_value(mode, value, values[index][lane], mode == AverageMode::exponential ? decays[index] : 1);
  args.output[own] = static_cast<float>(args.totals[own] = value);
}

}  // namespace spectral
