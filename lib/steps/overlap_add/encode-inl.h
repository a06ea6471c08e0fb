// Runs of floats as pixels, on the CPU.
#if defined(SPECTRAL_OVERLAP_ADD_ENCODE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_OVERLAP_ADD_ENCODE_INL
#undef SPECTRAL_OVERLAP_ADD_ENCODE_INL
#else
#define SPECTRAL_OVERLAP_ADD_ENCODE_INL
#endif

#include <algorithm>

#include "cpu/simd-inl.h"
#include "steps/overlap_add/sums.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

// As write_pixel(), for `count` pixels from `first` on. It reads whole vectors of `values`.
template <PixelWord Word>
void write_pixels(Byte* __restrict first, SummedComponent component, const float* __restrict values, Int64 count,
                  bool adds) {
  if constexpr (Word == PixelWord::f32) {
    for (Int64 at = 0; at < count; ++at)
      write_pixel<Word>(first + at * component.pixel_stride, component, values[at], adds);
  } else {
    const hn::RebindToSigned<Tag> ints;
    const auto mask = hn::Set(ints, (1 << component.bits) - 1);
    const Real most = hn::ConvertTo(Tag{}, mask);
    const auto with_stride = [&](Int64 stride) HWY_ATTR __attribute__((always_inline)) {
      constexpr Int64 kRun = 256;
      int words[kRun] = {};
      for (Int64 left = 0; left < count; left += kRun) {
        const Int64 run = std::min(kRun, count - left);
        Byte* const pixels = first + left * stride;
        for (Int64 at = 0; at < run; ++at) words[at] = static_cast<int>(pixel_word<Word>(pixels + at * stride));
        for (Int64 at = 0; at < run; at += kLanes) {
          const auto word = hn::LoadU(ints, words + at);
          const Real old = hn::ConvertTo(Tag{}, hn::ShiftRightSame(word, component.shift) & mask);
          const Real value = load(values + left + at);
          const Real code = hn::IfThenElse(value == value, mul_add(value, most, adds ? old : splat(0)), old);
          const auto field = hn::NearestInt(hn::Min(hn::Max(code, splat(0)), most));
          hn::StoreU(
              hn::AndNot(hn::ShiftLeftSame(mask, component.shift), word) | hn::ShiftLeftSame(field, component.shift),
              ints, words + at);
        }
        for (Int64 at = 0; at < run; ++at) write_word<Word>(pixels + at * stride, static_cast<unsigned>(words[at]));
      }
    };
    // The common stride is a constant, so that its loops vectorise.
    component.pixel_stride == word_bytes(Word) ? with_stride(word_bytes(Word)) : with_stride(component.pixel_stride);
  }
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
