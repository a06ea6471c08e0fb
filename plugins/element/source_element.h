// The base of the elements that cut raw audio or video into rows.
#pragma once

#include "element/element.h"
#include "source/source_event.h"
#include "stream/uploader.h"

namespace spectral::gst {

class SourceElement : public Element {
 protected:
  void negotiate() override;
  void reset(Reset reason) override;
  bool query(GstPad* pad, GstQuery* query) override;

  // Sets the output's caps, after run().
  void announce(const GstCaps* input, const Caps& output);

  // Pushes `rows` in a buffer that `stamp` is called on. While that waits for the next one, its input goes to the GPU.
  template <class Stamp>
  void push_rows(Batch&& rows, const Stamp& stamp) {
    const bool uploads = gpu_ && can_push_later() && !sends_source_;
    if (uploads) uploader_.start(rows, gpu_);
    Buffer output = buffer_of(std::move(rows));
    stamp(output.get());
    uploads ? push_later(std::move(output)) : push(std::move(output));
  }

  bool is_live() const { return is_live_; }
  bool takes_host_memory() const { return takes_host_memory_; }
  // The GPU that input on the host goes to, as far as is known.
  const std::shared_ptr<Gpu>& gpu() const { return gpu_; }
  // Notices if backend=auto has moved, and then has upstream ask for memory again.
  void follow_gpu();
  // Pinned memory for upstream, if there is such a GPU.
  Object<GstAllocator> pinned_allocator() const;

  // Whether an element downstream wants the source as well as its rows.
  bool sends_source() const { return sends_source_; }
  // Adds the caps and the segment.
  void send_source(SourceData source);

 private:
  bool find_gpu();

  std::shared_ptr<GstCaps> source_caps_;
  std::atomic<bool> sends_source_ = false;
  bool takes_host_memory_ = true;
  bool is_live_ = true;
  std::shared_ptr<Gpu> gpu_;
  Uploader uploader_;
};

}  // namespace spectral::gst
