// Our GstMemory. It holds work that is deferred, or a result on the host or a GPU. Whoever maps it sees the result.
#pragma once

#include <optional>

#include "common/handles.h"
#include "common/work.h"

namespace spectral::gst {

// A buffer of the result of `work`, which is done now unless it is `deferred`.
Buffer make_buffer(const Work& work, bool deferred);

Buffer make_buffer(const Block& result, std::size_t bytes);

// The work in `buffer`, if that is one whole memory of ours that nobody has computed.
std::optional<Work> deferred_work(GstBuffer* buffer);

// That of the work which made `buffer`, or null.
std::shared_ptr<const Lineage> lineage_of(GstBuffer* buffer);

// The bytes of any buffer, left on a GPU if they are there.
Block bytes_of(GstBuffer* buffer);
// The same, but copied if they are someone else's, who may want them back.
Block lasting_bytes_of(GstBuffer* buffer);
// The same, and from now on the only bytes of `buffer`. It shares them with no other for as long as the result lives.
Block writable_bytes_of(GstBuffer* buffer);
// The bytes of any buffer on the host, aligned for floats.
std::shared_ptr<const std::byte> host_bytes(GstBuffer* buffer);

// In an ALLOCATION query, this meta API says that deferred work is welcome. No buffer carries such a meta.
GType deferred_work_api();

}  // namespace spectral::gst
