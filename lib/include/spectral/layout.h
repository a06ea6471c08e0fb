// The shape and meaning of the bytes that a recipe gives. They are in C order, with complex values as (re, im).
#pragma once

#include <spectral/array_type.h>
#include <spectral/choices.h>
#include <spectral/error.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace spectral {

struct Window {
  WindowKind kind = WindowKind::hann;
  double parameter = -1;        // Kaiser's beta or Tukey's alpha. -1 is 8.6 and 0.5.
  std::vector<float> values{};  // For `custom`, which only frames take: one for each sample.
  bool symmetric = false;       // Otherwise it is periodic.

  bool operator==(const Window&) const = default;
};

// How one dimension of a signal or picture was cut into rows. All in samples.
struct Axis {
  int size = 1;      // Under the window.
  int step = 1;      // From one window to the next.
  int fft_size = 1;  // With the zero padding.
  int offset = 0;    // Where the window starts in the padded row.
  int origin = 0;    // Where the first window starts in the source.

  // Where the centre of window `index` lies in the source.
  std::int64_t center(std::int64_t index) const { return index * step + origin + size / 2; }
  bool operator==(const Axis&) const = default;
};

// Rows in the order [tile row][tile column][component]. Audio has one 1 x 1 grid, whose components are channels.
struct Grid {
  int columns = 1;
  int rows = 1;
  std::vector<int> components;  // Their numbers in the source.

  std::int64_t row_count() const { return std::int64_t{columns} * rows * static_cast<std::int64_t>(components.size()); }
  bool operator==(const Grid&) const = default;
};

// A row is one frame of one channel, or one tile of one component. A frame is the rows of all grids.
struct Layout {
  Content content = Content::frames;
  int dimensions = 1;
  Axis x;
  Axis y;
  Window window;
  std::vector<Grid> grids;

  int rate = 1;  // Samples a second; 1 for pictures.
  bool iq = false;
  double center_frequency = 0;

  // Bins and peaks. A 1-D row keeps `bins` bins of the whole spectrum, from `first_bin` on.
  Output output = Output::complex;
  Scaling scaling = Scaling::none;
  double min_db = -200;
  int first_bin = 0;
  int bins = 0;

  Domain domain = Domain::spectrum;
  // Mel bands have their corners evenly spaced from `min_frequency` to `max_frequency`.
  MelScale mel_scale = MelScale::slaney;
  double min_frequency = 0;
  double max_frequency = 0;
  Weighting weighting = Weighting::none;  // Of a correlation.
  bool is_counted = false;                // Whether each row ends in one more float, as after an Average.

  int max_peaks = 0;

  // The length of a FIR filter that the rows have been through, or 0. Such frames add up whole, with their padding.
  int taps = 0;

  AverageMode average = AverageMode::mean;  // That made counted rows.

  // Set by a step whose rows the members above do not describe. frame_type() describes those of every layout.
  std::optional<ArrayType> row_type{};
  std::vector<PeakExtra> peak_extras{};  // They follow the four values of each peak.
  int taps_y = 0;                        // The height of a FIR filter of tiles, whose width is `taps`.
  // The peaks of a Piv have their displacements in pixels times `pixel_size`, over `dt`.
  double pixel_size = 1;
  double dt = 1;

  bool is_complex() const {
    if (row_type) return row_type->element == ElementType::complex64;
    return content == Content::frames ? iq : content == Content::bins && output == Output::complex;
  }
  int row_width() const {
    if (content == Content::frames) return x.fft_size;
    return content == Content::bins ? bins : 4 + static_cast<int>(peak_extras.size());
  }
  int row_height() const { return content == Content::peaks ? max_peaks : y.fft_size; }
  std::int64_t row_bytes() const {
    return (row_type ? row_type->bytes() : std::int64_t{row_width()} * row_height() * (is_complex() ? 8 : 4)) +
           (is_counted ? 4 : 0);
  }
  std::int64_t rows_per_frame() const {
    std::int64_t count = 0;
    for (const Grid& grid : grids) count += grid.row_count();
    return count;
  }
  std::int64_t frame_bytes() const { return rows_per_frame() * row_bytes(); }
  bool operator==(const Layout&) const = default;
};

// One frame as an array. Grids of different sizes make one axis of tiles, and a counted row one axis of values.
SPECTRAL_API ArrayType frame_type(const Layout& layout);

}  // namespace spectral
