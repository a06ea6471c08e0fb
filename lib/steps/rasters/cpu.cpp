// The passes on rasters, a line at a time on the CPU.
#include <algorithm>

#include "cpu/executable.h"
#include "steps/rasters/lattice_lines.h"
#include "steps/rasters/rasters.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/rasters/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/overlap_add/encode-inl.h"
#include "steps/tiles/decode-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

// Pixels that go through each loop at a time.
constexpr int kRun = 512;

template <int Taps>
SPECTRAL_INLINE float sum_taps(const float* corner, std::ptrdiff_t pitch, const float* along_x, const float* along_y) {
  constexpr hn::CappedTag<float, Taps> kTag;
  auto sums = hn::Zero(kTag);
  for (std::size_t x = 0; x < Taps; x += hn::MaxLanes(kTag)) {
    auto column = hn::LoadU(kTag, corner + x) * hn::Set(kTag, along_y[0]);
    SPECTRAL_UNROLL
    for (int y = 1; y < Taps; ++y)
      column = hn::MulAdd(hn::LoadU(kTag, corner + y * pitch + x), hn::Set(kTag, along_y[y]), column);
    column = column * hn::LoadU(kTag, along_x + x);
    sums = x == 0 ? column : sums + column;
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sums));
}

template <int Taps>
void warp_lines(const WarpPass<Taps> pass, int first, int end) {
  LatticeLines field(pass.field, pass.to.width);
  for (int y = first; y < end; ++y) {
    const LatticeLines::Line vectors = field.line(y);
    for (int left = 0; left < pass.to.width; left += kRun) {
      const int count = std::min(kRun, pass.to.width - left);
      int across[kRun];
      int down[kRun];
      int corners[kRun];  // -1 near an edge.
      for (int at = 0; at < count; ++at) {
        across[at] = pass.place_of(left + at, pass.gain.re * vectors[left + at].re, pass.from.width);
        down[at] = pass.place_of(y, pass.gain.im * vectors[left + at].im, pass.from.height);
        const int column = pass.first_tap(across[at]);
        const int line = pass.first_tap(down[at]);
        corners[at] = pass.is_inside(column, line) ? line * pass.from.pitch + column : -1;
      }
      float* const to = pass.to.line(y) + left;
      for (int at = 0; at < count; ++at) {
        to[at] = HWY_LIKELY(corners[at] >= 0) ? sum_taps<Taps>(pass.from.data + corners[at], pass.from.pitch,
                                                               pass.weights[pass.phase_of(across[at])].of,
                                                               pass.weights[pass.phase_of(down[at])].of)
                                              : pass.sample(across[at], down[at]);
      }
    }
  }
}

}  // namespace

void decode_lines(const DecodePass& pass, int first, int end) {
  const Decoder decoder = decoder_for(pass.word, true);
  float codes[kRun];
  for (int y = first; y < end; ++y) {
    for (Int64 left = 0; left < pass.to.width; left += kRun) {
      const auto address = [&](const Tap& tap) { return tap.data + y * tap.stride + left * tap.pixel_stride; };
      decode_mix(decoder, std::span(pass.taps, pass.count), address, lesser<Int64>(kRun, pass.to.width - left), codes,
                 pass.to.line(y) + left);
    }
  }
}

void encode_lines(const EncodePass& pass, int first, int end) {
  const SummedComponent component = pass.component;
  for (int y = first; y < end; ++y) {
    for (Int64 left = 0; left < pass.columns(); left += kRun) {
      const Int64 count = lesser<Int64>(kRun, pass.columns() - left);
      float values[kRun] = {};
      for (int index = 0; index < pass.count; ++index) {
        const float* const from = pass.from[index].line(y) + left;
        for (Int64 at = 0; at < count; ++at) values[at] += pass.weights[index] * from[at];
      }
      Byte* const line = pass.data + y * pass.stride + left * component.pixel_stride;
      with_word(pass.word,
                [&]<class Word>(Word) HWY_ATTR { write_pixels<Word::kWord>(line, component, values, count, false); });
    }
  }
}

void warp_lines_4(const WarpPass<4>& pass, int first, int end) { warp_lines(pass, first, end); }
void warp_lines_8(const WarpPass<8>& pass, int first, int end) { warp_lines(pass, first, end); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral {

SPECTRAL_EXPORT_LINES(DecodePass, decode_lines)
SPECTRAL_EXPORT_LINES(EncodePass, encode_lines)
SPECTRAL_EXPORT_LINES(WarpPass<4>, warp_lines_4)
SPECTRAL_EXPORT_LINES(WarpPass<8>, warp_lines_8)

}  // namespace spectral
#endif
