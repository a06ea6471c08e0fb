#include <spectral/layout.h>

#include "core/geometry.h"
#include "core/mel_scale.h"

namespace spectral {
namespace {

std::vector<NamedAxis> grid_axes(const Layout& layout) {
  if (layout.content == Content::samples && layout.dimensions == 2) return {};
  if (layout.grids.size() != 1) return {{"tile", layout.rows_per_frame()}};
  const Grid& grid = layout.grids.front();
  NamedAxis components{.name = layout.dimensions == 1 ? "channel" : "component",
                       .size = std::ssize(grid.components),
                       .values = {grid.components.begin(), grid.components.end()}};
  if (layout.dimensions == 1) return {components};
  const auto tiles = [size = layout.pixel_size](const char* name, int count, const Axis& axis) {
    return NamedAxis{name, count, size == 1 ? "pixels" : "m", size * static_cast<double>(axis.center(0)),
                     size * axis.step};
  };
  return {tiles("tile-y", grid.rows, layout.y), tiles("tile-x", grid.columns, layout.x), components};
}

NamedAxis mel_axis(const Layout& layout) {
  NamedAxis axis{"band", layout.bins, "Hz"};
  const double lowest = to_mel(layout.min_frequency, layout.mel_scale);
  const double spacing = (to_mel(layout.max_frequency, layout.mel_scale) - lowest) / (layout.bins + 1);
  for (int band = 1; band <= layout.bins; ++band)
    axis.values.push_back(layout.center_frequency + from_mel(lowest + band * spacing, layout.mel_scale));
  return axis;
}

std::vector<NamedAxis> signal_axes(const Layout& layout) {
  const int size = layout.x.fft_size;
  const int middle = size / 2;
  const double seconds = 1.0 / layout.rate;
  const double hz = 1.0 * layout.rate / size;
  if (layout.content == Content::frames) return {{"sample", size}};
  if (layout.domain == Domain::correlation) return {{"lag", size, "s", -middle * seconds, seconds}};
  if (layout.domain == Domain::mel) return {mel_axis(layout)};
  if (!has_frequency_bins(layout)) return {{"band", layout.bins}};
  return {{"frequency", layout.bins, "Hz", layout.center_frequency + (layout.first_bin - (layout.iq ? middle : 0)) * hz,
           hz}};
}

std::vector<NamedAxis> tile_axes(const Layout& layout) {
  const int width = layout.x.fft_size;
  const int height = layout.y.fft_size;
  if (layout.content == Content::frames) return {{"y", height, "pixels"}, {"x", width, "pixels"}};
  if (layout.domain == Domain::correlation)
    return {{"lag-y", height, "pixels", -std::floor(height / 2.0)},
            {"lag-x", width, "pixels", -std::floor(width / 2.0)}};
  NamedAxis lines{"frequency-y", height, "cycles a pixel"};
  for (int line = 0; line < height; ++line)
    lines.values.push_back(1.0 * (2 * line < height ? line : line - height) / height);
  return {lines, {"frequency-x", layout.bins, "cycles a pixel", 0, 1.0 / width}};
}

ArrayType type_of_rows(const Layout& layout) {
  if (layout.is_counted) return {ElementType::float32, {{"value", layout.row_bytes() / 4}}};
  if (layout.row_type) return *layout.row_type;
  if (layout.content == Content::peaks)
    return {ElementType::float32, {{"rank", layout.max_peaks}, {"field", layout.row_width()}}};
  return {layout.is_complex() ? ElementType::complex64 : ElementType::float32,
          layout.dimensions == 1 ? signal_axes(layout) : tile_axes(layout)};
}

}  // namespace

ArrayType frame_type(const Layout& layout) {
  ArrayType type = type_of_rows(layout);
  const std::vector<NamedAxis> grid = grid_axes(layout);
  type.axes.insert(type.axes.begin(), grid.begin(), grid.end());
  return type;
}

}  // namespace spectral
