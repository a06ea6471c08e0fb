// Grid passes between a picture's code values and rasters with full scale 1.
#pragma once

#include "steps/overlap_add/sums.h"
#include "steps/rasters/raster.h"

namespace spectral {

template <PixelWord Word>
struct WordConstant {
  static constexpr PixelWord kWord = Word;
};

// Calls `work` with `word` as a WordConstant.
template <class Work>
SPECTRAL_INLINE void with_word(PixelWord word, const Work& work) {
  switch (word) {
    case PixelWord::u8: return work(WordConstant<PixelWord::u8>{});
    case PixelWord::u16: return work(WordConstant<PixelWord::u16>{});
    case PixelWord::u16_big_endian: return work(WordConstant<PixelWord::u16_big_endian>{});
    case PixelWord::u32: return work(WordConstant<PixelWord::u32>{});
    case PixelWord::f32: return work(WordConstant<PixelWord::f32>{});
  }
}

// A weighted sum of components.
struct DecodePass : RasterPass {
  static constexpr const char* kHeader = "steps/rasters/coding.h";
  static constexpr const char* kName = "DecodePass";

  PixelWord word = PixelWord::u8;
  int count = 1;
  Tap taps[3];

  SPECTRAL_INLINE void run(int x, int y) const {
    with_word(word, [&]<class Word>(Word) { to.line(y)[x] = mix_at<Word::kWord>(taps, count, x, y); });
  }
};

// One component, from a weighted sum of rasters. The rest of its words stays as it is.
struct EncodePass {
  static constexpr const char* kHeader = "steps/rasters/coding.h";
  static constexpr const char* kName = "EncodePass";

  PixelWord word = PixelWord::u8;
  int count = 1;
  Raster from[3];
  float weights[3] = {1, 0, 0};
  SummedComponent component;
  Byte* data = nullptr;  // The word of the top left pixel.
  Int64 stride = 0;

  constexpr int columns() const { return from[0].width; }
  constexpr int lines() const { return from[0].height; }

  SPECTRAL_INLINE void run(int x, int y) const {
    float value = 0;
    for (int index = 0; index < count; ++index) value += weights[index] * from[index].line(y)[x];
    with_word(word, [&]<class Word>(Word) {
      write_pixel<Word::kWord>(data + y * stride + Int64{x} * component.pixel_stride, component, value, false);
    });
  }
};

}  // namespace spectral
