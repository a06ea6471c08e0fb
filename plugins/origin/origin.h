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

// The head's query downstream for who wants the origin, and the query upstream of one who has none, which it answers.
constexpr const char* kOriginQuery = "GstSpectralOrigin";
constexpr const char* kOriginRequest = "GstSpectralOriginRequest";

struct SignalOrigin {
  Frames frames;
  AudioFormat format;
  std::uint64_t stretch = 0;  // Another number after each break in the signal.
  GstClockTimeDiff time = 0;  // Of the stretch's first sample.
  std::int64_t base = 0;      // Where in the stretch this framing began. All below counts from there.
  std::vector<Chunk> chunks;  // From the first sample that the frames to come can touch.
  std::int64_t length = 0;
  std::int64_t first_frame = 0;  // The frames that follow this event.
  std::int64_t count = 0;
  bool is_reframed = false;  // Whether they take the signal to end here, though it goes on with another framing.
  bool ended = false;        // Then no frames follow, and the next event starts another stretch or framing.

  // The first byte that `chunks` hold.
  std::int64_t first_byte() const { return chunks.empty() ? length * format.stride() : chunks[0].begin; }
};

struct PictureOrigin {
  Tiles tiles;
  GstVideoInfo info;  // How `pixels` are arranged.
  Block pixels;
  std::shared_ptr<void> cuda_context;      // GStreamer's, if they came in its CUDA memory.
  std::uint64_t number = 0;                // The offset of its tiles' buffer.
  std::shared_ptr<GstBuffer> description;  // Its flags and metas.
};

struct Origin {
  std::shared_ptr<GstCaps> caps;
  GstSegment segment;
  std::variant<SignalOrigin, PictureOrigin> part;
};

Event origin_event(Origin origin);
bool is_origin_event(GstEvent* event);
// Null for any other event, and for one that has been through a file or a socket.
std::shared_ptr<const Origin> origin_in(GstEvent* event);

// The caps that the elements after `source_pad` allow the source, or null if none wants it.
Caps ask_who_wants_origin(GstPad* source_pad);
void want_origin(GstQuery* query, const GstCaps* allowed);

}  // namespace spectral::gst
