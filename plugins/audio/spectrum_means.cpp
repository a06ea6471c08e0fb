#include "audio/spectrum_means.h"

#include <algorithm>

namespace spectral::gst {

void SpectrumMeans::add(const float* spectra, std::int64_t frames) {
  for (frames_ += frames; frames > 0; --frames) {
    for (double& sum : sums_) sum += *spectra++;
  }
}

void SpectrumMeans::move_to(GstStructure* message, const char* field, double offset, bool as_channels) {
  GValue channels = G_VALUE_INIT;
  if (as_channels) g_value_init(&channels, GST_TYPE_ARRAY);
  for (std::size_t first = 0; first < sums_.size(); first += bands_) {
    GValue bands = G_VALUE_INIT;
    g_value_init(&bands, as_channels ? GST_TYPE_ARRAY : GST_TYPE_LIST);
    for (std::size_t at = first; at < first + bands_; ++at) {
      GValue band = G_VALUE_INIT;
      g_value_set_float(g_value_init(&band, G_TYPE_FLOAT),
                        static_cast<float>(sums_[at] / static_cast<double>(frames_) + offset));
      (as_channels ? gst_value_array_append_and_take_value : gst_value_list_append_and_take_value)(&bands, &band);
    }
    if (as_channels) {
      gst_value_array_append_and_take_value(&channels, &bands);
    } else {
      channels = bands;
    }
  }
  gst_structure_take_value(message, field, &channels);
  clear();
}

void SpectrumMeans::clear() {
  std::ranges::fill(sums_, 0);
  frames_ = 0;
}

}  // namespace spectral::gst
