// Our GstMemory. It holds a Batch, on the host or a GPU. While that is yet to be computed the memory is *deferred*,
// and whoever maps it computes it.
#pragma once

#include <spectral/batch.h>

#include "common/handles.h"

namespace spectral::gst {

// `owner` posts the error if the batch cannot be computed for a map.
// `shell` is null, or is used in place of a new buffer.
Buffer make_buffer(Batch&& batch, std::shared_ptr<const WeakElement> owner, Buffer shell);
Buffer make_buffer(const Block& block, std::size_t bytes);

// Lets go of the data in `buffer`. If it is one of ours that nobody else holds, the empty buffer is returned, for
// make_buffer() alone: making and freeing a buffer takes as long as a short FFT.
Buffer to_shell(Buffer buffer);

// The rows in any buffer, still deferred if they are. If the batch `outlasts_buffer`, others' memory is copied.
Batch batch_in(GstBuffer* buffer, std::shared_ptr<const Layout> layout, std::int64_t frames, bool outlasts_buffer);

// The bytes of any buffer, left on a GPU if they are there.
Block bytes_of(GstBuffer* buffer);
// The same, and from now on the only bytes of `buffer`. It shares them with no other for as long as the result lives.
Block writable_bytes_of(GstBuffer* buffer);
// The bytes of any buffer on the host, aligned for floats.
std::shared_ptr<const std::byte> host_bytes(GstBuffer* buffer);

// In an ALLOCATION query, this meta API says that deferred memory is welcome. No buffer carries such a meta.
GType deferred_memory_api();

}  // namespace spectral::gst
