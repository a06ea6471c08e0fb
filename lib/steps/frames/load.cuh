// Reads one frame of one channel where it lies in the signal. Positions are floats of the padded row.
#pragma once

#include "cuda/launch.h"
#include "steps/frames/samples.h"

namespace spectral {

template <const FrameShape& Shape>
class FrameLoad {
 public:
  using Args = FrameArgs;
  static constexpr int kParts = Shape.parts;
  static constexpr int kWidth = Shape.fft_size * kParts;
  static constexpr int kHeight = 1;
  static constexpr int kFirst = Shape.offset * kParts;
  static constexpr int kLast = kFirst + Shape.size * kParts;
  static constexpr int kLines = 1;
  static constexpr bool kRemovesMean = Shape.remove_mean;

  SPECTRAL_INLINE FrameLoad(const Args& args, const Launch& launch, int row)
      : args_(args), launch_(launch), window_(launch.window) {
    const unsigned in_job = launch.first_row + row;
    const int index = in_job % Shape.channels;
    const auto [start, offset] = frame_place(args, Shape.hop, in_job / Shape.channels);
    inside_ = start >= 0 && start + Shape.size <= args.length;
    origin_ = start - Shape.offset;
    row_ = sample_address(Shape, args, Shape.listed ? __ldg(launch.channels + index) : index, origin_) + offset;
  }

  // After any pre-emphasis.
  SPECTRAL_INLINE float raw(int x, int /*y*/) const {
    return emphasized(x, [&](int back) { return extended(x - back); });
  }

  // By so much, the mean of raw() exceeds what is to be removed from it: Kaldi removes the mean before the emphasis.
  SPECTRAL_INLINE Complex<float> excess_mean() const {
    const auto of = [&](int part) {
      return args_.pre_emphasis / Shape.size * (extended(kLast - kParts + part) - extended(kFirst + part));
    };
    return Shape.emphasized ? Complex<float>{of(0), of(kParts - 1)} : Complex<float>{0, 0};
  }

  SPECTRAL_INLINE float weight(int x, int /*y*/) const {
    return __ldg(window_ + (Shape.windowed ? (kParts == 2 ? x >> 1 : x) - kTableFirst : 0));
  }

  SPECTRAL_INLINE bool is_inside() const { return inside_; }
  // As raw(), for a row that is_inside().
  SPECTRAL_INLINE float inner(int x, int /*y*/) const {
    return emphasized(x, [&](int back) {
      return read(row_ + Int64{kParts == 2 ? (x - back) >> 1 : x - back} * kStride, x & (kParts - 1));
    });
  }

  // Whether inner_pair() can read floats x and x + 1 at once, for even x.
  SPECTRAL_INLINE bool has_pairs() const { return kHasPairs && reinterpret_cast<Bits64>(row_) % (2 * kBytes) == 0; }
  SPECTRAL_INLINE Complex<float> inner_pair(int x) const {
    return read_pair(row_ + Int64{x >> 1} * (2 / kParts * kStride));
  }

