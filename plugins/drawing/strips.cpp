#include "drawing/strips.h"

#include <algorithm>
#include <cmath>

namespace spectral::gst {
namespace {

// NaN raises nothing.
void raise(std::span<float> levels, const float* others) {
  for (float& level : levels) level = std::max(level, *others++);
}

}  // namespace

std::pair<std::int64_t, std::int64_t> Strips::touched(double start, double end) const {
  const auto first = static_cast<std::int64_t>(std::floor((start - start_) / seconds_ + 1e-3));
  return {first, std::max(first, static_cast<std::int64_t>(std::floor((end - start_) / seconds_ - 1e-3)))};
}

void Strips::add(const float* frame, double start, double end) {
  if (strips_.empty()) end_ = start_ = start;
  end_ = std::max(end_, end);
  const auto most = static_cast<std::int64_t>(most_);
  for (; !scroll_ && touched(start, end).second >= most; seconds_ *= 2) {
    for (std::size_t index = 0; index + 1 < strips_.size(); ++index) {
      raise(strips_[index], strips_[index + 1].data());
      strips_.erase(strips_.begin() + static_cast<std::ptrdiff_t>(index) + 1);
    }
  }
  const auto [first, last] = touched(start, end);
  if (const std::int64_t old = last + 1 - most - first_; old > 0) {
    strips_.erase(strips_.begin(), strips_.begin() + std::min(old, std::ssize(strips_)));
    first_ += old;
  }
  while (std::ssize(strips_) <= last - first_) strips_.emplace_back(levels_, -HUGE_VALF);
  for (std::int64_t index = std::max(first, first_); index <= last; ++index) raise(strips_[index - first_], frame);
}

void Strips::read(double start, double end, std::span<float> maxima) const {
  std::ranges::fill(maxima, -HUGE_VALF);
  const auto [first, last] = touched(start, end);
  for (std::int64_t index = std::max(first, first_); index <= last && index - first_ < std::ssize(strips_); ++index)
    raise(maxima, strips_[index - first_].data());
}

}  // namespace spectral::gst
