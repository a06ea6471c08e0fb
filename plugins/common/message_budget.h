#pragma once

#include <gst/gst.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>

namespace spectral::gst {

// Bounds the memory that one element's messages take while they wait on the bus. For the streaming thread.
class MessageBudget {
 public:
  static constexpr std::size_t kLimitBytes = std::size_t{256} << 20;

  // What a message takes that has `arrays` arrays of `length` GValues.
  static std::size_t bytes_for(std::size_t arrays, std::size_t length);

  // Whether a message of `bytes` may be posted. Unless the input is live, this waits for a reader that is only behind.
  // The first refusal posts a warning.
  bool admits(GstElement* element, std::size_t bytes);
  // Takes `fields`, and counts `bytes` until their message is freed.
  void post(GstElement* element, GstStructure* fields, std::size_t bytes);

 private:
  using Counter = std::atomic<std::size_t>;

  bool await_room(GstElement* element, std::size_t bytes);

  std::shared_ptr<Counter> unread_bytes_ = std::make_shared<Counter>(0);  // Messages may outlive the element.
  std::optional<guint32> oldest_;  // What was last seen at the front of the bus. A change there shows a reader.
  bool has_warned_ = false;
};

}  // namespace spectral::gst
