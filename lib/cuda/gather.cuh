// Writes a source's rows out in full: for cuFFT, or for whoever wants the frames themselves.
//
// A Load's padded row is kHeight lines of kWidth floats. Its window covers floats [kFirst, kLast) of the first kLines.
#pragma once

#include "cuda/store.cuh"
#include "cuda/survey.cuh"

namespace spectral {

template <class Load, TeamShape Shape>
SPECTRAL_INLINE void find_means(const typename Load::Args& source, const Launch& launch) {
  const Team<Shape> team(launch.rows);
  if (team.is_idle(launch.rows)) return;
  const Load load(source, launch, team.row);
  constexpr unsigned kCovered = (Load::kLast - Load::kFirst) / Load::kParts;
  constexpr int kCount = kCovered * Load::kLines;
  const auto sample = [&](unsigned at) {
    const int x = Load::kFirst + at % kCovered * Load::kParts;
    return Complex<float>{load.raw(x, at / kCovered), Load::kParts == 2 ? load.raw(x + 1, at / kCovered) : 0};
  };
  summarize<kCount>(team, launch, sample, [&](double2 sums) {
    return mean_to_remove(load, {static_cast<float>(sums.x / kCount),
                                 static_cast<float>((Load::kParts == 2 ? sums.y : sums.x) / kCount)});
  });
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
  const Complex<float> mean = Load::kRemovesMean ? launch.summaries[row] : Complex<float>{0, 0};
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
