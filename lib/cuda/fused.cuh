// The fused kernel: load, transform, steps and store, with each row in one team's registers throughout.
#pragma once

#include "cuda/held.cuh"

namespace spectral {

template <class Team, class Row>
SPECTRAL_INLINE void finish_row(const Team& team, const Launch& launch, const Row& held) {
  store_row(team, held, launch);
}

// A step either gives another held row or, if it kWritesOutput, is the last.
template <class Team, class Row, class Step, class... Later>
SPECTRAL_INLINE void finish_row(const Team& team, const Launch& launch, const Row& held, const Step& step,
                                const Later&... later) {
  if constexpr (Step::kWritesOutput) {
    step.write(team, held, launch);
  } else {
    finish_row(team, launch, step.apply(team, held, launch), later...);
  }
}

// A Load gives samples to the transform, or else is one that can hold() bins for the steps.
template <class Load, class Transform, class... Steps>
SPECTRAL_INLINE void fused(const typename Load::Args& source, const Launch& launch, const Steps&... steps) {
  const typename Transform::Threads team(launch.rows);
  if (team.is_idle(launch.rows)) return;
  if constexpr (requires { Load::kHoldsBins; }) {
    finish_row(team, launch, Load::hold(team, source, launch), steps...);
  } else {
    finish_row(team, launch, Transform::run(team, Load(source, launch, team.row), launch), steps...);
  }
}

}  // namespace spectral
