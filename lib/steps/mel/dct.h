#pragma once

#include "core/portable.h"

namespace spectral {

// That of value `index` of `count` in coefficient `order` of the orthonormal DCT-II.
inline float dct_weight(int order, int index, int count) {
  return static_cast<float>(std::sqrt((order == 0 ? 1.0 : 2.0) / count) *
                            std::cos(kPi * order * (index + 0.5) / count));
}

}  // namespace spectral
