// Small jobs that between them take every kind of kernel: each transform, each load and step both fused and in a
// chain of kernels, teams of part of a warp, a warp and a block, and each merge.
#pragma once

#include <spectral/recipe.h>

#include <ostream>
#include <string>
#include <vector>

namespace spectral::test {

struct KernelKind {
  std::string name;
  // Each after the first takes the rows of the one before. Rows that end in an Ifft are then overlap-added.
  std::vector<Recipe> recipes;

  bool is_loop() const;
};

std::vector<KernelKind> kernel_kinds();
void PrintTo(const KernelKind& kind, std::ostream* stream);  // NOLINT(readability-identifier-naming)

// A Stream on gray pictures, with passes that no Plan has.
struct RoutineKind {
  std::string name;
  Recipe recipe;
};

std::vector<RoutineKind> routine_kinds();

void PrintTo(const RoutineKind& kind, std::ostream* stream);

}  // namespace spectral::test
