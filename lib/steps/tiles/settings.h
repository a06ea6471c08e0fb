#pragma once

#include <spectral/layout.h>

#include <string>
#include <vector>

namespace spectral {

// A component's value is `bits` bits of a word, from bit `shift` up. All ones is full scale.
struct Component {
  int width = 1;
  int height = 1;
  int pixel_stride = 1;  // In bytes.
  int bits = 8;
  int shift = 0;
  int plane = 0;   // Components of one plane share their lines,
  int offset = 0;  // in which the first pixel's word lies so many bytes in.

  bool operator==(const Component&) const = default;
};

struct Picture {
  PixelWord word = PixelWord::u8;
  bool rgb = false;                   // Whether the components start with red, green and blue, rather than with luma.
  std::vector<Component> components;  // At most four.

  bool operator==(const Picture&) const = default;
};

// Overlapped, windowed and zero-padded tiles of a picture.
struct Tiles {
  Picture picture;
  int tile_width = 32;
  int tile_height = 0;
  double overlap = 0;
  int step_x = 0;
  int step_y = 0;
  int fft_width = 0;
  int fft_height = 0;
  Window window{WindowKind::rectangular};
  Edges edges = Edges::drop;
  std::vector<int> components;  // Their numbers in the picture. Empty takes luma.
  bool remove_mean = false;
  std::string component_names = "luma";  // In place of `components`: "all", or letters such as "u,v".

  bool operator==(const Tiles&) const = default;
};

}  // namespace spectral