  // Lane l gets, in each slot, the windowed point Slots::first(slot) + l, if l < Slots::lanes(slot). A point is
  // `Floats` floats of the row; with one, its imaginary part is zero.
  template <int Floats, class Slots, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float> (&points)[Slots::kCount]) const {
    const Byte* const own = row_ + Int64{team.lane} * (Floats / kParts) * kStride;
    const auto read_own = [&](int x) {
      return emphasized(x + Floats * team.lane,
                        [&](int back) { return read(own + Int64{x / kParts - back / kParts} * kStride, x % kParts); });
    };
    if (const float* staged = stage_together(team)) {
      fill_each<Floats, Slots, false>(team, points, own, [&](int x) { return staged[x + Floats * team.lane]; });
    } else if (team.any_team(!inside_)) {
      // The few frames at a signal's ends go through shared memory, which keeps the slow code short.
      auto* const staged = reinterpret_cast<float*>(team.scratch);
#pragma unroll 1
      for (int x = kFirst + team.lane; x < kLast; x += Team::kSize) staged[x] = raw(x, 0);
      team.sync();
      fill_each<Floats, Slots, false>(team, points, own, [&](int x) { return staged[x + Floats * team.lane]; });
    } else if (Floats == 2 && kHasPairs && !team.any_team(!has_pairs())) {
      fill_each<Floats, Slots, kHasPairs>(team, points, own, read_own);
    } else {
      fill_each<Floats, Slots, false>(team, points, own, read_own);
    }
    if constexpr (kRemovesMean) remove_mean<Floats, Slots>(team, points);

    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) {
      if (!covers<Floats, Slots>(team, slot, 0) && !covers<Floats, Slots>(team, slot, 1)) continue;
      const int x = Floats * (Slots::first(slot) + team.lane);
      float2 weights = make_float2(weight(x, 0), weight(x, 0));
      if constexpr (Floats == 2 && kParts == 1 && Shape.windowed)
        weights = __ldg(reinterpret_cast<const float2*>(window_ + x - kTableFirst));
      points[slot].re *= weights.x;
      if constexpr (Floats == 2) points[slot].im *= weights.y;
    }
  }

 private:
  static constexpr int kBytes = sample_bytes(Shape.format);
  static constexpr int kStride = sample_stride(Shape);
  static constexpr int kTableFirst = kParts == 2 ? Shape.offset : kFirst / 2 * 2;  // The first weight's sample.
  // Whether the two floats of a point are neighbours in memory.
  static constexpr bool kHasPairs = Shape.mixed == 1 && !Shape.emphasized && Shape.format != SampleFormat::s24 &&
                                    (kParts == 2 ? !Shape.planar : kStride == kBytes);

  // Float `x` of the row. `read_back(n)` gives the one that lies n floats before it.
  template <class Read>
  SPECTRAL_INLINE float emphasized(int x, const Read& read_back) const {
    if constexpr (Shape.emphasized) {
      return fmaf(-args_.pre_emphasis, read_back(x >= kFirst + kParts ? int{kParts} : 0), read_back(0));
    } else {
      return read_back(0);
    }
  }

  SPECTRAL_INLINE float extended(int x) const {
    Int64 sample = x / kParts;
    if (!inside_) {
      const Int64 index = extended_index(Shape, origin_ + sample, args_.length);
      if (index < 0) return 0;
      sample = index - origin_;
    }
    return read(row_ + sample * kStride, x % kParts);
  }

  SPECTRAL_INLINE float read(const Byte* sample, int part) const {
    const Int64 next = channel_stride(Shape, args_);
    float sum = read_sample<Shape.format>(sample + part * next, kParts);
#pragma unroll 2
    for (int channel = 1; channel < Shape.mixed; ++channel) {
      sum += read_sample<Shape.format>(sample + (channel * kParts + part) * next, kParts);
    }
    return sum;
  }

  static SPECTRAL_INLINE Complex<float> read_pair(const Byte* address) {
    if constexpr (kHasPairs) {
      using Format = Sample<Shape.format>;
      struct alignas(2 * kBytes) Pair {
        typename Format::Word words[2];
      };
      const Pair pair = *reinterpret_cast<const Pair*>(address);
      return {Format::decode(pair.words[0], kParts), Format::decode(pair.words[1], kParts)};
    }
    return {0, 0};
  }

  // The rows of a block are interleaved channels of the same samples. Its threads read them side by side, into the
  // scratch of each team. Returns this team's row, or null if each team has to read its own.
  template <class Team>
  SPECTRAL_INLINE const float* stage_together(const Team& team) const {
    constexpr int kTeams = Team::kPerBlock;
    if constexpr (Shape.channels > 1 && !Shape.planar && !Shape.emphasized && kTeams > 1 && kStride >= 16) {
      const int first_row = blockIdx.x * kTeams;
      if (first_row + kTeams > launch_.rows || launch_.frames_per_partial_sum > 1 || args_.signal_frames != 0)
        return nullptr;
      const auto is_inside = [&](int row) { return FrameLoad(args_, launch_, row).inside_; };
      if (!is_inside(first_row) || !is_inside(first_row + kTeams - 1)) return nullptr;
      // Whole warps' scratches start in the same bank.
      const auto row_of = [&](int other) {
        return reinterpret_cast<float*>(team.scratch_of(other) + (Team::kPerWarp == 1 ? other * (16 / kTeams) : 0));
      };
      const unsigned thread = threadIdx.x / 32 * Team::kWarpLanes + threadIdx.x % 32;
      const int lane = thread / kTeams;
      const Byte* const from = FrameLoad(args_, launch_, first_row + thread % kTeams).row_ + lane * kStride;
      float* const to = row_of(thread % kTeams) + lane * kParts;
#pragma unroll 32
      for (int sample = Shape.offset; sample < Shape.offset + Shape.size; sample += Team::kSize) {
        if (Shape.size % Team::kSize != 0 && sample + lane >= Shape.offset + Shape.size) break;
        SPECTRAL_UNROLL
        for (int part = 0; part < kParts; ++part)
          to[sample * kParts + part] = read(from + Int64{sample} * kStride, part);
      }
      __syncthreads();
      return static_cast<const float*>(__builtin_assume_aligned(row_of(team.row - first_row), 8));
    }
    return nullptr;
  }

  // Whether this lane's float `part` of a slot lies under the window.
  template <int Floats, class Slots, class Team>
  static SPECTRAL_INLINE bool covers(const Team& team, int slot, int part) {
    const int first = Slots::first(slot);
    return part < Floats && team.lane_in((kFirst - part + Floats - 1) / Floats - first,
                                         lesser((kLast - part + Floats - 1) / Floats - first, Slots::lanes(slot)));
  }

  template <int Floats, class Slots, bool Pairs, class Team, class Read>
  SPECTRAL_INLINE void fill_each(const Team& team, Complex<float> (&points)[Slots::kCount], const Byte* own,
                                 const Read& read_at) const {
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) {
      const int x = Floats * Slots::first(slot);
      const bool has_re = covers<Floats, Slots>(team, slot, 0);
      const bool has_im = covers<Floats, Slots>(team, slot, 1);
      points[slot] = {0, 0};
      if constexpr (Pairs) {
        if (has_re && has_im) {
          points[slot] = read_pair(own + Int64{x / kParts} * kStride);
          continue;
        }
        if (kFirst % 2 == 0 && kLast % 2 == 0) continue;
      }
      if (has_re) points[slot].re = read_at(x);
      if (has_im) points[slot].im = read_at(x + 1);
    }
  }

  template <int Floats, class Slots, class Team>
  SPECTRAL_INLINE void remove_mean(const Team& team, Complex<float> (&points)[Slots::kCount]) const {
    Complex<float> sum{0, 0};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) sum = {sum.re + points[slot].re, sum.im + points[slot].im};
    const auto mean_of = [&](double part) { return static_cast<float>(team.sum(part) / Shape.size); };
    const Complex<float> excess = excess_mean();
    const float re = mean_of(kParts == 2 ? sum.re : double{sum.re} + sum.im) - excess.re;
    const float im = kParts == 2 ? mean_of(sum.im) - excess.im : re;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) {
      if (covers<Floats, Slots>(team, slot, 0)) points[slot].re -= re;
      if (covers<Floats, Slots>(team, slot, 1)) points[slot].im -= im;
    }
  }

  const Args& args_;
  const Launch& launch_;
  const float* window_;
  const Byte* row_;  // Where the padded row's first sample would lie,
  Int64 origin_;     // and its number in the signal.
  bool inside_;      // Whether the window lies wholly in the signal.
};

}  // namespace spectral
