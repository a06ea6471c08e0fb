// The grid passes of a Wiener filter on tiles that finds its noise, or that transforms across pictures too.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

constexpr int kMostDepth = 5;

// One grid's spectra in pictures that follow each other.
struct TileStack {
  static constexpr const char* kHeader = "steps/filter/tile_stack.h";

  int width = 1;  // In bins.
  int height = 1;
  float unit_power = 1;  // Of a bin, for noise of variance 1.
  const float* variances = nullptr;
  int components = 1;
  int rows = 0;
  int depth = 1;
  int own = 0;  // The picture that is filtered.
  const Complex<float>* pictures[kMostDepth] = {};
  Byte* are_alike = nullptr;  // For each row and picture, whether that has the scene of the own.

  constexpr int lines() const { return rows; }

  SPECTRAL_INLINE float noise_of(int row) const { return greater(variances[row % components], 1e-14F) * unit_power; }
  SPECTRAL_INLINE Int64 start_of(int row) const { return Int64{row} * width * height; }
};

// A point is a picture of a row. Motion leaves the magnitudes of a tile nearly as they are, and a cut does not.
struct LikenessPass : TileStack {
  static constexpr const char* kName = "LikenessPass";

  constexpr int columns() const { return depth; }

  // The axes are left out, as a tile's mean leaks along them. A large tile is sampled.
  SPECTRAL_INLINE void run(int picture, int row) const {
    const float noise = noise_of(row);
    float difference = 0;
    float allowed = 0;
    for (int y = 1; y < height && picture != own; y += divide_up(height, 64)) {
      for (int x = 1; x < width; x += divide_up(width, 33)) {
        const Int64 at = start_of(row) + Int64{y} * width + x;
        const float a = unit_to_power(Output::complex, pictures[own][at]);
        const float b = unit_to_power(Output::complex, pictures[picture][at]);
        difference += a + b - 2 * sqrtf(a) * sqrtf(b);
        // Two noises differ by 0.43 of their power.
        allowed += 0.4F * noise + 0.15F * (a + b);
      }
    }
    are_alike[Int64{row} * kMostDepth + picture] = difference <= allowed ? 1 : 0;
  }
};

// A point is a bin of a row. Its DFT across pictures takes those around the own that are all alike.
struct ShrinkPass : TileStack {
  static constexpr const char* kName = "ShrinkPass";

  Complex<float>* output = nullptr;
  Complex<float> roots[kMostDepth][kMostDepth];  // Of unity, for each length.

  constexpr int columns() const { return width * height; }

  // A threshold with a soft knee, of a bin's power over the noise's.
  static SPECTRAL_INLINE float gain_of(float ratio) {
    constexpr float kKnee = 5;
    ratio = lesser(ratio, 1e8F);
    return 1 - kKnee * kKnee * kKnee * quick_reciprocal(ratio * ratio * ratio + kKnee * kKnee * kKnee);
  }

  struct Run {
    int first;
    int length;
  };

  SPECTRAL_INLINE Run run_of(int row) const {
    Run run{own, 1};
    while (run.first > 0 && are_alike[Int64{row} * kMostDepth + run.first - 1] != 0) --run.first, ++run.length;
    while (run.first + run.length < depth && are_alike[Int64{row} * kMostDepth + run.first + run.length] != 0)
      ++run.length;
    return run;
  }

  template <int Length>
  SPECTRAL_INLINE Complex<float> shrunk(int first, Int64 at, float inverse_noise) const {
    const auto times = [](Complex<float> a, Complex<float> b) {
      return Complex<float>{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    };
    // The transform starts at the own picture, so that the inverse there is a sum.
    Complex<float> bins[Length];
    SPECTRAL_UNROLL
    for (int time = 0; time < Length; ++time) bins[time] = pictures[first + wrap(own - first + time, Length)][at];
    Complex<float> sum{0, 0};
    SPECTRAL_UNROLL
    for (int frequency = 0; frequency < Length; ++frequency) {
      Complex<float> value = bins[0];
      SPECTRAL_UNROLL
      for (int time = 1; time < Length; ++time) {
        const Complex<float> term = times(bins[time], roots[Length - 1][frequency * time % Length]);
        value = {value.re + term.re, value.im + term.im};
      }
      const float gain = gain_of((value.re * value.re + value.im * value.im) * inverse_noise / Length) / Length;
      sum = {sum.re + gain * value.re, sum.im + gain * value.im};
    }
    return sum;
  }

  // Bins [first, end) of a row.
  template <int Length = kMostDepth>
  SPECTRAL_INLINE void run_bins(int row, Run run, int first, int end) const {
    if constexpr (Length > 1) {
      if (run.length < Length) return run_bins<Length - 1>(row, run, first, end);
    }
    const float inverse_noise = quick_reciprocal(noise_of(row));
    for (Int64 at = start_of(row) + first; at < start_of(row) + end; ++at)
      output[at] = shrunk<Length>(run.first, at, inverse_noise);
  }

  SPECTRAL_INLINE void run(int bin, int row) const { run_bins(row, run_of(row), bin, bin + 1); }
};

}  // namespace spectral
