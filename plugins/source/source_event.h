// The source of a stream of frames, for the elements that give it back or draw on it.
//
// They ask for it in a query. cudaframer or cudatile2d then sends a copy in an event before each buffer. That passes
// through whatever lies between, also where an application replaces the buffers.
#pragma once

#include <gst/video/video.h>

#include "common/handles.h"
#include "stream/source_copy.h"

namespace spectral::gst {

// The query downstream for who wants the source, and the query upstream of an element that has not been sent it.
constexpr const char* kSourceQuery = "GstSpectralSource";
constexpr const char* kSourceRequest = "GstSpectralSourceRequest";

struct SourceData {
  std::shared_ptr<const SourceCopy> copy;
  std::shared_ptr<GstCaps> caps{};
  GstSegment segment{};

  GstClockTimeDiff time = 0;  // Of the first sample of a signal's stretch.

  GstVideoInfo info{};                       // How a picture's copy is arranged.
  std::shared_ptr<void> cuda_context{};      // GStreamer's, if it came in CUDA memory.
  std::uint64_t number = 0;                  // The offset of its tiles' buffer.
  std::shared_ptr<GstBuffer> description{};  // Its flags and metas.

  // One of these is null.
  const SignalCopy* signal() const { return std::get_if<SignalCopy>(&copy->part); }
  const PictureCopy* picture() const { return std::get_if<PictureCopy>(&copy->part); }
};

Event new_source_event(SourceData source);
bool is_source_event(GstEvent* event);
// Null for any other event, and for one that has been through a file or a socket.
std::shared_ptr<const SourceData> source_in(GstEvent* event);

// The caps that the elements after `source_pad` allow the source, or null if none wants it.
Caps ask_who_wants_source(GstPad* source_pad);
void want_source(GstQuery* query, const GstCaps* allowed);

}  // namespace spectral::gst
