#pragma once

#include <spectral/recipe.h>

#include <vector>

#include "core/definition.h"

namespace spectral {

// A recipe as a stream runs it: resolved, and checked.
struct StreamedRecipe {
  // `earlier_files` are those of the recipe before, or empty.
  StreamedRecipe(const Recipe& given, std::vector<TableFile> earlier_files);

  // Of the results of a whole input of `length` samples, pictures or frames of rows.
  Cadence cadence(Int64 length) const;

  Recipe recipe;
  std::vector<Layout> layouts;   // What each step takes, and what the last one gives.
  std::vector<TableFile> files;  // The source's, and then each step's.
};

}  // namespace spectral
