// What the host tells every kernel.
#pragma once

#include "core/portable.h"

namespace spectral {

// A team is the threads that work on one row: up to a warp's, or else a whole block's.
struct TeamShape {
  int size = 32;
  int warps = 4;  // In a block.
  int pitch = 0;  // Complex values of shared memory for each team.
};

constexpr int teams_per_warp(const TeamShape& shape) { return shape.size <= 32 ? 32 / shape.size : 1; }
constexpr int teams_per_block(const TeamShape& shape) {
  return shape.size <= 32 ? teams_per_warp(shape) * shape.warps : 1;
}
// Each warp's shared memory starts on 16 bytes.
constexpr int warp_pitch(const TeamShape& shape) { return round_up(teams_per_warp(shape) * shape.pitch, 2); }
constexpr int shared_bytes(const TeamShape& shape) {
  return 8 * warp_pitch(shape) * (shape.size <= 32 ? shape.warps : 1);
}

struct Launch {
  const float* window = nullptr;
  const int* channels = nullptr;
  const Complex<float>* twiddles = nullptr;
  Complex<float>* means = nullptr;  // Of this launch's rows.
  Byte* output = nullptr;           // Likewise.
  int first_row = 0;                // In the job.
  int rows = 0;
  // In a fused average, the rows above are parts: each of so many frames, of so many rows, of so many in all.
  int group = 1;
  int channels_in_frame = 1;
  int source_rows = 0;
};

}  // namespace spectral
