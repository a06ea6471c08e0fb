#include "peaks/peak_poster.h"

#include "memory/memory.h"

namespace spectral::gst {

OwnSettings poster_settings() {
  return own_settings<PosterSettings>(
      {bound(&PosterSettings::post_messages, {"post-messages", "Post a spectral-peaks message for each interval"}),
       bound(&PosterSettings::interval, {"interval", "The time between messages; 0 posts one for every frame", "ns"})});
}

void PeakPoster::add(GstElement* element, const GstSegment& segment, const PosterSettings& settings,
                     const Layout& layout, GstBuffer* peaks, const FrameTimes& times, std::int64_t index) {
  const std::int64_t count = static_cast<std::int64_t>(gst_buffer_get_size(peaks)) / layout.frame_bytes();
  if (messages_ &&
      (!settings.post_messages || messages_->interval() != settings.interval || messages_->layout() != layout)) {
    messages_->finish();
    messages_.reset();
  }
  if (settings.post_messages) {
    if (!messages_) messages_.emplace(element, budget_, segment, layout, settings.interval);
    messages_->add(reinterpret_cast<const float*>(host_bytes(peaks).get()), times, index, count, frames_);
  }
  frames_ += count;
}

void PeakPoster::finish() {
  if (messages_) messages_->finish();
}

void PeakPoster::reset(Reset reason) {
  messages_.reset();
  if (reason >= Reset::flush) frames_ = 0;
}

}  // namespace spectral::gst
