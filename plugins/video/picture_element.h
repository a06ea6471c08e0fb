// The base of the elements that take raw video: its formats, crops, times and memory.
#pragma once

#include "element/source_element.h"
#include "video/video_format.h"

namespace spectral::gst {

class PictureElement : public SourceElement {
 protected:
  // A picture's number since the last flush, and its times. Those that it lacks follow from the frame rate.
  struct Arrival {
    std::uint64_t number;
    GstClockTime time;
    GstClockTime duration;

    // Gives `output` the times, and the offset of the result `offset`.
    void stamp(GstBuffer* output, std::uint64_t offset) const;
  };

  // `file` has what was last read for its step.
  virtual Recipe recipe_for(const Picture& picture, TableFile& file) const = 0;
  // `input` has the size of the crop.
  virtual Caps caps_of(const Layout& output, const GstCaps* input) const;
  virtual bool drops(GstBuffer* /*picture*/) { return false; }
  // The Stream is ready for it.
  virtual void take_picture(Buffer picture, const Arrival& arrival) = 0;

  // Push the picture into the Stream: the components that it reads, or a copy of all. The result lacks that copy.
  void push_components(GstBuffer* picture);
  SourceData push_whole(GstBuffer* picture, const Arrival& arrival);

  const Tiles& tiles() const { return state_->tiles; }
  // By the frame rate, if there is one.
  GstClockTime time_of(std::uint64_t picture) const;

  std::optional<Format> check(const Format& input) override;
  void configure(const GstCaps* input) override;
  void process(Buffer buffer) override;
  void catch_up() override;
  bool sink_event(Event event) override;
  bool query(GstPad* pad, GstQuery* query) override;
  void reset(Reset reason) override;

 private:
  struct State {
    VideoFormat format;
    Caps input;
    Caps caps;  // The same, with the size that is tiled.
    int width;  // Of the picture that is tiled, which a crop meta may change.
    int height;
    Tiles tiles{};
  };

  std::pair<int, int> size_for(const GstCaps* input, const VideoFormat& format) const;
  void resize(int width, int height);
  void propose(GstQuery* allocation) const;

  std::optional<State> state_;
  TableFile file_;
  std::uint64_t pictures_ = 0;
  GstClockTime next_time_ = 0;
};

}  // namespace spectral::gst
