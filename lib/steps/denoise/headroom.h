// How far the tiles that measure noise are from black and white, where it is clipped.
#pragma once

#include "steps/filter/white_level.h"

namespace spectral {

// A point is one of the tiles that vote.
struct HeadroomPass {
  static constexpr const char* kHeader = "steps/denoise/headroom.h";
  static constexpr const char* kName = "HeadroomPass";

  float* headroom = nullptr;
  int voters = 1;
  int tile_columns = 1;
  int tile_rows = 1;
  int step = 1;
  int left = 0;  // The centre of the first tile.
  int top = 0;
  Raster picture{};
  float gain = 1;
  WhiteLevel white{};

  constexpr int columns() const { return voters; }
  static constexpr int lines() { return 1; }

  SPECTRAL_INLINE void run(int voter, int /*y*/) const {
    const auto tile = static_cast<int>(Int64{voter} * tile_columns * tile_rows / voters);
    const auto inside = [](int place, int length) { return lesser(greater(place, 0), length - 1); };
    const float full = white.value();
    float sum = 0;
    float farthest = 0;
    SPECTRAL_UNROLL
    for (int at = 0; at < 36; ++at) {
      const int x = inside(left + tile % tile_columns * step + at % 6 * 2 - 5, picture.width);
      const int y = inside(top + tile / tile_columns * step + at / 6 * 2 - 5, picture.height);
      const float from_gray = gain * picture.line(y)[x] - full / 2;
      sum += from_gray;
      farthest = greater(farthest, fabsf(from_gray));
    }
    // Values that go past a limit are not clipped there.
    headroom[voter] = farthest > 0.5001F * full ? full : full / 2 - fabsf(sum / 36);
  }
};

}  // namespace spectral
