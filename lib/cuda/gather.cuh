// Writes a source's rows out in full: for cuFFT, or for whoever wants the frames themselves.
//
// A Load's padded row is kHeight lines of kWidth floats. Its window covers floats [kFirst, kLast) of the first kLines.
#pragma once

#include "cuda/fragment.cuh"

namespace spectral {

template <class Load, TeamShape Shape>
SPECTRAL_INLINE void find_means(const typename Load::Args& source, const Launch& launch) {
  const Team<Shape> team(launch.rows);
  if (team.is_idle(launch.rows)) return;
  const Load load(source, launch, team.row);
  constexpr int kCovered = Load::kLast - Load::kFirst;
  // Teams are of even size, so a lane meets only I or only Q.
  double total = 0;
#pragma unroll 4
  for (int at = team.lane; at < kCovered * Load::kLines; at += Shape.size)
    total += load.raw(Load::kFirst + at % kCovered, at / kCovered);
  const bool is_q = Load::kParts == 2 && team.lane % 2 == 1;
  constexpr double kCount = 1.0 * kCovered * Load::kLines / Load::kParts;
  const auto re = static_cast<float>(team.sum(is_q ? 0 : total) / kCount);
  const auto im = Load::kParts == 2 ? static_cast<float>(team.sum(is_q ? total : 0) / kCount) : re;
  if (team.lane == 0 && team.has_row) launch.means[team.row] = {re, im};
}

// Each thread writes `Vectors` vectors of one row, 32 apart.
template <class Load, int Vectors>
SPECTRAL_INLINE void gather(const typename Load::Args& source, const Launch& launch) {
  using Vector = decltype(widest_vector<Load::kWidth>());
  constexpr int kFloats = sizeof(Vector) / 4;
  constexpr unsigned kPerLine = Load::kWidth / kFloats;
  constexpr unsigned kPerRow = kPerLine * Load::kHeight;
  constexpr unsigned kThreadsPerRow = Vectors == 1 ? kPerRow : divide_up(kPerRow, 32U * Vectors) * 32;
  // Backwards, so that the rows which cuFFT reads first are still in the cache.
  const unsigned thread = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
  const unsigned row = thread / kThreadsPerRow;
  const unsigned place = thread % kThreadsPerRow;
  if (row >= launch.rows) return;
  const Load load(source, launch, row);
  const Complex<float> mean = Load::kRemovesMean ? launch.means[row] : Complex<float>{0, 0};
  const unsigned first = place / 32 * 32 * Vectors + place % 32;
  alignas(Vector) float values[Vectors][kFloats];
  SPECTRAL_UNROLL
  for (int index = 0; index < Vectors; ++index) {
    const unsigned at = lesser(first + 32 * index, kPerRow - 1);
    const int y = at / kPerLine;
    SPECTRAL_UNROLL
    for (int part = 0; part < kFloats; ++part) {
      const int x = at % kPerLine * kFloats + part;
      const bool covered = x >= Load::kFirst && x < Load::kLast && y < Load::kLines;
      values[index][part] = covered ? (load.raw(x, y) - (part % 2 == 0 ? mean.re : mean.im)) * load.weight(x, y) : 0;
    }
  }
  Vector* const out = reinterpret_cast<Vector*>(launch.output) + Int64{row} * kPerRow + first;
  SPECTRAL_UNROLL
  for (int index = 0; index < Vectors; ++index) {
    if (first + 32 * index < kPerRow) out[32 * index] = *reinterpret_cast<const Vector*>(values[index]);
  }
}

}  // namespace spectral
