// Elements that are added to a pipeline while it plays, behind a tee.
#pragma once

#include "elements/chain.h"

namespace spectral::test {

class Branch {
 public:
  // Starts `launch` in the tee's bin, and links it. It has one open end.
  Branch(gst::Object<GstElement> tee, const std::string& launch);
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch();

  bool is_linked() const { return gst_pad_is_linked(input_.get()) != FALSE; }
  void link();
  // Between two buffers, so the tee must not be blocked. The elements stay in their state.
  void unlink();
  // The next buffer of its appsink `sink`, or null at the end.
  Buffer pull() const;

 private:
  gst::Object<GstElement> tee_;
  gst::Object<GstElement> bin_;
  gst::Object<GstPad> input_;
  gst::Object<GstPad> output_;  // The tee's.
};

}  // namespace spectral::test
