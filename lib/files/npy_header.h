#pragma once

#include <spectral/layout.h>

#include "spectral/require.h"

namespace spectral {

// For frames of `layout`, in format version 1.0. Every header has the same length, so that a later one can replace the
// first.
class NpyHeader {
 public:
  static constexpr int kBytes = 128;
  static constexpr int kDictionaryStart = 10;

  explicit NpyHeader(const Layout& layout)
      : before_count_(
            text("{'descr': '", layout.is_complex() ? "<c8" : "<f4", "', 'fortran_order': False, 'shape': (")) {
    for (const NamedAxis& axis : frame_type(layout).axes) after_count_ += text(", ", axis.size);
    after_count_ += "), }";
  }

  std::string dictionary(std::int64_t count) const { return before_count_ + std::to_string(count) + after_count_; }

  std::string bytes(std::int64_t count) const {
    std::string header("\x93NUMPY\x01\x00\x00\x00", kDictionaryStart);
    header[8] = kBytes - kDictionaryStart;
    header += dictionary(count);
    header.resize(kBytes - 1, ' ');
    return header + '\n';
  }

  bool operator==(const NpyHeader&) const = default;

 private:
  std::string before_count_;
  std::string after_count_;
};

}  // namespace spectral
