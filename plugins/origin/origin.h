// The source of a stream of frames, for the elements that give it back or draw on it.
//
// They ask for it in a query. The head then sends a copy in an event before each buffer, which passes through whatever
// lies between, also where an application replaces the buffers.
#pragma once

#include <gst/video/video.h>

#include <memory>
#include <variant>

#include "audio/audio_format.h"
#include "audio/byte_history.h"

namespace spectral::gst {

struct SignalOrigin {
  Frames frames;
  AudioFormat format;
  std::vector<Chunk> chunks;  // From the first sample that the frames to come can touch.
  std::int64_t length = 0;
  GstClockTimeDiff time = 0;     // Of sample 0.
  std::int64_t first_frame = 0;  // The frames that follow this event.
  std::int64_t count = 0;
  bool ended = false;  // Then none do, and the next event starts another stretch.
};

struct PictureOrigin {
  Tiles tiles;
  GstVideoInfo info;  // How `pixels` are arranged.
  Block pixels;
  std::shared_ptr<void> cuda_context;  // GStreamer's, if they came in its CUDA memory.
};

struct Origin {
  std::shared_ptr<GstCaps> caps;
  GstSegment segment;
  std::variant<SignalOrigin, PictureOrigin> part;
};

Event origin_event(Origin origin);
// Null for any other event, and for one that has been through a file or a socket.
std::shared_ptr<const Origin> origin_in(GstEvent* event);

// The caps that the elements after `source_pad` allow the source, or null if none wants it.
Caps ask_who_wants_origin(GstPad* source_pad);
bool is_origin_query(GstQuery* query);
void want_origin(GstQuery* query, const GstCaps* allowed);

}  // namespace spectral::gst
