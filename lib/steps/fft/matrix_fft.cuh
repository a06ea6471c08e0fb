// The transform of a real matrix that one team holds: a tile that is too large for a warp, or a row of odd length.
#pragma once

#include "steps/fft/matrix_columns.cuh"
#include "steps/fft/matrix_lines.cuh"

namespace spectral {

template <TeamShape Threading, MatrixPlan Plan>
struct MatrixFft {
  using Threads = Team<Threading>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    using Columns = MatrixColumns<Threading, Plan>;
    const Point* const middle = stage_row(team, Columns::run(team, load, launch));
    return MatrixLines<Threading, Plan>::run_on(team, middle, launch.twiddles + Columns::kTableLength);
  }
};

}  // namespace spectral
