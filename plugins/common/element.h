// The base of every element: one sink pad, one source pad, and a few hooks.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "common/batcher.h"
#include "common/handles.h"
#include "common/properties.h"
#include "common/proposal.h"

namespace spectral::gst {

class Element {
 public:
  Element() = default;
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element() = default;

  // For the GObject that owns this.
  void attach(GstElement* element);
  void set(const Property& property, const GValue* value);
  void get(const Property& property, GValue* value);
  void end_stream() noexcept;

 protected:
  // These hooks run in the streaming thread or while it stands still, and may throw.

  // Throws if the settings cannot work on `input`, and changes nothing: they may be on trial, and the input a proposal.
  // Returns the output that they would give, unless the elements downstream have no say in it.
  virtual std::optional<Format> check(const Format& /*input*/) { return std::nullopt; }
  // The input's caps or the settings have changed, and have passed check(). Nothing was drained: the element knows
  // whether that matters.
  virtual void configure(const GstCaps* input) = 0;
  // The output's caps, the settings or the links downstream have changed, and a buffer is about to come.
  virtual void negotiate() {}
  virtual void process(Buffer buffer) = 0;
  // The buffers that had arrived have all been through process().
  virtual void catch_up() {}
  // The stream ends or breaks: pushes all that is held. reset() follows.
  virtual void drain() {}
  // Forgets what is held.
  virtual void reset() {}
  // A flush or a stop: what comes next is a stream of its own.
  virtual void rewind() {}
  // Lets go of all that the stream built.
  virtual void stop() {}
  // Takes a serialized event, after the base has done its part. The default passes it on.
  virtual bool forward(Event event);
  // Adds to upstream's ALLOCATION query.
  virtual void propose(GstQuery* /*allocation*/) {}

  // These run in any thread.
  // True if the event goes no further.
  virtual bool take_upstream_event(GstEvent* /*event*/) { return false; }
  // The query's result, or nothing to pass it on, with whatever this has added.
  virtual std::optional<bool> answer_query(GstQuery* /*query*/) { return std::nullopt; }
  // What the input is restricted to besides its template, or null.
  virtual Caps allowed_input() { return nullptr; }

  GstElement* element() const { return element_; }
  GstPad* sink_pad() const { return sink_; }
  GstPad* source_pad() const { return source_; }
  const char* factory_name() const { return GST_OBJECT_NAME(gst_element_get_factory(element_)); }
  // The input's.
  const GstCaps* input_caps() const { return input_caps_.get(); }
  // For check(): whether `input` is not the element's yet.
  bool is_proposed(const Format& input) const { return input.caps != input_caps_; }
  const GstSegment& segment() const { return segment_; }

  // Takes on settings and links that have changed since the last buffer.
  void refresh();
  void set_output_caps(const Caps& caps);
  // Whether buffers go through a worker thread from now on, which then counts as the streaming thread.
  void set_batching(bool batching) { batching_ = batching; }
  void set_latency(GstClockTime latency);
  // Marks the first buffer after a break as DISCONT.
  void push(Buffer buffer);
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
  void break_stream();
  // For a break that the element makes itself.
  void mark_discont() { discont_ = true; }

  // Whether the element has worked since it started.
  bool is_running() const { return last_good_ != nullptr; }

  // A set of settings, which never changes.
  using Snapshot = std::shared_ptr<const void>;
  // The defaults for null.
  virtual std::shared_ptr<void> copy_settings(const void* settings) const = 0;
  const void* current_settings() const { return settings_.get(); }
  // For any thread: those in force, or before the element runs those that the user has set.
  Snapshot published_settings();

 private:
  // In element_settings.cpp.
  Snapshot wanted_settings();
  void publish(Snapshot settings);
  std::string objection_to(const Snapshot& candidate, const Format& input);
  void answer(Proposal& proposal);
  void warn_of(const std::string& objection);
  Snapshot choose_settings(bool has_new_caps);
  void apply_settings(bool has_new_caps);

  template <class Action>
  bool guarded(const Action& action) noexcept;
  GstFlowReturn chain(Buffer buffer);
  GstFlowReturn take(std::span<Buffer> buffers);
  bool start_worker();
  void await_worker(GstEvent* event);
  bool sink_event(Event event);
  bool take(Event event);
  bool query(GstPad* pad, GstQuery* query);

  GstElement* element_ = nullptr;
  GstPad* sink_ = nullptr;
  GstPad* source_ = nullptr;

  std::mutex settings_mutex_;  // Guards `wanted_`, and the writing of `last_good_`.
  Snapshot wanted_;            // What the user has set.
  Snapshot last_good_;         // In force, once the element runs.
  Snapshot promised_;          // With which it has agreed to a proposal,
  Format proposed_;            // and to which.
  Snapshot settings_;          // What the hooks see.
  std::atomic<bool> changed_ = false;
  std::string objection_;      // Why the wanted settings are not in force.
  bool has_objected_ = false;  // To a proposal, since the settings last changed.

  std::atomic<GstClockTime> latency_ = 0;
  std::shared_ptr<GstCaps> input_caps_;
  GstSegment segment_{};
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool discont_ = true;
  bool has_prerolled_ = false;
  std::atomic<bool> batching_ = false;
  std::optional<Batcher> batcher_;
};

// Gives an element its type of settings.
template <class S, class Base = Element>
class With : public Base {
 public:
  using Settings = S;

 protected:
  // For the streaming thread.
  const Settings& settings() const { return *static_cast<const Settings*>(this->current_settings()); }
  // For any thread.
  std::shared_ptr<const Settings> published() {
    return std::static_pointer_cast<const Settings>(this->published_settings());
  }

 private:
  std::shared_ptr<void> copy_settings(const void* settings) const final {
    return settings != nullptr ? std::make_shared<Settings>(*static_cast<const Settings*>(settings))
                               : std::make_shared<Settings>();
  }
};

}  // namespace spectral::gst
