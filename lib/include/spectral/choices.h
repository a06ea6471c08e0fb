// The enumerations of recipes and layouts. Kernels include this file, so it includes nothing.
#pragma once

namespace spectral {

// Little-endian. `s24` has three bytes a sample; `s24_32` has the low three of four.
enum class SampleFormat { u8, s8, s16, s24, s24_32, s32, f32, f64 };
// `optimal_hamming` is 0.53836 - 0.46164 cos. `custom` is a Window's `values`. `povey` is a symmetric
// Hann window to the power of 0.85.
enum class WindowKind {
  hann,
  rectangular,
  hamming,
  blackman,
  blackman_harris,
  flattop,
  kaiser,
  tukey,
  sine,
  optimal_hamming,
  custom,
  povey
};
enum class WindowAlign { start, center };
enum class PadMode { zero, reflect };
enum class Tail { drop, pad };
enum class Edges { drop, zero, reflect };
// What holds a pixel's value in memory. Little-endian unless it says otherwise; `f32` has full scale 1.
enum class PixelWord { u8, u16, u16_big_endian, u32, f32 };
// `samples` are a signal or a picture again, as an OverlapAdd gives them.
enum class Content { frames, bins, peaks, samples };
// What bins or peaks are of. `levels` are those of a MaxPool, and `bands` those of any filter bank but the mel one.
// A `shift` is the peak of the correlation of two whole pictures.
enum class Domain { spectrum, mel, correlation, levels, bands, cepstrum, cross_spectrum, pitch, shift };

// The values that a peak has only where they are asked for.
enum class PeakExtra { clarity, snr, ratio, valid };
// `log10` and `ln` are of power, and only bands have them. A real correlation counts as a magnitude, and
// a cepstrum as power.
enum class Output { complex, magnitude, power, db, phase, log10, ln };
enum class Scaling { none, ortho, amplitude, density };
enum class Interpolation { parabolic, none, gaussian, dft };
enum class FilterMode { band, wiener, gate, fir, deconvolve, mask };
enum class MelScale { slaney, htk, kaldi };
enum class MelNorm { slaney, none };
enum class AverageMode { mean, max, exponential, min, median };
enum class Reference { previous, pair, first, channel };
// Rows have had `partial` whitening where `phase` came with a band or with regularization.
enum class Weighting { none, phase, partial };

}  // namespace spectral
