#include "average/totals.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spectral::gst {
namespace {

double in_unit(double power, const Layout& layout) {
  if (layout.domain == Domain::correlation || layout.output == Output::power) return power;
  if (layout.output == Output::magnitude) return std::sqrt(power);
  if (layout.output == Output::db) return std::max(10 * std::log10(power), layout.min_db);
  return layout.output == Output::ln ? std::log(power) : std::log10(power);
}

}  // namespace

Totals::Totals(const Layout& counted, const Average& average)
    : average_(average),
      length_(counted.row_bytes() / 4 - 1),
      values_(length_ * counted.rows_per_frame()),
      counts_(counted.rows_per_frame()),
      unstarted_(average.mode == AverageMode::exponential ? counts_.size() : 0) {}

void Totals::add(const float* result) {
  const bool is_exponential = average_.mode == AverageMode::exponential;
  for (std::size_t row = 0; row < counts_.size(); ++row, result += length_ + 1) {
    const double count = result[length_];
    if (count == 0) continue;
    const bool is_first = std::exchange(counts_[row], counts_[row] + count) == 0;
    const double kept = is_exponential ? std::pow(1 - average_.alpha, count) : 1;
    double* const values = &values_[row * length_];
    if (is_first && is_exponential) --unstarted_;
    for (std::size_t at = 0; at < length_; ++at) {
      values[at] = is_first                            ? result[at] / (is_exponential ? average_.alpha : 1)
                   : average_.mode == AverageMode::max ? std::max<double>(values[at], result[at])
                                                       : values[at] * kept + result[at];
    }
  }
}

Block Totals::take(const Layout& output) {
  const std::shared_ptr<std::byte> bytes = pool_.take(4 * values_.size());
  auto* const floats = reinterpret_cast<float*>(bytes.get());
  for (std::size_t at = 0; at < values_.size(); ++at) {
    const double count = counts_[at / length_];
    floats[at] =
        count == 0
            ? NAN
            : static_cast<float>(in_unit(values_[at] / (average_.mode == AverageMode::mean ? count : 1), output));
  }
  if (average_.mode != AverageMode::exponential) std::ranges::fill(counts_, 0);
  return {bytes, nullptr};
}

}  // namespace spectral::gst
