#pragma once

#include <spectral/plan.h>

#include <vector>

#include "core/program.h"

namespace spectral {

// One program for each part of the output that a source loads in its own way, in the order of the output.
std::vector<Program> lower(const Recipe& recipe);

// The rows that `input` asks of a program, and how to read them.
struct Binding {
  SourceArgs args;
  Int64 rows = 0;
};

// Less its first `skipped` frames.
Binding bind_input(const ProgramSource& source, const Layout& layout, const Input& input, Int64 skipped = 0);

}  // namespace spectral
