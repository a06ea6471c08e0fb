#include "core/geometry.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/portable.h"
#include "core/window.h"
#include "spectral/require.h"

namespace spectral {
namespace {

void check_axis(const Axis& axis, int limit) {
  require(axis.fft_size >= 1 && axis.fft_size <= limit, "the input's FFT size ", axis.fft_size, " is outside 1 to ",
          limit);
  require(axis.size >= 1 && axis.offset >= 0 && axis.offset <= axis.fft_size - axis.size, "the input's window of ",
          axis.size, " samples at ", axis.offset, " does not fit in its FFT size ", axis.fft_size);
  require(axis.step >= 1, "the input's step ", axis.step, " is under 1");
}

void check_bins(const Layout& layout) {
  const bool audio = layout.dimensions == 1;
  require(layout.domain != Domain::pitch && layout.domain != Domain::shift, "only peaks are of a pitch or a shift");
  if (has_frequency_bins(layout)) {
    require(layout.bins >= 1 && layout.first_bin >= 0 && layout.first_bin <= whole_bins(layout) - layout.bins &&
                (audio || layout.bins == whole_bins(layout)) &&
                layout.output <= (has_powers(layout) ? Output::phase : Output::complex),
            "the input's ", layout.bins, " bins from ", layout.first_bin, " on do not suit its FFT size ",
            layout.x.fft_size, ", or its output");
  } else if (layout.domain == Domain::correlation) {
    require(layout.bins == layout.x.fft_size && layout.first_bin == 0 &&
                layout.output == (layout.iq ? Output::complex : Output::magnitude),
            "the input's bins or output do not suit a correlation");
  } else {
    require(audio && layout.bins >= 1 && layout.bins <= kMaxBands && layout.output != Output::complex &&
                layout.output != Output::phase,
            "the input's bins or output do not suit bands");
    require(layout.domain != Domain::mel || (layout.min_frequency >= 0 && layout.min_frequency < layout.max_frequency &&
                                             std::isfinite(layout.max_frequency)),
            "the input's frequencies do not suit mel bands");
  }
  require(!layout.row_type || layout.row_type->bytes() == std::int64_t{layout.bins} * layout.y.fft_size *
                                                              (layout.output == Output::complex ? 8 : 4),
          "the input's axes do not suit its ", layout.bins, " bins");
}

void check_taps(const Layout& layout) {
  const auto fit = [](int taps, int room) { return taps >= 1 && taps <= room; };
  require(layout.dimensions == 1
              ? layout.x.offset == 0 && layout.taps_y == 0 && fit(layout.taps, layout.x.fft_size - layout.x.size + 1)
              : fit(layout.taps, room_for_taps(layout.x)) && fit(layout.taps_y, room_for_taps(layout.y)),
          "the input's ", layout.taps, " taps do not fit in its padding");
}

void check_row_type(const Layout& layout) {
  require(layout.content != Content::frames && layout.content != Content::peaks, "frames and peaks have no other axes");
  double values = 1;
  for (const NamedAxis& axis : layout.row_type->axes) {
    require(axis.size >= 1 && (axis.values.empty() || std::ssize(axis.values) == axis.size), "the input's axis ",
            axis.name, " has a size of ", axis.size, " and ", axis.values.size(), " values");
    values *= static_cast<double>(axis.size);
  }
  require(values < 1 << 30, "the input's axes make a row of ", values, " values, and the limit is under 2^30");
}

}  // namespace

Axis make_axis(Named size, double overlap, Named step, Named fft_size, int limit) {
  require(size.value >= 1 && size.value <= limit, size.name, "=", size.value, " is out of range: use 1 to ", limit);
  require(overlap >= 0 && overlap < 1, "overlap=", overlap, " is out of range: use at least 0 and less than 1");
  require(step.value >= 0, step.name, "=", step.value, " is negative: use 1 or more, or 0 to follow overlap");
  require(fft_size.value <= limit, fft_size.name, "=", fft_size.value, " is past the limit: use at most ", limit);
  require(fft_size.value == 0 || fft_size.value == -1 || fft_size.value >= size.value, fft_size.name, "=",
          fft_size.value, " is less than ", size.name, "=", size.value, ": use at least ", size.value,
          ", 0 for no padding or -1 for the next power of two");
  Axis axis{.size = size.value, .step = step.value, .fft_size = fft_size.value};
  if (step.value == 0) axis.step = std::max(1, static_cast<int>(std::floor(size.value * (1 - overlap) + 0.5 + 1e-6)));
  if (fft_size.value == 0) axis.fft_size = size.value;
  if (fft_size.value == -1) axis.fft_size = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size.value)));
  return axis;
}

