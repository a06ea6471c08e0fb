// Shifts, cuts, scales and converts bins on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/bins.h"

namespace spectral {

template <const BinShape& Shape>
struct BinStep {
  static constexpr bool kWritesOutput = false;
  static constexpr int kLength = row_bins(Shape);

  using Value = decltype(bin_of<Shape.output>());

  BinValues values;

  SPECTRAL_INLINE Value convert(Complex<float> bin, int position) const {
    if constexpr (Shape.scaled) {
      const float gain =
          Shape.one_sided && is_self_conjugate(Shape, position) ? values.self_conjugate_gain : values.gain;
      bin = {bin.re * gain, bin.im * gain};
    }
    if constexpr (Shape.output == Output::complex) {
      return bin;
    } else {
      return in_unit(Shape.output, bin.re, bin.im, values.min_db);
    }
  }

  template <class Whole>
  struct Map {
    static constexpr int kSlots = Whole::kSlots;
    static constexpr int kLength = BinStep::kLength;
    static constexpr bool kInOrder = Whole::kInOrder;
    Whole whole;

    SPECTRAL_INLINE int position(int slot) const { return row_position(Shape, whole.position(slot)); }
    SPECTRAL_INLINE int line(int slot) const { return whole.line(slot); }
    SPECTRAL_INLINE bool has(int slot) const {
      return whole.has(slot) && (kLength == Whole::kLength || static_cast<unsigned>(position(slot)) < kLength);
    }
  };

  template <class Team, class Whole>
  SPECTRAL_INLINE auto apply(const Team& /*team*/, const Fragment<Complex<float>, Whole>& spectrum,
                             const Launch& /*launch*/) const {
    Fragment<Value, Map<Whole>> fragment{{spectrum.map}};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Whole::kSlots; ++slot)
      fragment.values[slot] = convert(spectrum.values[slot], fragment.map.position(slot));
    return fragment;
  }

  // On spectra in global memory, a bin a thread.
  SPECTRAL_INLINE void run_alone(const Byte* spectra, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned row = thread / kLength;
    const int position = thread % kLength;
    if (row >= launch.rows) return;
    const auto* spectrum =
        reinterpret_cast<const Complex<float>*>(spectra) + Int64{row} * spectrum_bins(Shape.transform);
    const auto value = convert(spectrum[transform_index(Shape, position)], position);
    reinterpret_cast<Value*>(launch.output)[thread] = value;
  }
};

}  // namespace spectral
