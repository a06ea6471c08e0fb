#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>

namespace spectral {

// A struct of kernel arguments. Only the step that it belongs to knows its type.
template <std::size_t Capacity>
class Arguments {
 public:
  Arguments() = default;
  template <class T>
  Arguments(const T& value) : size_(sizeof(T)) {  // NOLINT(google-explicit-constructor)
    static_assert(sizeof(T) <= Capacity && std::is_trivially_copyable_v<T>);
    new (bytes_.data()) T(value);
  }

  template <class T>
  const T& as() const {
    return *std::launder(reinterpret_cast<const T*>(bytes_.data()));
  }
  const std::byte* data() const { return bytes_.data(); }
  std::size_t size() const { return size_; }

  // For a struct whose first member is the address of a table.
  void point_to(const float* table) { std::memcpy(bytes_.data(), &table, sizeof table); }

 private:
  alignas(8) std::array<std::byte, Capacity> bytes_{};
  std::size_t size_ = 0;
};

using StageValues = Arguments<64>;
using SourceArgs = Arguments<160>;

}  // namespace spectral
