#include "common/debug.h"
#include "element/registration.h"

namespace {

gboolean start_plugin(GstPlugin* plugin) {
  spectral::gst::start_logging();
  return static_cast<gboolean>(spectral::gst::register_elements(plugin));
}

}  // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaspectral,
                  "FFTs of audio, radio and video, on a GPU or with SIMD", start_plugin, VERSION, "MIT/X11", PACKAGE,
                  "Unknown package origin")
