#pragma once

#include <memory>

#include "spectral/require.h"

namespace spectral {

// The state of a public object. One that was moved from has none.
template <class State>
State& unmoved(const std::unique_ptr<State>& state) {
  require(state != nullptr, "this object was moved from: assign to it before using it");
  return *state;
}

}  // namespace spectral
