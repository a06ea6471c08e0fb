#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <vector>

namespace spectral::gst {

// The means of some spectra, as the fields `magnitude` and `phase` of GStreamer's `spectrum` message hold them.
class SpectrumMeans {
 public:
  SpectrumMeans(int channels, int bands) : bands_(bands), sums_(std::size_t{1} * channels * bands) {}

  void add(const float* spectra, std::int64_t frames);
  // Sets the field to the means plus `offset`: a list, or with `as_channels` an array of arrays. Then starts afresh.
  void move_to(GstStructure* message, const char* field, double offset, bool as_channels);
  void clear();

 private:
  std::size_t bands_;
  std::vector<double> sums_;
  std::int64_t frames_ = 0;
};

}  // namespace spectral::gst
