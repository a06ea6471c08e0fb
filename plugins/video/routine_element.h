#pragma once

#include <deque>

#include "video/cuda_memory.h"
#include "video/picture_element.h"

namespace spectral::gst {

// An element whose step reads whole pictures. It gives a picture like each of those, or peaks.
class RoutineElement final : public PictureElement {
  struct Waiting {
    SourceData source;
    Arrival arrival;
  };

  Recipe recipe_for(const Picture& picture, TableFile& file) const override;
  Caps caps_of(const Layout& output, const GstCaps* input) const override;
  void configure(const GstCaps* input) override;
  void take_picture(Buffer picture, const Arrival& arrival) override;
  void drain() override;
  bool source_event(Event event) override;
  bool query(GstPad* pad, GstQuery* query) override;
  void reset(Reset reason) override;

  void deliver_results();
  Buffer picture_of(Batch&& pixels, const SourceData& source);
  bool gives_pictures();

  std::deque<Waiting> waiting_;  // The pictures whose results may be yet to come.
  std::optional<CudaOutput> cuda_output_;
};

}  // namespace spectral::gst
