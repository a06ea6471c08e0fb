// A Wiener filter that tracks the noise in each bin, on the CPU and the GPU alike.
//
// The noise is the running mean of the powers that do not stand out of it. It is held near the lowest smoothed power of
// the last few seconds, so that speech cannot drag it up and a rise of the noise cannot leave it behind. The gain
// follows from a decision-directed SNR, which one more step frees of its lag. It looks at no later frame.
#pragma once

#include "core/portable.h"

namespace spectral {

constexpr int kNoiseWindows = 4;  // The minimum is kept in so many pieces, of which the oldest is dropped in turn.

// Each is the weight of a new frame in a running mean.
struct TrackRates {
  float smoothing = 1;
  float noise = 1;
  float decision = 1;
  float trust = 1;  // What each frame adds to the trust in a new estimate.
};

// What a bin knows of its past. It starts as zeros.
struct BinPast {
  enum : int { kFrames, kSmoothed, kNoise, kClean, kLowest, kFloats = kLowest + kNoiseWindows };
  float at[kFloats];
};

// Returns the gain. Silence and what is not finite leave the past as it is. It has no branch, so that it vectorises.
SPECTRAL_INLINE float track_bin(BinPast& past, float power, const TrackRates& rates, bool turns_window,
                                float least_gain) {
  constexpr float kStandsOut = 3.3F;
  constexpr float kMostOverMinimum = 6;
  constexpr float kBias = 1.17F;  // A mean without the highest powers is too low.
  BinPast next = past;
  const float frames = next.at[BinPast::kFrames] = lesser(past.at[BinPast::kFrames] + 1, 1e6F);
  const bool is_starting = (frames - 1) * rates.smoothing < 1;
  const float smoothed = next.at[BinPast::kSmoothed] +=
      greater(rates.smoothing, 1 / frames) * (power - past.at[BinPast::kSmoothed]);
  float minimum = smoothed;
  SPECTRAL_UNROLL
  for (int age = 0; age < kNoiseWindows; ++age) {
    const float younger = age == 0 ? smoothed : past.at[BinPast::kLowest + greater(age - 1, 0)];
    const float kept = turns_window ? younger : past.at[BinPast::kLowest + age];
    next.at[BinPast::kLowest + age] = is_starting ? smoothed : age == 0 ? lesser(kept, smoothed) : kept;
    minimum = lesser(minimum, next.at[BinPast::kLowest + age]);
  }
  const float last = is_starting ? smoothed : past.at[BinPast::kNoise];
  const float mean = last + (power < kStandsOut * last ? rates.noise : 0) * (power - last);
  next.at[BinPast::kNoise] = clamp(mean, minimum, kMostOverMinimum * minimum);

  const float trust = lesser(frames * rates.trust, 1.0F);
  const float noise = next.at[BinPast::kNoise] * (kBias * trust * trust) + 1e-36F;
  const float guess =
      past.at[BinPast::kClean] + rates.decision * (greater(power - noise, 0.0F) - past.at[BinPast::kClean]);
  const float first_gain = guess / (guess + noise);
  // The floor keeps it from fading into denormal numbers, which are slow.
  const float clean = next.at[BinPast::kClean] = greater(first_gain * first_gain, 1e-8F) * power;

  const bool counts = (power > 1e-30F) & (power < 1e36F);
  SPECTRAL_UNROLL
  for (int field = 0; field < BinPast::kFloats; ++field) past.at[field] = counts ? next.at[field] : past.at[field];
  const float gain = greater(clean / (clean + noise), least_gain);
  return counts ? gain : 1;
}

// Filters `frames` frames of `columns` complex bins. An item is a column, and the pasts are [field][column].
struct TrackArgs {
  const float* input = nullptr;
  float* output = nullptr;
  const float* earlier = nullptr;  // Null at the start.
  float* later = nullptr;
  Int64 columns = 0;
  int frames = 0;
  int window_frames = 1;
  int first_in_window = 0;  // The first frame's number there.
  TrackRates rates;
  float least_gain = 0;

  constexpr Int64 items() const { return columns; }

  SPECTRAL_INLINE void run(Int64 column) const {
    BinPast past;
    SPECTRAL_UNROLL
    for (int field = 0; field < BinPast::kFloats; ++field)
      past.at[field] = earlier != nullptr ? earlier[field * columns + column] : 0;
    int in_window = first_in_window;
#ifdef __CUDACC_RTC__
#pragma unroll 8
#endif
    for (Int64 at = 2 * column; at < 2 * columns * frames; at += 2 * columns) {
      const float re = load_as<float>(reinterpret_cast<const Byte*>(input + at));
      const float im = load_as<float>(reinterpret_cast<const Byte*>(input + at + 1));
      const float gain = track_bin(past, re * re + im * im, rates, in_window == 0, least_gain);
      output[at] = re * gain;
      output[at + 1] = im * gain;
      in_window = in_window + 1 == window_frames ? 0 : in_window + 1;
    }
    SPECTRAL_UNROLL
    for (int field = 0; field < BinPast::kFloats; ++field) later[field * columns + column] = past.at[field];
  }
};

}  // namespace spectral
