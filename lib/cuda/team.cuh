// The threads that share a row. All teams of a warp call each collective together, so its mask is a constant.
#pragma once

#include "cuda/launch.h"

namespace spectral {

// Whether `lane`, of `Lanes`, is in [first, end). Folds away where those are constants that take in all lanes or none.
template <int Lanes>
SPECTRAL_INLINE bool is_lane_in(int lane, int first, int end) {
  return first < Lanes && end > 0 && first < end && (first <= 0 || lane >= first) && (end >= Lanes || lane < end);
}

template <TeamShape Shape>
struct Team {
  static constexpr int kSize = Shape.size;
  static constexpr int kPitch = Shape.pitch;
  static constexpr int kParts = Shape.parts;
  static constexpr int kPerWarp = teams_per_warp(Shape);
  static constexpr int kPerBlock = teams_per_block(Shape);
  static constexpr bool kInWarp = kSize <= 32;
  static constexpr int kWarpLanes = kInWarp ? kPerWarp * kSize : 32;  // Those that do not leave at once.
  static constexpr int kSyncedLanes = kPerWarp * kSize;               // Of all the teams that sync together.
  static constexpr unsigned kMask = ~0U >> (32 - kWarpLanes);

  int lane;
  int index;     // In the warp.
  int part;      // Of the row, if teams share that.
  int warp_row;  // The row of the warp's first team.
  int row;       // Teams past the launch's last row repeat it,
  bool has_row;  // and write nothing.
  Complex<float>* warp_scratch;
  Complex<float>* scratch;

  SPECTRAL_INLINE explicit Team(int rows) {
    extern __shared__ float4 shared_memory[];
    const unsigned warp = kInWarp ? threadIdx.x / 32 : 0;
    const unsigned place = kInWarp ? threadIdx.x % 32 : threadIdx.x;
    const unsigned block = Shape.runs_backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    lane = place % kSize;
    __builtin_assume(lane >= 0 && lane < kSize);
    index = kInWarp ? place / kSize : 0;
    part = block % greater(kParts, 1);
    warp_row = block / greater(kParts, 1) * kPerBlock + warp * kPerWarp;
    has_row = kPerWarp == 1 || warp_row + index < rows;
    row = has_row ? warp_row + index : rows - 1;
    warp_scratch = reinterpret_cast<Complex<float>*>(shared_memory) + warp * warp_pitch(Shape);
    scratch = warp_scratch + index * Shape.pitch;
  }

  // Of the block's team `other`.
  SPECTRAL_INLINE Complex<float>* scratch_of(int other) const {
    return warp_scratch + (other / kPerWarp - static_cast<int>(threadIdx.x / 32)) * warp_pitch(Shape) +
           other % kPerWarp * Shape.pitch;
  }

  // Such a thread must leave before any collective.
  SPECTRAL_INLINE bool is_idle(int rows) const { return warp_row >= rows || index >= kPerWarp; }

  SPECTRAL_INLINE bool lane_in(int first, int end) const { return is_lane_in<kSize>(lane, first, end); }

  static SPECTRAL_INLINE void sync() {
    if constexpr (kInWarp) {
      __syncwarp(kMask);
    } else {
      __syncthreads();
    }
  }

  // Over all the teams that sync together.
  static SPECTRAL_INLINE bool any(bool condition) {
    if constexpr (kInWarp) {
      return __any_sync(kMask, condition);
    } else {
      return __syncthreads_or(condition);
    }
  }

  // The same, for a condition that all lanes of a team agree on.
  static SPECTRAL_INLINE bool any_team(bool condition) { return kPerWarp == 1 ? condition : any(condition); }

  template <class T>
  SPECTRAL_INLINE T from_lane(T value, int source) const {
    return __shfl_sync(kMask, value, index * kSize + source);
  }

  // Every lane gets the same result.
  template <class T, class Join>
  SPECTRAL_INLINE T reduce(T value, const Join& join) const {
    constexpr int kWidth = kInWarp ? kSize : 32;
    if constexpr ((kWidth & (kWidth - 1)) == 0) {
      SPECTRAL_UNROLL
      for (int distance = 1; distance < kWidth; distance *= 2)
        value = join(value, __shfl_xor_sync(kMask, value, distance));
    } else {
      SPECTRAL_UNROLL
      for (int distance = 1; distance < kWidth; distance *= 2) {
        const T other = from_lane(value, lesser(lane + distance, kWidth - 1));
        if (lane + distance < kWidth) value = join(value, other);
      }
      value = from_lane(value, 0);
    }
    if constexpr (!kInWarp) {
      const T* const warps = from_each_warp(value);
      value = warps[0];
      for (int warp = 1; warp < kSize / 32; ++warp) value = join(value, warps[warp]);
    }
    return value;
  }

  template <class T>
  SPECTRAL_INLINE T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  // Over the lanes before this one.
  SPECTRAL_INLINE float sum_before(float value) const {
    const int place = kInWarp ? lane : lane % 32;
    SPECTRAL_UNROLL
    for (int distance = 1; distance < lesser(int{kSize}, 32); distance *= 2) {
      const float other = from_lane(value, greater(place - distance, 0));
      if (place >= distance) value += other;
    }
    const float previous = from_lane(value, greater(place - 1, 0));
    float sum = place > 0 ? previous : 0;
    if constexpr (!kInWarp) {
      const float* const warps = from_each_warp(from_lane(value, 31));
      for (int warp = 0; warp < lane / 32; ++warp) sum += warps[warp];
    }
    return sum;
  }

  SPECTRAL_INLINE unsigned max(unsigned value) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (kPerWarp <= 4) return reduce_warps(value, [](unsigned own) { return __reduce_max_sync(kMask, own); });
#endif
    return reduce(value, [](unsigned a, unsigned b) { return greater(a, b); });
  }

  SPECTRAL_INLINE int count(int value) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (kPerWarp <= 4) return reduce_warps(value, [](unsigned own) { return __reduce_add_sync(kMask, own); });
#endif
    return sum(value);
  }

 private:
  template <class T>
  SPECTRAL_INLINE const T* from_each_warp(T value) const {
    __shared__ T warps[kSize / 32];
    __syncthreads();
    if (lane % 32 == 0) warps[lane / 32] = value;
    __syncthreads();
    return warps;
  }

  // By an instruction that reduces a whole warp, and to which zero is nothing.
  template <class Instruction>
  SPECTRAL_INLINE unsigned reduce_warps(unsigned value, const Instruction& instruction) const {
    unsigned result = 0;
    SPECTRAL_UNROLL
    for (int team = 0; team < kPerWarp; ++team) {
      const unsigned whole = instruction(kPerWarp == 1 || index == team ? value : 0);
      if (team == 0 || index == team) result = whole;
    }
    if constexpr (!kInWarp) {
      const unsigned* const warps = from_each_warp(result);
      result = instruction(lane % 32 < kSize / 32 ? warps[lane % 32] : 0);
    }
    return result;
  }
};

}  // namespace spectral
