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

// The same for steps of which none writes.
template <class Team, class Row>
SPECTRAL_INLINE auto apply_steps(const Team& /*team*/, const Launch& /*launch*/, const Row& held) {
  return held;
}

template <class Team, class Row, class Step, class... Later>
SPECTRAL_INLINE auto apply_steps(const Team& team, const Launch& launch, const Row& held, const Step& step,
                                 const Later&... later) {
  return apply_steps(team, launch, step.apply(team, held, launch), later...);
}

// A Load gives samples to the transform, or else is one that can hold() bins for the steps.
template <class Load, class Transform, class Team>
SPECTRAL_INLINE auto start_row(const Team& team, const typename Load::Args& source, const Launch& launch, int row) {
  if constexpr (requires { Load::kHoldsBins; }) {
    return Load::hold(team, source, launch, row);
  } else {
    return Transform::run(team, Load(source, launch, row), launch);
  }
}

template <class Load, class Transform, class... Steps>
SPECTRAL_INLINE void fused(const typename Load::Args& source, const Launch& launch, const Steps&... steps) {
  const typename Transform::Threads team(launch.rows);
  if (team.is_idle(launch.rows)) return;
  finish_row(team, launch, start_row<Load, Transform>(team, source, launch, team.row), steps...);
}

}  // namespace spectral
