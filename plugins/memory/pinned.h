#pragma once

#include <spectral/gpu.h>

#include "common/handles.h"

namespace spectral::gst {

// An allocator of pinned system memory, from which uploads are several times faster.
Object<GstAllocator> new_pinned_allocator(const std::shared_ptr<Gpu>& gpu);

}  // namespace spectral::gst
