#include "common/errors.h"

#include <new>

namespace spectral::gst {
namespace {

void post(GstElement* element, GstMessageType type, GQuark domain, int code, const char* message) {
  if (element == nullptr) return g_printerr("cudaspectral: %s\n", message);
  gst_element_message_full(element, type, domain, code, g_utf8_make_valid(message, -1), nullptr, __FILE__, GST_FUNCTION,
                           __LINE__);
}

}  // namespace

void post_current_error(GstElement* element) noexcept {
  try {
    throw;
  } catch (const SettingsError& error) {
    post(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what());
  } catch (const StreamError& error) {
    post(element, GST_MESSAGE_ERROR, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, error.what());
  } catch (const GpuError& error) {
    post(element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, error.what());
  } catch (const std::bad_alloc&) {
    post(element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
         "out of memory: use a smaller size, less padding or fewer channels");
  } catch (const std::exception& error) {
    post(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, error.what());
  }
}

void post_warning(GstElement* element, const std::string& warning) {
  post(element, GST_MESSAGE_WARNING, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, warning.c_str());
}

void post_settings_warning(GstElement* element, const std::string& warning) {
  post(element, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, warning.c_str());
}

}  // namespace spectral::gst
