#pragma once

#include <spectral/layout.h>

namespace spectral {

// Rows that lie in memory already, as an earlier recipe gave them. Counted rows are read as their average.
struct Rows {
  Layout layout;

  bool operator==(const Rows&) const = default;
};

}  // namespace spectral
