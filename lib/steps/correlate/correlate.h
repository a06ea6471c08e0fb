// The correlation step. Its cross spectra are the source of a program, which transforms them back.
#pragma once

#include "core/definition.h"
#include "steps/correlate/cross.h"

namespace spectral {

constexpr Neighbours neighbours_for(Reference reference) {
  return {.before = reference == Reference::channel ? 0 : 1,
          .stride = reference == Reference::pair ? 2 : 1,
          .holds_first = reference == Reference::first};
}

// The setting `regularization`, without its member.
Setting regularization_setting();

namespace cpu {
std::unique_ptr<Loader> make_loader(const CrossShape& shape);
}

}  // namespace spectral
