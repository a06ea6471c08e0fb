#pragma once

#include "common.h"

namespace spectral::tool {

// A hidden file or folder, which goes with this unless it has been renamed. Errors speak of `owner`.
class Temporary {
 public:
  enum class Kind { file, folder };

  Temporary(const std::string& folder, std::string owner, Kind kind = Kind::file);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  // For a process that ends without unwinding. No other thread can make or remove one after this.
  static void remove_all();

  const std::string& path() const { return path_; }
  const std::string& owner() const { return owner_; }
  int descriptor() const { return descriptor_; }

  void append(std::string_view bytes) const;
  void write_at(std::int64_t offset, std::string_view bytes) const;
  void read_at(std::int64_t offset, std::span<std::byte> bytes) const;
  // Some file systems report a full disk only now.
  void close();
  void rename_to(const std::string& name);

 private:
  std::string path_;
  std::string owner_;
  int descriptor_ = -1;
  bool is_renamed_ = false;
};

// Nobody reads the pipe any more, as after `head`.
struct ReaderGone : std::runtime_error {
  ReaderGone() : std::runtime_error("the reader of the output has gone") {}
};

void write_all(int descriptor, std::string_view bytes, const std::string& name);

template <class T>
std::string_view as_text(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace spectral::tool
