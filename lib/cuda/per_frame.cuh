// Runs a stage with the values of each row's own frame.
#pragma once

#include "cuda/team.cuh"

namespace spectral {

// `ThreadsPerRow` is that of the stage as a kernel of its own, if it has no teams there.
template <class Stage, int ThreadsPerRow>
struct PerFrame {
  static constexpr bool kWritesOutput = Stage::kWritesOutput;

  PerFrameValues frames;

  SPECTRAL_INLINE Stage at(const Launch& launch, int row) const {
    Stage stage = reinterpret_cast<const Stage*>(frames.values)[(launch.first_row + row) / frames.rows_per_frame];
    if constexpr (requires { stage.values.table; }) stage.values.table = frames.table;
    return stage;
  }

  template <class Team, class Row>
  SPECTRAL_INLINE auto apply(const Team& team, const Row& fragment, const Launch& launch) const {
    return at(launch, team.row).apply(team, fragment, launch);
  }

  template <class Team, class Row>
  SPECTRAL_INLINE void write(const Team& team, const Row& fragment, const Launch& launch) const {
    at(launch, team.row).write(team, fragment, launch);
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    at(launch, lesser(Team<Threads>(launch.rows).row, launch.rows - 1)).template run_alone<Threads>(rows, launch);
  }

  template <TeamShape Threads>
  SPECTRAL_INLINE void survey(const Byte* rows, const Launch& launch) const {
    at(launch, lesser(Team<Threads>(launch.rows).row, launch.rows - 1)).template survey<Threads>(rows, launch);
  }

  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / greater(ThreadsPerRow, 1);
    at(launch, lesser(row, launch.rows - 1)).run_alone(rows, launch);
  }
};

}  // namespace spectral