int internal::quick_fft_size(int size) {
  const int step = std::max(4, static_cast<int>(std::bit_floor(static_cast<unsigned>(size))) / 16);
  for (size = round_up(size, step); largest_prime_factor(size) > 5;) size += step;
  return size;
}

void check_band(double min_frequency, double max_frequency) {
  require(min_frequency <= max_frequency, "min-frequency=", min_frequency, " is above max-frequency=", max_frequency,
          ": lower the one or raise the other");
}

void check_frame_bytes(const Layout& layout) {
  constexpr double kGib = 1 << 30;
  double rows = 0;
  for (const Grid& grid : layout.grids)
    rows += 1.0 * grid.columns * grid.rows * static_cast<double>(grid.components.size());
  const double gib = rows * static_cast<double>(layout.row_bytes()) / kGib;
  if (gib < 4) return;
  const std::string size = text(std::round(gib * 10) / 10, " GiB, and the limit is under 4 GiB: ");
  const std::string peaks = layout.content == Content::peaks ? text(" and max-peaks=", layout.max_peaks) : "";
  if (layout.dimensions == 1) {
    throw SettingsError(text("one frame of ", rows, " channels at fft-size=", layout.x.fft_size, peaks, " takes ", size,
                             "lower fft-size, or select fewer channels"));
  }
  throw SettingsError(text("one picture of ", rows, " tiles at fft-width=", layout.x.fft_size,
                           " fft-height=", layout.y.fft_size, peaks, " takes ", size, "raise step-x=", layout.x.step,
                           " and step-y=", layout.y.step, " (lower overlap), or use less padding or fewer components"));
}

void check_layout(const Layout& layout) {
  const bool audio = layout.dimensions == 1;
  require(audio || layout.dimensions == 2, "the input has ", layout.dimensions, " dimensions, not 1 or 2");
  require(layout.content != Content::samples, "the input is a signal or a picture: cut it into frames or tiles");
  check_axis(layout.x, audio ? kMaxFrameSize : kMaxTileSide);
  check_axis(layout.y, audio ? 1 : kMaxTileSide);
  require(resolve(layout.window) == layout.window, "the input's window-param does not suit its window");
  require(audio || layout.window.kind != WindowKind::custom, "2-D input cannot have a custom window");
  check_window_size(layout.window, layout.x.size);
  require(layout.rate >= 1 && std::isfinite(layout.center_frequency),
          "the input has no valid rate or center-frequency");
  require(audio || (!layout.iq && layout.rate == 1), "2-D input cannot be IQ or have a sample rate");
  require(!layout.grids.empty() && (!audio || layout.grids.size() == 1), "the input has ", layout.grids.size(),
          " grids");
  for (const Grid& grid : layout.grids) {
    require(grid.columns >= 1 && grid.rows >= 1 && (!audio || (grid.columns == 1 && grid.rows == 1)),
            "the input has a grid of ", grid.columns, " x ", grid.rows, " tiles");
    require(!grid.components.empty() && grid.components.size() <= kMaxChannels, "the input has ",
            grid.components.size(), " channels: use 1 to ", kMaxChannels);
  }
  if (layout.taps != 0 || layout.taps_y != 0) check_taps(layout);
  require(layout.pixel_size > 0 && layout.dt > 0 && std::isnormal(layout.pixel_size / layout.dt),
          "the input has no valid pixel-size or dt");
  require(!layout.is_counted || layout.content == Content::bins, "only bins can be counted");
  if (layout.row_type) check_row_type(layout);
  if (layout.content == Content::bins) {
    check_bins(layout);
    require(std::isfinite(layout.min_db), "the input's min-db is not finite");
  }
  require(layout.peak_extras.size() <= (layout.content == Content::peaks ? 2 : 0), "the input has ",
          layout.peak_extras.size(), " extra values for each peak");
  if (layout.content == Content::peaks) {
    require(layout.max_peaks >= 1 && layout.max_peaks <= kMaxPeaks, "the input's max-peaks=", layout.max_peaks,
            " is outside 1 to ", kMaxPeaks);
  }
  check_frame_bytes(layout);
}

}  // namespace spectral
