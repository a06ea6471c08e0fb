#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "common.h"

namespace spectral::tool {

// A file, a pipe, or with the name "-" standard input.
class ByteSource {
 public:
  ByteSource(const std::string& name, const std::atomic<bool>* is_stopped)
      : is_stopped_(is_stopped),
        descriptor_(name == "-" ? dup(STDIN_FILENO) : open(name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status {};
    require_stream(descriptor_ >= 0 && fstat(descriptor_, &status) == 0, std::strerror(errno));
    if (S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0) size_ = status.st_size;
    if (size_ != 0 && isatty(descriptor_) == 0) return;
    close(descriptor_);
    throw StreamError(size_ == 0 ? "the file is empty" : "it is a terminal: pipe something in");
  }
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  bool can_seek() const { return size_ >= 0; }
  std::int64_t size() const { return size_; }

  // As much as has arrived, which is nothing only at the end. -1 with errno for an error.
  std::int64_t read(void* to, std::int64_t bytes) const {
    for (pollfd wait{descriptor_, POLLIN}; !can_seek() && poll(&wait, 1, kPatienceMs) <= 0;) {
      if (*is_stopped_) return 0;
    }
    return ::read(descriptor_, to, bytes);
  }

 private:
  static constexpr int kPatienceMs = 100;

  const std::atomic<bool>* is_stopped_;
  int descriptor_;
  std::int64_t size_ = -1;
};

}  // namespace spectral::tool
