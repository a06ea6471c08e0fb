#include <algorithm>
#include <array>

#include "elements.h"

namespace {

gboolean register_elements(GstPlugin* plugin) {
  using namespace spectral::gst;
  constexpr std::array kAll{register_fft,          register_framer,    register_npy_encoder, register_peak,
                            register_peak_encoder, register_ifft,      register_filter,      register_overlap_add,
                            register_mel,          register_correlate, register_average,     register_spectrum,
                            register_spectrogram,  register_overlay,   register_tiler};
  return static_cast<gboolean>(std::ranges::all_of(kAll, [&](auto add) { return add(plugin); }));
}

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaspectral,
                  "FFTs of audio, radio and video, on a GPU or with SIMD", register_elements, VERSION, "MIT/X11",
                  PACKAGE, "Unknown package origin")
