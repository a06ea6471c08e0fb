#include "steps/convolve/routing.h"

#include "core/geometry.h"

namespace spectral {

// An array does not say which axis counts the taps, so that is the longer one.
Routing::Routing(const Convolve& convolve, int inputs)
    : table_(convolve.responses),
      is_by_rows_(table_->is_array && table_->rows() < table_->columns),
      length_(static_cast<Int64>(is_by_rows_ ? table_->columns : table_->rows())),
      given_(static_cast<int>(is_by_rows_ ? table_->rows() : table_->columns)),
      inputs_(inputs),
      outputs_(inputs) {
  if (table_->is_complex) {
    require(inputs % 2 == 0 && (given_ == 1 || 2 * given_ == inputs) &&
                (convolve.outputs == 0 || convolve.outputs == inputs),
            "complex taps take pairs of channels as IQ, with one response for all pairs or one for each. There are ",
            given_, " responses, and the input has ", inputs, " channels");
  } else if ((given_ != 1 && given_ != inputs) || (convolve.outputs != 0 && convolve.outputs != inputs)) {
    outputs_ = convolve.outputs != 0 ? convolve.outputs : given_ / inputs;
    is_matrix_ = true;
    require(given_ == inputs * outputs_, "the response has ", given_, " channels and the input has ", inputs,
            convolve.outputs != 0 ? text(", so outputs=", outputs_, " needs ", inputs * outputs_)
                                  : ": use one, one for each, or one from each input to each output");
  }
  require(outputs_ <= kMaxChannels, "the response makes ", outputs_, " channels, and the limit is ", kMaxChannels);
  require(length_ * std::max(inputs, responses()) <= kMaxTableValues, "the response has ", length_, " taps for ",
          std::max(inputs, responses()), " channels, and the limit is ", kMaxTableValues, " in all");
}

std::vector<float> Routing::taps() const {
  std::vector<float> all(responses() * length_);
  for (Int64 tap = 0; tap < length_; ++tap) {
    for (Int64 response = 0; response < given_; ++response) {
      const std::complex<float> value =
          table_->values[is_by_rows_ ? response * length_ + tap : tap * given_ + response];
      all[response * length_ + tap] = value.real();
      if (!table_->is_complex) continue;
      all[(given_ + response) * length_ + tap] = value.imag();
      all[(Int64{2} * given_ + response) * length_ + tap] = -value.imag();
    }
  }
  return all;
}

std::vector<Path> Routing::paths() const {
  std::vector<Path> all;
  for (int output = 0; output < outputs_; ++output) {
    if (table_->is_complex) {
      const int response = output / 2 % given_;
      all.push_back({output, response});
      all.push_back({output ^ 1, (2 - output % 2) * given_ + response});
    } else if (is_matrix_) {
      for (int input = 0; input < inputs_; ++input) all.push_back({input, input * outputs_ + output});
    } else {
      all.push_back({output, output % given_});
    }
  }
  return all;
}

bool Routing::operator==(const Routing& other) const {
  return inputs_ == other.inputs_ && outputs_ == other.outputs_ && (table_ == other.table_ || *table_ == *other.table_);
}

}  // namespace spectral
