// The limits, and the rules for overlap and padding that frames and tiles share.
#pragma once

#include <spectral/layout.h>

#include <string_view>

namespace spectral {

constexpr int kMaxFrameSize = 1 << 24;
constexpr int kMaxTileSide = 1 << 14;
constexpr int kMaxChannels = 1024;
constexpr int kMaxPeaks = 256;
constexpr int kMaxBands = 1 << 14;

// A property's value, and its name for errors.
struct Named {
  std::string_view name;
  int value;
};

// The size, step and padded size of an axis. `step` 0 follows `overlap`; `fft_size` 0 is `size`, and -1 the next
// power of two.
Axis make_axis(Named size, double overlap, Named step, Named fft_size, int limit);

// The bins of a whole spectrum along x.
inline int whole_bins(const Layout& layout) { return layout.iq ? layout.x.fft_size : layout.x.fft_size / 2 + 1; }

inline bool has_frequency_bins(const Layout& layout) {
  return layout.domain == Domain::spectrum || layout.domain == Domain::cross_spectrum;
}

// Whether bins stand for a power, in whatever unit. The others have a sign.
inline bool has_powers(const Layout& layout) {
  return layout.domain != Domain::correlation && layout.domain != Domain::cross_spectrum &&
         layout.domain != Domain::cepstrum;
}

// The longest FIR filter that tiles cut by `axis` have room for, in their overlap or else in their padding.
inline int room_for_taps(const Axis& axis) {
  return 1 + (axis.step == axis.size ? axis.fft_size - axis.size : axis.size - axis.step);
}

inline namespace internal {
// A size from `size` up, and a multiple of 4, whose FFT is among the quickest on both back ends.
SPECTRAL_API int quick_fft_size(int size);
}  // namespace internal

// Throws unless the frequencies make a band.
void check_band(double min_frequency, double max_frequency);

// Throws unless one frame or picture of `layout` is under 4 GiB.
void check_frame_bytes(const Layout& layout);

// Throws unless `layout`, which comes from outside, is one that a recipe could have given.
void check_layout(const Layout& layout);

}  // namespace spectral
