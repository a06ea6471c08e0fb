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

  explicit NpyHeader(const Layout& layout) : NpyHeader(frame_type(layout)) {}

  // Frames of float32, complex64 or float64. Transposed, the same bytes are an array whose last axis counts them.
  explicit NpyHeader(const ArrayType& frame, bool is_transposed = false) {
    std::string sizes;
    for (const NamedAxis& axis : frame.axes)
      sizes = is_transposed ? text(axis.size, ", ", sizes) : text(sizes, ", ", axis.size);
    const char* const element = frame.element == ElementType::complex64 ? "<c8"
                                : frame.element == ElementType::float64 ? "<f8"
                                                                        : "<f4";
    before_count_ = text("{'descr': '", element, "', 'fortran_order': ", is_transposed ? "True" : "False",
                         ", 'shape': (", is_transposed ? sizes : "");
    after_count_ = text(sizes.empty() ? "," : is_transposed ? "" : sizes, "), }");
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
