// The fused kernel: load, transform, steps and store, with each row in one team's registers throughout.
#pragma once

#include "cuda/store.cuh"

namespace spectral {

template <class Load>
constexpr bool is_mostly_padding() {
  if constexpr (requires { Load::kLast; }) return 2 * (Load::kLast - Load::kFirst) <= Load::kWidth;
  return false;
}

template <class Load, class Team, class Row>
SPECTRAL_INLINE void finish_row(const Team& team, const Launch& launch, const Row& fragment) {
  store_row<is_mostly_padding<Load>()>(team, fragment, launch);
}

// A step either gives another fragment or, if it kWritesOutput, is the last.
template <class Load, class Team, class Row, class Step, class... Later>
SPECTRAL_INLINE void finish_row(const Team& team, const Launch& launch, const Row& fragment, const Step& step,
                                const Later&... later) {
  if constexpr (Step::kWritesOutput) {
    step.write(team, fragment, launch);
  } else {
    finish_row<Load>(team, launch, step.apply(team, fragment, launch), later...);
  }
}

// The same for steps of which none writes.
template <class Team, class Row>
SPECTRAL_INLINE auto apply_steps(const Team& /*team*/, const Launch& /*launch*/, const Row& fragment) {
  return fragment;
}

template <class Team, class Row, class Step, class... Later>
SPECTRAL_INLINE auto apply_steps(const Team& team, const Launch& launch, const Row& fragment, const Step& step,
                                 const Later&... later) {
  return apply_steps(team, launch, step.apply(team, fragment, launch), later...);
}

// A Load gives samples to the transform, or else has load_bins(), which gives bins to the steps.
template <class Load, class Transform, class Team>
SPECTRAL_INLINE auto start_row(const Team& team, const typename Load::Args& source, const Launch& launch, int row) {
  if constexpr (requires { Load::kLoadsBins; }) {
    return Load::load_bins(team, source, launch, row);
  } else {
    return Transform::run(team, Load(source, launch, row), launch);
  }
}

template <class Load, class Transform, class... Steps>
SPECTRAL_INLINE void fused(const typename Load::Args& source, const Launch& launch, const Steps&... steps) {
  const typename Transform::Threads team(launch.rows);
  if (team.is_idle(launch.rows)) return;
  finish_row<Load>(team, launch, start_row<Load, Transform>(team, source, launch, team.row), steps...);
}

}  // namespace spectral
