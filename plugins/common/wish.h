// Where an element is asked to compute, and how the elements of a chain learn that of each other.
#pragma once

#include <gst/gst.h>

#include "common/choices.h"

namespace spectral::gst {

enum class Backend { automatic, cpu, cuda };
SPECTRAL_CHOICES(Backend, "auto", "cpu", "cuda");

constexpr const char* kContextType = "gst.spectral.context";

struct Wish {
  Backend backend = Backend::automatic;
  int device = -1;
  int threads = 1;
  void* context = nullptr;  // The application's CUcontext.

  // With what this leaves open taken from `other`.
  Wish or_else(const Wish& other) const {
    return {backend == Backend::automatic ? other.backend : backend, device < 0 ? other.device : device,
            threads == 1 ? other.threads : threads, context != nullptr ? context : other.context};
  }
  bool allows(const Wish& other) const {
    const Wish ours = or_else(other);
    const Wish theirs = other.or_else(*this);
    return ours.backend == theirs.backend && ours.device == theirs.device;
  }
  bool operator==(const Wish&) const = default;
};

// What the nearest elements on that side of `pad` ask for.
Wish ask_peers(GstPad* pad);
bool is_wish_query(GstQuery* query);
// Adds to the query of ask_peers(). It is then passed on and fails, so that a tee asks every branch.
void add_wish(GstQuery* query, const Wish& wish);

// GST_SPECTRAL_BACKEND.
Wish environment_wish();

}  // namespace spectral::gst
