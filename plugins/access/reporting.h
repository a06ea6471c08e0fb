#pragma once

#include <gst/gst.h>

#include <exception>

namespace spectral::gst {

// Runs `action` for a C caller, and turns an exception into `error`.
template <class Action>
gboolean reporting(GError** error, const Action& action) {
  try {
    action();
    return TRUE;
  } catch (const std::exception& fault) {
    g_set_error_literal(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, fault.what());
    return FALSE;
  }
}

}  // namespace spectral::gst
