// Elements that are added to a pipeline while it plays, behind a tee.
#pragma once

#include "elements/chain.h"

namespace spectral::test {

// A new source pad of `tee`, which owns it.
GstPad* new_output(GstElement* tee);

class Branch {
 public:
  // Starts `launch` in the bin of the tee that has `output`, and links it. It has one open end.
  Branch(GstPad* output, const std::string& launch);
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch();

  bool is_linked() const { return gst_pad_is_linked(input_.get()) != FALSE; }
  void link();
  // Between two buffers, so the branch must not be blocked. The elements stay in their state.
  void unlink();
  // The next buffer of its appsink `sink`, or null at the end.
  Buffer pull() const;

 private:
  GstPad* output_;
  gst::Object<GstElement> bin_;
  gst::Object<GstPad> input_;
};

}  // namespace spectral::test
