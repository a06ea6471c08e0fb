// The parts of cudaspectral._native, which only the package's own Python code uses.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <spectral/stream.h>

namespace spectral::python {

namespace nb = nanobind;

// The settings of a source or a step, or a placement.
struct Configured {
  std::variant<Source, Step, Placement> value;
};

void bind_steps(nb::module_& module);
void bind_recipes(nb::module_& module);

}  // namespace spectral::python
