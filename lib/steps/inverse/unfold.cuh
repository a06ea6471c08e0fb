// Unfolds bins on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/inverse/unfold.h"

namespace spectral {

template <const UnfoldShape& Shape>
struct UnfoldStep {
  static constexpr bool kWritesOutput = false;
  static constexpr TransformShape kTransform = Shape.bins.transform;
  static constexpr int kWidth = kTransform.width;
  static constexpr int kHeight = kTransform.height;

  UnfoldValues values;

  // Each bin of a real row gives an even slot at k and an odd one at -k.
  template <class Bins>
  struct Map {
    static constexpr int kEach = kTransform.iq ? 1 : 2;
    static constexpr int kSlots = kEach * Bins::kSlots;
    static constexpr int kLength = kWidth * kHeight;
    static constexpr bool kInOrder = Bins::kInOrder;
    static constexpr int kLineValues = kHeight > 1 ? kWidth : 0;
    Bins bins;

    SPECTRAL_INLINE int column(int slot) const {
      return dft_column(Shape, bins.position(slot / kEach) - bins.line(slot / kEach) * Shape.bins.width);
    }
    SPECTRAL_INLINE bool has(int slot) const {
      return bins.has(slot / kEach) && (slot % kEach == 0 || !is_own_mirror(kTransform, column(slot)));
    }
    SPECTRAL_INLINE int line(int slot) const {
      const int y = bins.line(slot / kEach);
      return kHeight == 1 ? 0 : unfolded_index(Shape, slot % kEach == 0 ? y : kHeight - y, kHeight);
    }
    SPECTRAL_INLINE int position(int slot) const {
      const int x = slot % kEach == 0 ? column(slot) : kWidth - column(slot);
      return line(slot) * kWidth + (Shape.centered ? unfolded_index(Shape, x, kWidth) : x);
    }
  };

  template <class Team, class Bins>
  SPECTRAL_INLINE auto apply(const Team& /*team*/, const Fragment<Complex<float>, Bins>& bins,
                             const Launch& /*launch*/) const {
    Fragment<decltype(bin_of < kTransform.iq ? Output::complex : Output::power > ()), Map<Bins>> fragment{{bins.map}};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Bins::kSlots; ++slot) {
      const float gain = Shape.as_transformed ? 1 : unfold_gain(Shape, values, bins.map.position(slot));
      const float re = bins.values[slot].re * gain;
      const float im = bins.values[slot].im;
      if constexpr (kTransform.iq) {
        fragment.values[slot] = {re, -im * gain};
      } else {
        fragment.values[2 * slot] = fmaf(-im, gain, re);
        fragment.values[2 * slot + 1] = fmaf(im, gain, re);
      }
    }
    return fragment;
  }

  // On spectra in global memory, a value of the result a thread.
  SPECTRAL_INLINE void run_alone(const Byte* spectra, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned row = thread / (kWidth * kHeight);
    if (row >= launch.rows) return;
    int x = wrap(static_cast<int>(thread % kWidth) - unfolded_index(Shape, 0, kWidth), kWidth);
    int y = wrap(static_cast<int>(thread / kWidth % kHeight) - unfolded_index(Shape, 0, kHeight), kHeight);
    const bool is_mirrored = !kTransform.iq && 2 * x > kWidth;
    if (is_mirrored) x = kWidth - x, y = wrap(-y, kHeight);
    if (!Shape.as_transformed) x = row_position(Shape.bins, x);
    Complex<float> bin{0, 0};
    if (x >= 0 && x < Shape.bins.width)
      bin = symmetric_bin(Shape, reinterpret_cast<const float*>(spectra) + Int64{2} * row * row_bins(Shape.bins), x, y);
    const float gain = unfold_gain(Shape, values, y * Shape.bins.width + x);
    if constexpr (kTransform.iq) {
      reinterpret_cast<float2*>(launch.output)[thread] = make_float2(bin.re * gain, -bin.im * gain);
    } else {
      reinterpret_cast<float*>(launch.output)[thread] = (is_mirrored ? bin.re + bin.im : bin.re - bin.im) * gain;
    }
  }
};

}  // namespace spectral
