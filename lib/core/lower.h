// Lowering turns a recipe into programs: it checks the settings, fills in defaults and computes the tables.
#pragma once

#include <vector>

#include "core/definition.h"

namespace spectral {

// `recipe` with its names and files resolved, and what it gives. Throws SettingsError if it cannot work in one plan.
struct CheckedRecipe {
  explicit CheckedRecipe(const Recipe& given);

  Recipe recipe;
  std::vector<Layout> layouts;  // Of the source, and then of each step.
};

struct LoweredRecipe {
  // One for each size of component in a picture, in the order of the output. All other recipes have one.
  std::vector<Program> programs;
  decltype(Lowering::wrap) wrap;
};

LoweredRecipe lower(const CheckedRecipe& checked);

}  // namespace spectral
