// Averages on the GPU.
#pragma once

#include "cuda/fused.cuh"
#include "cuda/survey.cuh"
#include "steps/average/fold.h"

namespace spectral {

template <const FoldShape& Shape>
struct FoldStep {
  FoldValues values;

  // A team takes several frames of one channel through the whole kernel in turn, and writes their sum as one part.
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
    int row = team.row / launch.rows_per_frame * launch.frames_per_partial_sum * launch.rows_per_frame +
              team.row % launch.rows_per_frame;
#pragma unroll 1
    for (int left = launch.frames_per_partial_sum;; row += launch.rows_per_frame) {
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

  static SPECTRAL_INLINE float power_at(const Byte* rows, Int64 row, int at) {
    return unit_to_power(Shape.unit,
                         reinterpret_cast<const decltype(bin_of<Shape.unit>())*>(rows)[row * Shape.length + at]);
  }

  // A row's summary is 1 if it is finite, and else 0.
  template <TeamShape Threads>
  static SPECTRAL_INLINE void survey(const Byte* rows, const Launch& launch) {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    summarize<Shape.length>(
        team, launch,
        [&](int at) {
          return Complex<float>{power_at(rows, team.row, at) * 0, 0};
        },
        [](double2 sums) {
          return Complex<float>{sums.x == 0 ? 1.0F : 0, 0};
        });
  }

  // A part for each row in global memory, a float a thread.
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned row = thread / (Shape.length + 1);
    const int at = thread % (Shape.length + 1);
    if (row >= launch.rows) return;
    constexpr float kEmpty = empty_fold(Shape.mode);
    const float count = launch.summaries[row].re;
    const float folded =
        fold_value(Shape.mode, kEmpty, power_at(rows, row, lesser(at, Shape.length - 1)), values.alpha);
    reinterpret_cast<float*>(launch.output)[thread] = at == Shape.length ? count : count > 0 ? folded : kEmpty;
  }
};

// A float a thread.
struct UncountStep {
  UncountValues values;

  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const Int64 row = thread / values.length;
    if (row >= launch.rows) return;
    reinterpret_cast<float*>(launch.output)[thread] =
        uncounted(values, reinterpret_cast<const float*>(rows) + row * (values.length + 1), thread % values.length);
  }
};

// What a thread knows of one float of one channel. The count is one more float, and is joined as a sum.
template <const FoldShape& Shape>
struct JoinLane {
  static constexpr bool kDecays = Shape.mode == AverageMode::exponential;

  const JoinArgs& args;
  Int64 channel;
  int at;
  AverageMode mode;
  Sums own;
  Sums count;  // Only kept where it decays the others.

  SPECTRAL_INLINE double decay(float frames) const { return fold_decay(mode, frames, args.values); }

  SPECTRAL_INLINE void start(bool from_earlier) {
    own = empty_sums(mode);
    count = empty_sums(AverageMode::mean);
    if (!from_earlier || args.earlier.counts == nullptr) return;
    count = args.earlier.counts[channel];
    own = at < Shape.length ? args.earlier.values[channel * Shape.length + at] : count;
  }

  SPECTRAL_INLINE void close_part() {
    own.stretch = join_value(mode, own.stretch, own.part, decay(count.part));
    own.part = empty_fold(mode);
    count.stretch += count.part;
    count.part = 0;
  }

  // Adds the frames [begin, end) of the rows, which lie in one stretch.
  SPECTRAL_INLINE void add(int begin, int end) {
    const Int64 pitch = Int64{args.channels} * (Shape.length + 1);
    const int first = lesser(begin, args.singles) + greater(begin - args.singles, 0) / args.frames_per_part;
    const float* row = args.rows + channel * (Shape.length + 1) + first * pitch;
#pragma unroll 8
    for (int frame = begin; frame < lesser(end, args.singles); ++frame, row += pitch) {
      const float frames = kDecays ? __ldg(row + Shape.length) : 1;
      const float part = fold_value(mode, own.part, __ldg(row + at), args.values.alpha);
      own.part = frames > 0 ? part : own.part;
      count.part += frames;
      if ((args.first + frame + 1) % kPartFrames == 0) close_part();
    }
    const auto open_part = [&] {
      own.part = __ldg(row + at);
      count.part = kDecays ? __ldg(row + Shape.length) : 0;
    };
    const int in_parts = greater(end - greater(begin, args.singles), 0);
#pragma unroll 8
    for (int left = in_parts / args.frames_per_part; left > 0; --left, row += pitch) {
      open_part();
      close_part();
    }
    if (in_parts % args.frames_per_part != 0) open_part();
  }
};

// Each warp sums a stretch, and the first then joins those in their order. The last stretch is open, and may be empty.
template <const FoldShape& Shape>
SPECTRAL_INLINE void join_parts(const JoinArgs& args) {
  constexpr unsigned kBlocks = divide_up(Shape.length + 1, kJoinSide);
  __shared__ float stretches[kJoinSide][kJoinSide];
  __shared__ float open_parts[kJoinSide];
  __shared__ double stretch_decays[kJoinSide];
  __shared__ double part_decay;
  const int lane = threadIdx.x % kJoinSide;
  const int warp = threadIdx.x / kJoinSide;
  const int at = blockIdx.x % kBlocks * kJoinSide + lane;
  const AverageMode mode = at < Shape.length ? AverageMode{Shape.mode} : AverageMode::mean;
  JoinLane<Shape> sums{args, blockIdx.x / kBlocks, lesser(at, Shape.length), mode};
  const int span = args.frames_per_part * args.parts_per_stretch;
  const int open = (args.first + args.frames) / span;
  const auto decay_of = [&](const double& decay) { return mode == AverageMode::exponential ? decay : 1.0; };
  double total = 0;
  for (int base = 0; base <= open; base += kJoinSide) {
    const int stretch = base + warp;
    if (base > 0) __syncthreads();
    if (stretch <= open) {
      sums.start(stretch == 0);
      if (stretch == 0) total = sums.own.total;
      sums.add(greater(stretch * span - args.first, 0), lesser((stretch + 1) * span - args.first, args.frames));
      stretches[warp][lane] = sums.own.stretch;
      if (lane == 0) stretch_decays[warp] = sums.decay(sums.count.stretch + sums.count.part);
      if (stretch == open) open_parts[lane] = sums.own.part;
      if (stretch == open && lane == 0) part_decay = sums.decay(sums.count.part);
    }
    __syncthreads();
    if (warp > 0) continue;
#pragma unroll 8
    for (int index = 0; index < lesser(open - base, int{kJoinSide}); ++index)
      total = join_value<double>(mode, total, stretches[index][lane], decay_of(stretch_decays[index]));
  }
  if (warp > 0 || at > Shape.length) return;
  const Sums all{total, stretches[open % kJoinSide][lane], open_parts[lane]};
  if (args.later.counts != nullptr)
    (at < Shape.length ? args.later.values[sums.channel * Shape.length + at] : args.later.counts[sums.channel]) = all;
  if (args.output == nullptr) return;
  args.output[sums.channel * (Shape.length + 1) + at] =
      read_sums(mode, all, decay_of(part_decay), decay_of(stretch_decays[open % kJoinSide]), args.values.alpha);
}

// A float a thread.
SPECTRAL_INLINE void finish_average(const FinishArgs& args) {
  const Int64 thread = Int64{blockIdx.x} * kFinishThreads + threadIdx.x;
  const Int64 at = thread % args.length;
  if (thread < args.rows * args.length) finish_sums(args, thread / args.length, at, at + 1);
}

}  // namespace spectral
