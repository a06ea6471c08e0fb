#pragma once

#include <cstddef>
#include <span>

#include "common/handles.h"

namespace spectral::gst {

// Bytes that wait on disk, in a file that has no name and so goes with the process. Failures throw std::system_error.
class Spool {
 public:
  Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // Adds all of `bytes` or none.
  void append(std::span<const std::byte> bytes);
  // The next piece, from the start on, or null after the last.
  Buffer take();

 private:
  int file_;
  std::size_t written_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace spectral::gst
