// The arguments that every kernel gets, and how its threads are grouped.
#pragma once

#include "core/portable.h"

namespace spectral {

// A team is the group of threads that works on one row. Teams of up to 32 threads share a warp. A larger team is a
// whole block.
struct TeamShape {
  int size = 32;           // In threads.
  int warps = 4;           // In a block.
  int pitch = 0;           // Each team has so many complex values of shared memory.
  int parts = 0;           // If not 0, so many blocks share each row, and each has only a part of it.
  int runs_backwards = 0;  // Blocks start with the last row, so that the next kernel finds the first in the cache.
};

constexpr int teams_per_warp(const TeamShape& shape) { return shape.size <= 32 ? 32 / shape.size : 1; }
constexpr int teams_per_block(const TeamShape& shape) {
  return shape.size <= 32 ? teams_per_warp(shape) * shape.warps : 1;
}
// The complex values of shared memory for each warp, rounded up so that each warp's start on 16 bytes.
constexpr int warp_pitch(const TeamShape& shape) { return round_up(teams_per_warp(shape) * shape.pitch, 2); }
constexpr int shared_bytes(const TeamShape& shape) {
  return 8 * warp_pitch(shape) * (shape.size <= 32 ? shape.warps : 1);
}

// How many blocks the registers of a multiprocessor hold, whose four schedulers have 512 for each lane.
constexpr int resident_blocks(const TeamShape& shape, int registers) { return 4 * (512 / registers) / shape.warps; }

// A job may take several launches, each for a run of its rows.
struct Launch {
  const float* window = nullptr;
  const int* channels = nullptr;
  const Complex<float>* twiddles = nullptr;
  Complex<float>* summaries = nullptr;  // What a survey has found of each row, from this launch's first on.
  Byte* notes = nullptr;                // What else it keeps of those rows.
  const Byte* input = nullptr;          // The rows of a stage whose kernel has the source's arguments instead.
  Byte* output = nullptr;               // Starts with the result of this launch's first row.
  int first_row = 0;                    // That row's number in the job.
  int rows = 0;                         // The rows that this launch writes.

  // A fused average reads `source_rows` rows. Each row that it writes is the sum of one channel over several frames.
  int frames_per_partial_sum = 1;
  int rows_per_frame = 1;
  int source_rows = 0;
};

// The argument of a stage whose values differ from frame to frame.
struct PerFrameValues {
  const float* table;
  const Byte* values;  // An array, from the job's first frame on.
  int rows_per_frame;
};

}  // namespace spectral
