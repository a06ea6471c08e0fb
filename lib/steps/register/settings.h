#pragma once

#include <memory>
#include <string>

namespace spectral {

struct Table;

enum class RegisterOutput { shift, picture };

// Pictures to their shifts against a reference, or to the pictures with those undone. It is the only step of a Stream,
// and tiles_for() gives the source.
struct Register {
  RegisterOutput output = RegisterOutput::shift;
  std::string reference_location{};  // Without one, the reference is the first picture.
  double min_frequency = 0;
  double max_frequency = 0.3;
  double regularization = 10;
  std::shared_ptr<const Table> reference{};  // The library's own.

  bool operator==(const Register&) const = default;
};

}  // namespace spectral
