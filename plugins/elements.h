// Each element's file defines the function that registers it.
#pragma once

#include <gst/gst.h>

namespace spectral::gst {

bool register_fft(GstPlugin* plugin);
bool register_framer(GstPlugin* plugin);
bool register_npy_encoder(GstPlugin* plugin);
bool register_peak(GstPlugin* plugin);
bool register_peak_encoder(GstPlugin* plugin);
bool register_ifft(GstPlugin* plugin);
bool register_filter(GstPlugin* plugin);
bool register_overlap_add(GstPlugin* plugin);
bool register_mel(GstPlugin* plugin);
bool register_correlate(GstPlugin* plugin);
bool register_average(GstPlugin* plugin);
bool register_spectrum(GstPlugin* plugin);
bool register_spectrogram(GstPlugin* plugin);
bool register_overlay(GstPlugin* plugin);
bool register_tiler(GstPlugin* plugin);

}  // namespace spectral::gst
