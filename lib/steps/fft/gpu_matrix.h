// Chooses how a GPU transforms a tile or a folded row as a matrix.
#pragma once

#include <optional>
#include <vector>

#include "core/program.h"

namespace spectral {

// A kernel, and about the time that it takes for a row.
struct CostedCode {
  TransformCode code;
  double cost = 0;
};

// In one team, for real input.
std::optional<CostedCode> matrix_code(const TransformShape& shape, const TransformRoom& room);

// See Transform::split.
std::vector<TransformCode> split_code(const TransformShape& shape, int shared_bytes);

}  // namespace spectral
