#pragma once

#include <gst/app/gstappsink.h>

#include <exception>
#include <list>

#include "bus.h"
#include "run/chain.h"

namespace spectral::tool {

// The elements of some branches. The caller's thread feeds them, one input after another, so their plans are kept.
// After an exception it is of no further use.
class Pipeline {
 public:
  struct Listener {
    Warn warn;
    std::function<void(const GstStructure& message)> hear;
  };

  // `share_done` tells backend=auto, in any thread, how much of all the work is over. It gives 0 if that is not known.
  Pipeline(const std::vector<Branch>& branches, std::function<double()> share_done);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // Whether it was made of the same chains, and was last given such an input.
  bool suits(const std::vector<Branch>& branches, const InputInfo& input) const;

  void start(const std::vector<Branch>& branches, const InputInfo& input, const Listener& listener);
  void push(Buffer buffer);
  // Waits for the last results. False if some branch has had none.
  bool finish();

  double seconds_done() const { return to_seconds(done_); }

 private:
  struct Sink {
    Pipeline* pipeline;
    std::shared_ptr<Writer> writer{};
    bool has_results = false;
  };

  void add_after(GstPad* pad, const Tree& tree);
  GstElement* add(const Element& element);
  bool deliver(Sink& sink, GstAppSink* element) noexcept;
  bool answer(GstQuery* query) const;
  // Handles one message, and throws if that is an error. False if none has come in time.
  bool poll_bus(GstClockTime patience);

  std::vector<Chain> chains_;
  std::function<double()> share_done_;
  std::list<Sink> sinks_;
  Object<GstPad> feed_;
  RunningPipeline pipeline_;
  Caps caps_;
  Listener listener_;
  std::optional<SoundInfo> sound_;
  GstClockTime start_ = 0;
  std::int64_t samples_ = 0;
  GstClockTime done_ = 0;
  std::atomic<bool> is_live_ = false;
  std::size_t ended_sinks_ = 0;
  std::exception_ptr failure_;  // Of a writer. It is read once the elements have stopped.
};

}  // namespace spectral::tool
