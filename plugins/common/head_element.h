// The base of the elements that start a run: they cut raw audio or video into rows.
#pragma once

#include <optional>

#include "common/computing.h"
#include "origin/origin.h"

namespace spectral::gst {

class HeadElement : public ComputingBase {
 protected:
  // Starts runs with `source` from now on, and sets the output's caps.
  void set_source(const Source& source, const GstCaps* input);
  const std::shared_ptr<const Run>& run() const { return run_; }

  // The GPU that the work goes to from host memory, as far as is known.
  const std::shared_ptr<Gpu>& gpu() const { return gpu_; }
  // Notices if backend=auto has moved the work, and then has upstream ask for memory again.
  void follow_work();
  // Pinned memory for upstream, if the work goes to a GPU.
  Object<GstAllocator> pinned_allocator() const;

  // Whether an element downstream wants the source as well as its rows.
  bool sends_origin() const { return sends_origin_; }
  void send_origin(decltype(Origin::part) part);

  void negotiate() override;
  std::optional<bool> answer_query(GstQuery* query) override;
  void stop() override;

 private:
  void forget_runs() override;
  Caps allowed_input() override { return ask_who_wants_origin(source_pad()); }

  std::optional<Source> source_;
  std::shared_ptr<GstCaps> source_caps_;
  std::atomic<bool> sends_origin_ = false;
  bool takes_host_memory_ = true;
  std::shared_ptr<const Run> run_;
  std::shared_ptr<Executor> executor_;
  std::shared_ptr<Gpu> gpu_;
};

}  // namespace spectral::gst
