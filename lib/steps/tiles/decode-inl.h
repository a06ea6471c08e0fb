// Runs of pixels as floats, on the CPU.
#if defined(SPECTRAL_TILES_DECODE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_TILES_DECODE_INL
#undef SPECTRAL_TILES_DECODE_INL
#else
#define SPECTRAL_TILES_DECODE_INL
#endif

#include <algorithm>
#include <span>

#include "cpu/simd-inl.h"
#include "steps/tiles/pixels.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

// Writes the code values of `count` pixels, from the one at `from` on.
template <PixelWord Word, bool Masked>
void decode(const Tap& tap, const Byte* __restrict from, Int64 count, float* __restrict to) {
  const auto with_stride = [&, shift = tap.shift, mask = tap.mask ](Int64 stride) __attribute__((always_inline)) {
    for (Int64 at = 0; at < count; ++at) to[at] = read_pixel<Word, Masked>(from + at * stride, shift, mask);
  };
  // The common strides are constants, so that their loops vectorise.
  constexpr Int64 kBytes = word_bytes(Word);
  if (tap.pixel_stride == kBytes) return with_stride(kBytes);
  if (tap.pixel_stride == 2 * kBytes) return with_stride(2 * kBytes);
  if (tap.pixel_stride == 4 * kBytes) return with_stride(4 * kBytes);
  with_stride(tap.pixel_stride);
}

using Decoder = decltype(&decode<PixelWord::u8, false>);

inline Decoder decoder_for(PixelWord word, bool masked) {
  switch (word) {
    case PixelWord::u8: return masked ? decode<PixelWord::u8, true> : decode<PixelWord::u8, false>;
    case PixelWord::u16: return decode<PixelWord::u16, true>;
    case PixelWord::u16_big_endian: return decode<PixelWord::u16_big_endian, true>;
    case PixelWord::u32: return decode<PixelWord::u32, true>;
    default: return decode<PixelWord::f32, false>;
  }
}

// The weighted sum of `taps`, each from its `address` on. `codes` has room for `count` floats.
template <class Address>
SPECTRAL_INLINE void decode_mix(Decoder decoder, std::span<const Tap> taps, const Address& address, Int64 count,
                                float* __restrict codes, float* __restrict to) {
  std::fill_n(to, count, 0.0F);
  for (const Tap& tap : taps) {
    const float gain = tap.gain;
    decoder(tap, address(tap), count, codes);
    for (Int64 at = 0; at < count; ++at) to[at] += codes[at] * gain;
  }
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
