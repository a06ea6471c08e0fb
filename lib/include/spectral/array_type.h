// What an array holds: the type of its elements, and its axes by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spectral {

// Little-endian. `int24` has three bytes; `int24_in_32` has the low three of four.
enum class ElementType { float32, complex64, float64, uint8, int8, int16, int24, int24_in_32, int32 };

constexpr int element_bytes(ElementType type) {
  constexpr int kBytes[] = {4, 8, 8, 1, 1, 2, 3, 4, 4};
  return kBytes[static_cast<int>(type)];
}

struct NamedAxis {
  std::string name;
  std::int64_t size = 1;
  std::string unit{};  // Of the coordinates. Empty where they only count.
  double start = 0;
  double step = 1;
  std::vector<double> values{};  // The coordinates, where they are not evenly spaced.

  double at(std::int64_t index) const {
    return values.empty() ? start + step * static_cast<double>(index) : values[static_cast<std::size_t>(index)];
  }
  bool operator==(const NamedAxis&) const = default;
};

struct ArrayType {
  ElementType element = ElementType::float32;
  std::vector<NamedAxis> axes{};  // The last varies fastest.

  std::int64_t bytes() const {
    std::int64_t count = element_bytes(element);
    for (const NamedAxis& axis : axes) count *= axis.size;
    return count;
  }
  bool operator==(const ArrayType&) const = default;
};

}  // namespace spectral
