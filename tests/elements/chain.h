// Elements between two test pads, with their bus.
#pragma once

#include <gmock/gmock.h>
#include <gst/check/gstharness.h>
#include <unistd.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/handles.h"
#include "support/backends.h"
#include "support/signals.h"

namespace spectral::test {

using gst::Buffer;
using Message = std::unique_ptr<GstMessage, gst::UnrefMiniObject>;
using Strings = std::vector<std::string>;

Buffer to_buffer(std::span<const std::uint8_t> bytes, GstClockTime time = GST_CLOCK_TIME_NONE, int flags = 0);
Bytes to_bytes(GstBuffer* buffer);
Floats to_floats(const Bytes& bytes);

// What a pipeline has posted.
class Bus {
 public:
  explicit Bus(GstBus* bus) : bus_(bus) {}
  // Messages hold their elements, which hold the bus.
  ~Bus() { gst_bus_set_flushing(get(), TRUE); }

  // The element messages called `name`.
  std::vector<const GstStructure*> messages(const char* name);
  // Each spectral-plan as "backend route steps".
  Strings plans();
  // The texts of all errors or warnings, or nothing.
  std::string error() { return texts(GST_MESSAGE_ERROR); }
  std::string warning() { return texts(GST_MESSAGE_WARNING); }
  int count(GstMessageType type);
  const std::vector<Message>& all();

  GstBus* get() const { return bus_.get(); }

 private:
  std::string texts(GstMessageType type);

  gst::Object<GstBus> bus_;
  std::vector<Message> messages_;
};

class Chain : public Bus {
 public:
  // `launch` is as for gst-launch, with both ends open. Upstream counts as live unless `is_live` says otherwise.
  Chain(const std::string& launch, const std::string& caps, bool is_live = true);

  GstHarness* harness() const { return harness_.get(); }
  gst::Object<GstElement> element(const char* name) const;
  void set(const char* name, const char* property, const std::string& value) const;
  // Calls `edit` with each buffer that leaves the element `name`, made writable.
  void probe(const char* name, std::function<void(GstBuffer*)> edit) const;

  void set_caps(const std::string& caps) const;
  GstFlowReturn push(Buffer buffer) const { return gst_harness_push(harness(), buffer.release()); }
  // In buffers of `each` bytes, without timestamps.
  void push_all(const Bytes& bytes, std::size_t each = -1) const;
  bool send(GstEvent* event) const { return gst_harness_push_event(harness(), event) != FALSE; }
  // A flush, and a segment from `start` on.
  void seek(GstClockTime start) const;

  // The buffers that have come out since the last call.
  std::vector<Buffer> take() const;
  // Sends EOS, and takes what has come out once it or an error is through.
  std::vector<Buffer> finish();
  Bytes finish_bytes();
  Floats finish_floats() { return to_floats(finish_bytes()); }
  std::string finish_text();
  std::string output_caps() const;

 private:
  std::unique_ptr<GstHarness, decltype(&gst_harness_teardown)> harness_;
};

// A whole pipeline, which plays from the start.
class Pipeline : public Bus {
 public:
  explicit Pipeline(const std::string& launch) : Pipeline(parse(launch)) {}
  ~Pipeline() { set_state(GST_STATE_NULL); }

  GstElement* get() const { return pipeline_.get(); }
  gst::Object<GstElement> element(const char* name) const;
  void set_state(GstState state) const { gst_element_set_state(get(), state); }
  // Pauses, and waits until the sinks have prerolled.
  void preroll() const;
  // Plays to the end or to an error.
  void play();
  // Plays, and keeps every buffer that reaches the appsink `name`.
  std::vector<Buffer> collect(const char* name = "sink") const;

 private:
  static GstElement* parse(const std::string& launch);
  explicit Pipeline(GstElement* pipeline) : Bus(gst_element_get_bus(pipeline)), pipeline_(pipeline) {}

  gst::Object<GstElement> pipeline_;
};

// Ends the process if it lives for two minutes, for tests in which a fault would block the test's own thread.
class Watchdog {
 public:
  Watchdog() { alarm(120); }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { alarm(0); }
};

// Polls, and fails the test if that takes a minute.
void wait_until(const std::function<bool()>& holds);

// One of the arrays of a message.
std::vector<double> column(const GstStructure* message, const char* name);
guint64 time_field(const GstStructure* message, const char* name);

// Makes the test's back end that of every element that leaves it open.
class ElementTest : public BackendTest {
 protected:
  void SetUp() override;

  // What spectral-plan says of a run that fuses.
  static std::string fused(const std::string& steps) { return (on_gpu() ? "cuda fused " : "cpu simd ") + steps; }
};

#define SPECTRAL_ELEMENT_SUITE(Suite, seeds) SPECTRAL_TEST_SUITE_OF(ElementTest, Suite, seeds)

}  // namespace spectral::test
