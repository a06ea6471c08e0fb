#pragma once

#include <spectral/layout.h>

#include <vector>

#include "core/description.h"

namespace spectral {

// `window` with its parameter checked and filled in: the default where it is -1, and 0 where the kind has none.
Window resolve(Window window);

// Throws unless a custom window has `size` values.
void check_window_size(const Window& window, int size);

// The settings `window` and `window-param`, without their members.
Setting window_kind_setting();
Setting window_parameter_setting();

// The window, times `gain`. `window` is resolved.
std::vector<float> window_table(const Window& window, int size, double gain = 1);

// The highest sum of the squares of `window`, repeated each `step`.
double highest_weight(const std::vector<float>& window, int step);

// The weight of a sample that lies `distance` from a point to interpolate: a sinc under a Kaiser window, which is 0
// from `reach` on.
double windowed_sinc(double distance, double reach, double beta);

struct WindowSums {
  double values = 1;
  double squares = 1;
};

// Over both axes of a row.
WindowSums window_sums(const Layout& layout);

}  // namespace spectral
