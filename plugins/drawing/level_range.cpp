#include "drawing/level_range.h"

#include <algorithm>
#include <vector>

#include "spectral/require.h"

namespace spectral::gst {
namespace {

constexpr double kRoundDb = 5;
constexpr double kLeastSpanDb = 20;

}  // namespace

LevelRange::LevelRange(double min_db, double max_db, double most_span_db)
    : min_db_(min_db), max_db_(max_db), most_span_db_(most_span_db) {
  require(min_db < max_db && low() < high() && std::isfinite(high() - low()), "min-db=", min_db,
          " must lie under max-db=", max_db);
}

void LevelRange::fit(std::span<const float> levels, double hidden) {
  if (std::isfinite(min_db_) && std::isfinite(max_db_)) return;
  std::vector<float> finite;
  std::ranges::copy_if(levels, std::back_inserter(finite), [](float level) { return std::isfinite(level); });
  if (finite.empty()) return;
  const auto floor = finite.begin() + static_cast<std::ptrdiff_t>(hidden * static_cast<double>(finite.size()));
  std::ranges::nth_element(finite, floor);
  floor_ = std::min(floor_, kRoundDb * std::floor(*floor / kRoundDb));
  top_ = std::max(top_, kRoundDb * std::ceil(*std::max_element(floor, finite.end()) / kRoundDb));
}

double LevelRange::low() const {
  return std::isfinite(min_db_) ? min_db_ : std::clamp(floor_, high() - most_span_db_, high() - kLeastSpanDb);
}

double LevelRange::high() const {
  return std::isfinite(max_db_) ? max_db_ : std::max(std::isfinite(top_) ? top_ : 0, min_db_ + kLeastSpanDb);
}

}  // namespace spectral::gst
