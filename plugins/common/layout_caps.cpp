#include "common/layout_caps.h"

#include <spectral/recipe.h>

#include <algorithm>
#include <numeric>

#include "common/choices.h"

namespace spectral::gst {
namespace {

constexpr std::array kMediaTypes{kFramesCaps, kBinsCaps, kPeaksCaps};  // In the order of Content.

// Calls `visit(name, member)` for each scalar field. Those that decide which others there are come first.
template <class L, class Visit>
void each_field(L& layout, const Visit& visit) {
  visit("dimensions", layout.dimensions);
  if (layout.dimensions == 1) {
    visit("rate", layout.rate);
    visit("iq", layout.iq);
    visit("center-frequency", layout.center_frequency);
    visit("frame-size", layout.x.size);
    visit("hop-size", layout.x.step);
    visit("fft-size", layout.x.fft_size);
    visit("window-offset", layout.x.offset);
    visit("origin", layout.x.origin);
    visit("taps", layout.taps);
  } else {
    visit("tile-width", layout.x.size);
    visit("tile-height", layout.y.size);
    visit("step-x", layout.x.step);
    visit("step-y", layout.y.step);
    visit("fft-width", layout.x.fft_size);
    visit("fft-height", layout.y.fft_size);
    visit("origin-x", layout.x.origin);
    visit("origin-y", layout.y.origin);
  }
  visit("window", layout.window.kind);
  visit("window-param", layout.window.parameter);
  if (layout.content == Content::frames) return;
  visit("output", layout.output);
  visit("scaling", layout.scaling);
  visit("min-db", layout.min_db);
  visit("first-bin", layout.first_bin);
  visit("bins", layout.bins);
  visit("domain", layout.domain);
  if (layout.domain == Domain::correlation) visit("weighting", layout.weighting);
  if (layout.domain == Domain::mel) {
    visit("mel-scale", layout.mel_scale);
    visit("min-frequency", layout.min_frequency);
    visit("max-frequency", layout.max_frequency);
  }
  if (layout.content == Content::peaks) visit("max-peaks", layout.max_peaks);
}

template <class T>
void write(GstStructure* fields, const char* name, T value) {
  if constexpr (std::is_enum_v<T>) gst_structure_set(fields, name, G_TYPE_STRING, name_of(value), nullptr);
  if constexpr (std::is_same_v<T, bool>) gst_structure_set(fields, name, G_TYPE_BOOLEAN, gboolean{value}, nullptr);
  if constexpr (std::is_same_v<T, int>) gst_structure_set(fields, name, G_TYPE_INT, value, nullptr);
  if constexpr (std::is_same_v<T, double>) gst_structure_set(fields, name, G_TYPE_DOUBLE, value, nullptr);
}

template <class T>
bool read(const GstStructure* fields, const char* name, T& value) {
  int number = 0;
  if constexpr (std::is_enum_v<T>) {
    const auto& names = Choices<T>::names;
    const auto* found = std::ranges::find_if(
        names, [&](const char* each) { return g_strcmp0(each, gst_structure_get_string(fields, name)) == 0; });
    if (found == names.end()) return false;
    number = static_cast<int>(found - names.begin());
  } else if constexpr (std::is_same_v<T, bool>) {
    if (gst_structure_get_boolean(fields, name, &number) == FALSE) return false;
  } else if (gst_structure_get_int(fields, name, &number) == FALSE) {
    if constexpr (std::is_same_v<T, double>) return gst_structure_get_double(fields, name, &value) != FALSE;
    return false;
  }
  value = static_cast<T>(number);
  return true;
}

GValue to_array(const std::vector<int>& numbers) {
  GValue array = G_VALUE_INIT;
  g_value_init(&array, GST_TYPE_ARRAY);
  for (const int number : numbers) {
    GValue item = G_VALUE_INIT;
    g_value_set_int(g_value_init(&item, G_TYPE_INT), number);
    gst_value_array_append_and_take_value(&array, &item);
  }
  return array;
}

std::vector<int> to_numbers(const GValue* array, const char* name) {
  require_stream(array != nullptr && GST_VALUE_HOLDS_ARRAY(array), "the input's caps have no array ", name);
  std::vector<int> numbers(gst_value_array_get_size(array));
  for (guint index = 0; index < numbers.size(); ++index) {
    const GValue* item = gst_value_array_get_value(array, index);
    require_stream(G_VALUE_HOLDS_INT(item), "the input's caps have something other than integers in ", name);
    numbers[index] = g_value_get_int(item);
  }
  return numbers;
}

void write_grids(GstStructure* fields, const Layout& layout) {
  if (layout.dimensions == 1) {
    write(fields, "channels", static_cast<int>(layout.rows_per_frame()));
    GValue numbers = to_array(layout.grids[0].components);
    return gst_structure_take_value(fields, "channel-numbers", &numbers);
  }
  GValue grids = to_array({});
  for (const Grid& grid : layout.grids) {
    std::vector numbers{grid.columns, grid.rows};
    numbers.insert(numbers.end(), grid.components.begin(), grid.components.end());
    GValue item = to_array(numbers);
    gst_value_array_append_and_take_value(&grids, &item);
  }
  gst_structure_take_value(fields, "grids", &grids);
}

std::vector<Grid> read_grids(const GstStructure* fields, int dimensions) {
  if (dimensions == 1)
    return {{.components = to_numbers(gst_structure_get_value(fields, "channel-numbers"), "channel-numbers")}};
  const GValue* array = gst_structure_get_value(fields, "grids");
  require_stream(array != nullptr && GST_VALUE_HOLDS_ARRAY(array), "the input's caps have no array grids");
  std::vector<Grid> grids;
  for (guint index = 0; index < gst_value_array_get_size(array); ++index) {
    const std::vector<int> numbers = to_numbers(gst_value_array_get_value(array, index), "grids");
    require_stream(numbers.size() >= 3, "each of the input's grids needs columns, rows and a component");
    grids.push_back({numbers[0], numbers[1], {numbers.begin() + 2, numbers.end()}});
  }
  return grids;
}

}  // namespace

std::vector<int> frame_shape(const Layout& layout) {
  const Grid& grid = layout.grids.front();
  std::vector shape{static_cast<int>(layout.rows_per_frame())};
  if (layout.dimensions == 2 && layout.grids.size() == 1)
    shape = {grid.rows, grid.columns, static_cast<int>(grid.components.size())};
  if (layout.dimensions == 2 || layout.content == Content::peaks) shape.push_back(layout.row_height());
  shape.push_back(layout.row_width());
  return shape;
}

Caps to_caps(const Layout& layout, const GstCaps* input) {
  GstStructure* fields = gst_structure_new_empty(kMediaTypes.at(static_cast<std::size_t>(layout.content)));
  gst_structure_set(fields, "format", G_TYPE_STRING, layout.is_complex() ? "complex64" : "float32", nullptr);
  GValue shape = to_array(frame_shape(layout));
  gst_structure_take_value(fields, "shape", &shape);
  each_field(layout, [&](const char* name, auto value) { write(fields, name, value); });
  write_grids(fields, layout);
  for (const char* name : {"width", "height", "framerate"}) {
    if (const GValue* value = gst_structure_get_value(gst_caps_get_structure(input, 0), name))
      gst_structure_set_value(fields, name, value);
  }
  return Caps(gst_caps_new_full(fields, nullptr));
}

Layout to_layout(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const auto* type =
      std::ranges::find_if(kMediaTypes, [&](const char* name) { return gst_structure_has_name(fields, name); });
  require_stream(type != kMediaTypes.end(), "the input is ", gst_structure_get_name(fields),
                 ", not frames, bins or peaks");
  Layout layout{.content = static_cast<Content>(type - kMediaTypes.begin())};
  each_field(layout, [&](const char* name, auto& value) {
    require_stream(read(fields, name, value), "the input's caps have no valid ", name);
  });
  layout.grids = read_grids(fields, layout.dimensions);
  layout = layout_of({Rows{layout}, {}});
  const GValue* shape = gst_structure_get_value(fields, "shape");
  require_stream(shape == nullptr || to_numbers(shape, "shape") == frame_shape(layout),
                 "the input's caps have a shape that their other fields contradict");
  return layout;
}

}  // namespace spectral::gst
