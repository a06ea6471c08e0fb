// A transform of a matrix: down its columns, and then along its lines. The matrix is a tile, or a row folded into one.
//
// Two real columns, half the width apart, go as one complex column. Only the lines up to the middle are then
// transformed, and they give the others by symmetry.
#pragma once

#include "core/transform_shape.h"
#include "steps/fft/line_plan.h"

namespace spectral {

// What one team does of the columns, or of the lines.
struct LineSet {
  LinePlan line;
  int together = 1;
  int pitch = 1;  // Complex values of shared memory for each.
};

// A row that is shorter than its matrix is multiplied by a chirp, as the start of a convolution.
struct MatrixPlan {
  TransformShape transform;
  LineSet columns;
  LineSet lines;
  int middle_pitch = 1;  // Complex values from line to line, between the two halves.
  // Columns that are too long for a team to take several are folded in turn. `columns` then takes their first
  // passes, and a kernel of its own these.
  LineSet later_columns{};
};

struct Matrix {
  int height = 1;
  int width = 1;
  int is_folded = 0;
  int is_real = 0;

  constexpr int columns() const { return is_real ? divide_up(width, 2) : width; }
  constexpr int lines() const { return is_real ? height / 2 + 1 : height; }
  constexpr int turned() const { return is_folded ? lines() : 0; }
};

constexpr Matrix matrix_of(const TransformShape& shape, int height, int width) {
  return {height, width, shape.height == 1, !shape.iq && height * width == shape.width * shape.height};
}

constexpr Matrix matrix_of(const MatrixPlan& plan) {
  return matrix_of(plan.transform, plan.columns.line.points * plan.later_columns.line.points, plan.lines.line.points);
}

}  // namespace spectral
