// Which response leads from which input to which output.
#pragma once

#include <vector>

#include "core/definition.h"
#include "steps/convolve/passes.h"

namespace spectral {

class Routing {
 public:
  // `convolve` is resolved. Throws unless its responses suit so many inputs.
  Routing(const Convolve& convolve, int inputs);

  int inputs() const { return inputs_; }
  int outputs() const { return outputs_; }
  Int64 length() const { return length_; }
  // Real ones. A complex response counts as three: its real part, its imaginary part, and the negative of that.
  int responses() const { return given_ * (table_->is_complex ? 3 : 1); }

  // [responses][length]
  std::vector<float> taps() const;
  // [outputs][as many for each]
  std::vector<Path> paths() const;

  bool operator==(const Routing& other) const;

 private:
  std::shared_ptr<const Table> table_;
  bool is_by_rows_;  // Whether each row of the table is a response.
  Int64 length_;
  int given_;
  int inputs_;
  int outputs_;
  bool is_matrix_ = false;
};

}  // namespace spectral
