// The base of every element: one sink pad, one source pad, settings, and a Stream for those that compute.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <map>
#include <mutex>

#include "element/observer.h"
#include "element/settings.h"
#include "element/worker.h"
#include "negotiation/proposal.h"
#include "stream/embedding.h"

namespace spectral::gst {

// Why an element forgets what it holds. Each includes those before it.
enum class Reset {
  gap,    // The stream breaks or ends, and has been drained.
  flush,  // What comes next is a stream of its own.
  stop,   // The element lets go of all that the stream built.
};

class Element {
 public:
  Element() = default;
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element() = default;

  // For the GObject that owns this.
  void attach(GstElement* element, const Properties& properties);
  void set(std::size_t property, SettingValue value);
  SettingValue get(std::size_t property);
  void stop() noexcept;

 protected:
  // These hooks run in the streaming thread or while it stands still, and may throw.

  // Throws if the settings cannot work on `input`, and changes nothing: they may be on trial, and the input a proposal.
  // Returns the output that they would give, unless the elements downstream have no say in it.
  virtual std::optional<Format> check(const Format& input) = 0;
  // The input's caps or the settings have changed, and have passed check(). Nothing was drained: the element knows
  // whether that matters.
  virtual void configure(const GstCaps* input) = 0;
  // The output's caps or the links downstream have changed, and a buffer is about to come.
  virtual void negotiate();
  virtual void process(Buffer buffer) = 0;
  // The buffers that had arrived have all been through process().
  virtual void catch_up() {}
  // The stream ends or breaks: pushes all that is held. reset() follows.
  virtual void drain() {}
  virtual void reset(Reset /*reason*/) {}
  // Takes a serialized event, after the base has done its part. The default passes it on.
  virtual bool sink_event(Event event);

  // These run in any thread, but for serialized queries. Their defaults pass on all but the ALLOCATION query.
  virtual bool source_event(Event event);
  virtual bool query(GstPad* pad, GstQuery* query);

  GstElement* element() const { return element_; }
  GstPad* sink_pad() const { return sink_; }
  GstPad* source_pad() const { return source_; }
  const char* factory_name() const { return properties_->element_class().name; }
  const GstCaps* input_caps() const { return input_caps_.get(); }
  // For check(): whether `input` is not the element's yet.
  bool is_proposed(const Format& input) const { return input.caps != input_caps_; }
  // The input's.
  const GstSegment& segment() const { return segment_; }

  const Properties& properties() const { return *properties_; }
  const Settings& settings() const { return *settings_; }
  template <class Own>
  const Own& own() const {
    return std::any_cast<const Own&>(settings_->own);
  }
  // For any thread: the settings in force, or before the element runs those that the user has set.
  std::shared_ptr<const Settings> published_settings();
  // Takes on settings and links that have changed since the last buffer.
  void refresh();
  // A control source has given the Stream this value, and the property shows it from now on.
  void set_controlled(std::size_t property, double value);

  // Makes the element's Stream, or updates it.
  void run(const Recipe& recipe);
  bool has_stream() const { return stream_.has_value(); }
  Stream& stream() { return *stream_; }
  // Changes to it reach the Stream with the next resolve_placement(), which run() and negotiate() call.
  Embedding& embedding() { return embedding_; }
  void resolve_placement();
  // The batch is computed now, unless downstream takes deferred memory. `shell` is as for make_buffer().
  Buffer buffer_of(Batch&& batch, Buffer shell = nullptr) const;

  void set_output_caps(const Caps& caps);
  // Whether buffers go through a worker thread from now on, which then counts as the streaming thread.
  void set_batching(bool batching) { batching_ = batching; }
  void set_latency(GstClockTime latency);
  // Marks the first buffer after a break as DISCONT.
  void push(Buffer buffer);
  // Whether a deferred buffer may wait in push_later() for the next one, which is so on the element's worker.
  bool can_push_later() const { return is_on_worker_ && defers_; }
  // The buffer leaves before anything that follows it, and before the element waits for input.
  void push_later(Buffer buffer);
  // For an element that sets that flag itself.
  void push_as_is(Buffer buffer) {
    discont_ = false;
    push(std::move(buffer));
  }
  // For an element whose first buffer may be long in coming. Unless one has left, this sends a gap at `time`: a sink
  // that waited for its preroll would stall a tee's other branches, and with them this one.
  void let_sink_preroll(GstClockTimeDiff time);
  // False once downstream has refused a buffer of the present input for good.
  bool flowing() const { return flow_ == GST_FLOW_OK || flow_ == GST_FLOW_NOT_LINKED; }
  // Drains and resets. The cause is for the log.
  void break_stream(const char* cause);
  // For a break that needs neither.
  void mark_discont() {
    push_held();
    discont_ = true;
  }

 private:
  using Snapshot = std::shared_ptr<const Settings>;

  // In element_settings.cpp.
  Snapshot wanted_settings();
  void publish(Snapshot settings);
  std::optional<Format> check_settings(const Format& input);
  std::string objection_to(const Snapshot& candidate, const Format& input);
  void answer(Proposal& proposal);
  void warn_of(const std::string& objection);
  Snapshot choose_settings(bool has_new_caps);
  void apply_settings(bool has_new_caps);

  // In element_stream.cpp.
  void check_placement() const;

  template <class Action>
  bool guarded(const Action& action) noexcept;
  GstFlowReturn chain(Buffer buffer);
  void push_held();
  void process_all(std::span<Buffer> buffers);
  GstFlowReturn take(std::span<Buffer> buffers, Worker* worker = nullptr);
  bool start_worker();
  void await_worker(GstEvent* event);
  bool receive(Event event);
  bool take(Event event);
  bool receive(GstPad* pad, GstQuery* query);

  GstElement* element_ = nullptr;
  GstPad* sink_ = nullptr;
  GstPad* source_ = nullptr;

  const Properties* properties_ = nullptr;
  std::recursive_mutex settings_mutex_;       // Guards the next two, and the writing of `last_good_`.
  Snapshot wanted_;                           // What the user has set,
  std::map<std::size_t, double> controlled_;  // and what control sources have set since.
  Snapshot last_good_;                        // In force, once the element runs.
  Snapshot promised_;                         // With which it has agreed to a proposal,
  Format proposed_;                           // and to which.
  Snapshot settings_;                         // What the hooks see.
  std::atomic<bool> changed_ = false;
  std::string objection_;      // Why the wanted settings are not in force.
  bool has_objected_ = false;  // To a proposal, since the settings last changed.

  std::shared_ptr<BusObserver> observer_;
  Embedding embedding_;
  std::optional<Stream> stream_;
  bool defers_ = false;

  std::atomic<GstClockTime> latency_ = 0;
  std::shared_ptr<GstCaps> input_caps_;
  GstSegment segment_{};
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool discont_ = true;
  bool has_prerolled_ = false;
  std::atomic<bool> batching_ = false;
  bool is_on_worker_ = false;
  Buffer held_;
  std::optional<Worker> worker_;
};

}  // namespace spectral::gst
