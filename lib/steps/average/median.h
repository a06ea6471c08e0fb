// The passes of a median, on the CPU and the GPU alike. A *column* is one float of a frame.
//
// A period's frames are stored as powers, and give the exact median. Whenever the store is full they move into a
// histogram for each column, whose buckets are a sixteenth of an octave or 0.19 dB wide, and cover all floats.
#pragma once

#include "core/order_statistic.h"
#include "steps/average/fold.h"

namespace spectral {

constexpr int kStoredFrames = 1024;
constexpr int kBucketsPerOctave = 16;
constexpr int kBuckets = 256 * kBucketsPerOctave;

// Stores bins as powers, with NaN for what is not finite. An item is a bin.
struct StoreArgs {
  const float* input = nullptr;
  float* powers = nullptr;
  Int64 bins = 0;
  Output unit = Output::power;

  constexpr Int64 items() const { return bins; }

  SPECTRAL_INLINE void run(Int64 at) const {
    const float power = unit == Output::complex ? unit_to_power(unit, Complex<float>{input[2 * at], input[2 * at + 1]})
                                                : unit_to_power(unit, input[at]);
    powers[at] = fabsf(power + power * 0);
  }
};

// The state of a period. An item is a column.
struct Columns {
  const float* powers = nullptr;  // [frames][count]
  unsigned* histogram = nullptr;  // [kBuckets][count]
  Int64 count = 0;
  int frames = 0;
  int has_histogram = 0;

  constexpr Int64 items() const { return count; }

  template <class Visit>
  SPECTRAL_INLINE void each_power(Int64 column, const Visit& visit) const {
    for (Int64 frame = 0; frame < frames; ++frame) visit(powers[frame * count + column]);
  }
};

// Moves the stored frames into the histogram. Bucket 0 has zeros and denormal numbers.
struct SpillArgs : Columns {
  SPECTRAL_INLINE void run(Int64 column) const {
    for (Int64 bucket = 0; has_histogram == 0 && bucket < kBuckets; ++bucket) histogram[bucket * count + column] = 0;
    each_power(column, [&](float power) {
      if (!(power >= 0)) return;
      const unsigned bits = bits_of_float(power);
      const int step = static_cast<int>(kBucketsPerOctave * quick_log2(float_of_bits((bits & 0x7fffff) | 0x3f800000)));
      const Int64 octave = bits >> 23;
      ++histogram[(octave == 0 ? 0 : octave * kBucketsPerOctave + step) * count + column];
    });
  }
};

// Gives the median of the histogram if there is one, and otherwise of the stored frames.
struct MedianArgs : Columns {
  float* output = nullptr;
  Output unit = Output::power;
  double min_db = 0;

  SPECTRAL_INLINE void run(Int64 column) const {
    Int64 finite = 0;
    for (Int64 bucket = 0; has_histogram != 0 && bucket < kBuckets; ++bucket)
      finite += histogram[bucket * count + column];
    each_power(column, [&](float power) { finite += power >= 0 ? 1 : 0; });
    if (finite == 0) return static_cast<void>(output[column] = not_a_number());
    const double upper = at_rank(column, finite / 2);
    const double lower = finite % 2 == 1 ? upper : at_rank(column, finite / 2 - 1);
    output[column] = static_cast<float>(power_to_unit(unit, min_db, (lower + upper) / 2));
  }

  SPECTRAL_INLINE double at_rank(Int64 column, Int64 rank) const {
    if (has_histogram == 0)
      return order_statistic(static_cast<int>(rank), [&](const auto& visit) { each_power(column, visit); });
    int bucket = 0;
    while ((rank -= histogram[bucket * count + column]) >= 0) ++bucket;
    return bucket == 0 ? 0 : exp2((bucket + 0.5) / kBucketsPerOctave - 127);
  }
};

}  // namespace spectral
