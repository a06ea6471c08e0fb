// What a partitioned convolution does between its transforms. The GPU has a thread for each item.
#pragma once

#include "core/portable.h"

namespace spectral {

// Blocks of samples, wherever they lie. Without data they are silent.
struct BlocksView {
  const float* data = nullptr;
  Int64 block_pitch = 0;
  Int64 channel_pitch = 0;
};

// Copies blocks to a line for each channel. An item is a sample.
struct DepositArgs {
  BlocksView from;
  float* lines = nullptr;
  Int64 line_pitch = 0;
  int block_size = 1;
  int channels = 1;
  int samples = 0;

  constexpr Int64 items() const { return Int64{channels} * samples; }

  SPECTRAL_INLINE void run(Int64 item) const {
    const Int64 channel = item / samples;
    const auto at = static_cast<int>(item - channel * samples);
    lines[channel * line_pitch + at] =
        from.data == nullptr
            ? 0
            : from.data[at / block_size * from.block_pitch + channel * from.channel_pitch + at % block_size];
  }
};

// One way from an input to an output.
struct Path {
  int input;
  int response;
};

// For each of `frames` frames and each output: the sum, over its paths and the partitions, of a partition's spectrum
// times that of the frame which lies so many before. An item is a bin.
struct ProductArgs {
  const Complex<float>* spectra = nullptr;     // A ring of [slots][inputs][bins].
  const Complex<float>* partitions = nullptr;  // [responses][count][bins]
  const Path* paths = nullptr;                 // [outputs][paths_each]
  Complex<float>* sums = nullptr;              // [frames][outputs][bins]
  Int64 first_frame = 0;
  int frames = 0;
  int slots = 1;
  int count = 1;
  int inputs = 1;
  int outputs = 1;
  int paths_each = 1;
  int bins = 1;

  constexpr Int64 items() const { return Int64{frames} * outputs * bins; }

  // Calls `visit(spectrum, partition)` for each term of a row of the sums, in a fixed order.
  template <class Visit>
  SPECTRAL_INLINE void each_term(Int64 row, const Visit& visit) const {
    const Int64 frame = first_frame + row / outputs;
    const auto terms = static_cast<int>(lesser<Int64>(count, frame + 1));
    const auto newest = static_cast<int>(frame % slots);
    for (int index = 0; index < paths_each; ++index) {
      const Path path = paths[row % outputs * paths_each + index];
#ifdef __CUDACC_RTC__
#pragma unroll 4
#endif
      for (int age = 0; age < terms; ++age) {
        visit(spectra + (Int64{wrap(newest - age, slots)} * inputs + path.input) * bins,
              partitions + (Int64{path.response} * count + age) * bins);
      }
    }
  }

  SPECTRAL_INLINE void run(Int64 item) const {
    const Int64 bin = item % bins;
    Complex<float> sum{0, 0};
    each_term(item / bins, [&](const Complex<float>* spectrum, const Complex<float>* partition) {
      const Complex<float> x = spectrum[bin];
      const Complex<float> h = partition[bin];
      sum = {fmaf(x.re, h.re, fmaf(-x.im, h.im, sum.re)), fmaf(x.re, h.im, fmaf(x.im, h.re, sum.im))};
    });
    sums[item] = sum;
  }
};

// A gain that goes evenly from one value to another.
struct Ramp {
  float from = 0;
  float to = 0;
  int length = 1;
  int done = 0;  // Samples so far, up to the length.

  SPECTRAL_INLINE float after(int samples) const {
    if (done + samples >= length) return to;
    return fmaf(to - from, static_cast<float>(done + samples) / static_cast<float>(length), from);
  }
};

constexpr int kMaxLevels = 6;

// The inverse transforms of one size of partition, whose second halves are its share of the result.
struct LevelView {
  const float* rows = nullptr;  // A ring of [slots][outputs][2 size].
  int size = 1;
  int slots = 1;
};

// Adds up the levels and the input, into interleaved samples. An item is one of those.
struct MixArgs {
  LevelView levels[kMaxLevels];
  const float* lines = nullptr;  // Of the input, from the first sample on.
  float* output = nullptr;
  Int64 line_pitch = 0;
  Int64 first = 0;
  int level_count = 0;
  int samples = 0;
  int inputs = 1;
  int outputs = 1;
  int adds = 0;  // Whether the output holds another response's result.
  Ramp wet;
  Ramp dry;

  constexpr Int64 items() const { return Int64{samples} * outputs; }

  // A level's frame serves from the last block of its own input on. Null before the first.
  SPECTRAL_INLINE const float* share_of(int level, int at, int channel) const {
    const LevelView& own = levels[level];
    const Int64 place = first + at + levels[0].size - own.size;
    if (place < 0) return nullptr;
    return own.rows + ((place / own.size % own.slots * outputs + channel) * 2 + 1) * own.size + place % own.size;
  }

  SPECTRAL_INLINE const float* input_of(int at, int channel) const {
    return lines + channel % inputs * line_pitch + at;
  }

  SPECTRAL_INLINE void run(Int64 item) const {
    const auto at = static_cast<int>(item / outputs);
    const auto channel = static_cast<int>(item % outputs);
    float sum = 0;
    for (int level = 0; level < level_count; ++level) {
      if (const float* const share = share_of(level, at, channel)) sum += *share;
    }
    output[item] = fmaf(sum, wet.after(at), fmaf(*input_of(at, channel), dry.after(at), adds != 0 ? output[item] : 0));
  }
};

}  // namespace spectral
