#include "negotiation/layout_caps.h"

#include <spectral/recipe.h>

#include <algorithm>
#include <array>

#include "steps/peaks/table.h"

namespace spectral::gst {
namespace {

constexpr std::array kMediaTypes{kFramesCaps, kBinsCaps, kPeaksCaps};  // In the order of Content.

// What caps call each enumerator, in their order. These names are stored, so they do not follow those of properties.
template <class Enum>
constexpr std::array<const char*, 0> kNames{};
template <>
constexpr std::array kNames<WindowKind>{"hann",    "rectangular", "hamming", "blackman", "blackman-harris",
                                        "flattop", "kaiser",      "tukey",   "sine",     "optimal-hamming",
                                        "custom",  "povey"};
template <>
constexpr std::array kNames<Output>{"complex", "magnitude", "power", "db", "phase", "log10", "ln"};
template <>
constexpr std::array kNames<Scaling>{"none", "ortho", "amplitude", "density"};
template <>
constexpr std::array kNames<Domain>{"spectrum",       "mel",   "correlation", "levels", "bands", "cepstrum",
                                    "cross-spectrum", "pitch", "shift"};
template <>
constexpr std::array kNames<MelScale>{"slaney", "htk", "kaldi"};
template <>
constexpr std::array kNames<Weighting>{"none", "phase", "partial"};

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
  if (layout.domain == Domain::correlation || layout.domain == Domain::cross_spectrum)
    visit("weighting", layout.weighting);
  if (layout.domain == Domain::mel) {
    visit("mel-scale", layout.mel_scale);
    visit("min-frequency", layout.min_frequency);
    visit("max-frequency", layout.max_frequency);
  }
  if (layout.content == Content::peaks) visit("max-peaks", layout.max_peaks);
}

template <class T>
void write(GstStructure* fields, const char* name, T value) {
  if constexpr (std::is_enum_v<T>)
    gst_structure_set(fields, name, G_TYPE_STRING, kNames<T>.at(static_cast<std::size_t>(value)), nullptr);
  if constexpr (std::is_same_v<T, bool>) gst_structure_set(fields, name, G_TYPE_BOOLEAN, gboolean{value}, nullptr);
  if constexpr (std::is_same_v<T, int>) gst_structure_set(fields, name, G_TYPE_INT, value, nullptr);
  if constexpr (std::is_same_v<T, double>) gst_structure_set(fields, name, G_TYPE_DOUBLE, value, nullptr);
}

std::optional<int> number_of(const char* name, std::span<const char* const> names) {
  const auto found = std::ranges::find_if(names, [&](const char* each) { return g_strcmp0(each, name) == 0; });
  return found != names.end() ? std::optional(static_cast<int>(found - names.begin())) : std::nullopt;
}

template <class T>
bool read(const GstStructure* fields, const char* name, T& value) {
  int number = 0;
  if constexpr (std::is_enum_v<T>) {
    const std::optional<int> found = number_of(gst_structure_get_string(fields, name), kNames<T>);
    if (!found) return false;
    number = *found;
  } else if constexpr (std::is_same_v<T, bool>) {
    if (gst_structure_get_boolean(fields, name, &number) == FALSE) return false;
  } else if (gst_structure_get_int(fields, name, &number) == FALSE) {
    if constexpr (std::is_same_v<T, double>) return gst_structure_get_double(fields, name, &value) != FALSE;
    return false;
  }
  value = static_cast<T>(number);
  return true;
}

template <class T = int>
GValue to_array(const std::vector<T>& numbers) {
  GValue array = G_VALUE_INIT;
  g_value_init(&array, GST_TYPE_ARRAY);
  for (const T number : numbers) {
    GValue item = G_VALUE_INIT;
    if constexpr (std::is_same_v<T, int>) g_value_set_int(g_value_init(&item, G_TYPE_INT), number);
    if constexpr (std::is_same_v<T, double>) g_value_set_double(g_value_init(&item, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(&array, &item);
  }
  return array;
}

// The items of the array `name`, which all have the type `type`.
std::vector<const GValue*> items_of(const GValue* array, GType type, const char* name) {
  require_stream(array != nullptr && GST_VALUE_HOLDS_ARRAY(array), "the input's caps have no array ", name);
  std::vector<const GValue*> items(gst_value_array_get_size(array));
  for (guint index = 0; const GValue*& item : items) {
    item = gst_value_array_get_value(array, index++);
    require_stream(G_VALUE_HOLDS(item, type), "the input's caps have something other than ",
                   type == G_TYPE_INT ? "integers" : g_type_name(type), " in ", name);
  }
  return items;
}

std::vector<int> to_numbers(const GValue* array, const char* name) {
  std::vector<int> numbers;
  for (const GValue* item : items_of(array, G_TYPE_INT, name)) numbers.push_back(g_value_get_int(item));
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
  std::vector<Grid> grids;
  for (const GValue* grid : items_of(gst_structure_get_value(fields, "grids"), GST_TYPE_ARRAY, "grids")) {
    const std::vector<int> numbers = to_numbers(grid, "grids");
    require_stream(numbers.size() >= 3, "each of the input's grids needs columns, rows and a component");
    grids.push_back({numbers[0], numbers[1], {numbers.begin() + 2, numbers.end()}});
  }
  return grids;
}

// Calls `visit(name, member, usual)` for each scalar field that is there only if it says something.
template <class L, class Visit>
void each_option(L& layout, const Visit& visit) {
  visit("symmetric", layout.window.symmetric, false);
  if (layout.dimensions == 1) return;
  visit("taps-x", layout.taps, 0);
  visit("taps-y", layout.taps_y, 0);
  visit("pixel-size", layout.pixel_size, 1.0);
  visit("dt", layout.dt, 1.0);
}

// Those, and the arrays of which the same holds.
void write_options(GstStructure* fields, const Layout& layout) {
  each_option(layout, [&](const char* name, auto value, auto usual) {
    if (value != usual) write(fields, name, value);
  });
  if (!layout.window.values.empty()) {
    GValue values = to_array(std::vector<double>(layout.window.values.begin(), layout.window.values.end()));
    gst_structure_take_value(fields, "window-values", &values);
  }
  if (layout.peak_extras.empty()) return;
  GValue names = to_array({});
  for (const PeakExtra extra : layout.peak_extras) {
    GValue item = G_VALUE_INIT;
    g_value_set_static_string(g_value_init(&item, G_TYPE_STRING), kPeakExtraNames.at(static_cast<std::size_t>(extra)));
    gst_value_array_append_and_take_value(&names, &item);
  }
  gst_structure_take_value(fields, "extra-values", &names);
}

void read_options(const GstStructure* fields, Layout& layout) {
  each_option(layout, [&](const char* name, auto& value, auto /*usual*/) { read(fields, name, value); });
  if (const GValue* values = gst_structure_get_value(fields, "window-values")) {
    for (const GValue* item : items_of(values, G_TYPE_DOUBLE, "window-values"))
      layout.window.values.push_back(static_cast<float>(g_value_get_double(item)));
  }
  const GValue* names = gst_structure_get_value(fields, "extra-values");
  if (names == nullptr) return;
  for (const GValue* item : items_of(names, G_TYPE_STRING, "extra-values")) {
    const std::optional<int> number = number_of(g_value_get_string(item), kPeakExtraNames);
    require_stream(number.has_value(), "the input's caps have no valid extra-values");
    layout.peak_extras.push_back(static_cast<PeakExtra>(*number));
  }
}

void write_row_axes(GstStructure* fields, const ArrayType& row_type) {
  GValue axes = to_array({});
  for (const NamedAxis& axis : row_type.axes) {
    GstStructure* own = gst_structure_new("axis", "name", G_TYPE_STRING, axis.name.c_str(), "size", G_TYPE_INT,
                                          static_cast<int>(axis.size), "start", G_TYPE_DOUBLE, axis.start, "step",
                                          G_TYPE_DOUBLE, axis.step, nullptr);
    if (!axis.unit.empty()) gst_structure_set(own, "unit", G_TYPE_STRING, axis.unit.c_str(), nullptr);
    if (!axis.values.empty()) {
      GValue values = to_array(axis.values);
      gst_structure_take_value(own, "values", &values);
    }
    GValue item = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&item, GST_TYPE_STRUCTURE), own);
    gst_value_array_append_and_take_value(&axes, &item);
  }
  gst_structure_take_value(fields, "row-axes", &axes);
}

NamedAxis read_axis(const GstStructure* fields) {
  NamedAxis axis;
  int size = 0;
  require_stream(fields != nullptr && gst_structure_get_string(fields, "name") != nullptr &&
                     read(fields, "size", size) && read(fields, "start", axis.start) && read(fields, "step", axis.step),
                 "each of the input's row-axes needs a name, a size, a start and a step");
  axis.name = gst_structure_get_string(fields, "name");
  axis.size = size;
  if (const char* unit = gst_structure_get_string(fields, "unit")) axis.unit = unit;
  if (const GValue* values = gst_structure_get_value(fields, "values")) {
    for (const GValue* item : items_of(values, G_TYPE_DOUBLE, "values"))
      axis.values.push_back(g_value_get_double(item));
  }
  return axis;
}

std::optional<ArrayType> read_row_type(const GstStructure* fields) {
  const GValue* axes = gst_structure_get_value(fields, "row-axes");
  if (axes == nullptr) return std::nullopt;
  ArrayType type{g_strcmp0(gst_structure_get_string(fields, "format"), "complex64") == 0 ? ElementType::complex64
                                                                                         : ElementType::float32};
  for (const GValue* item : items_of(axes, GST_TYPE_STRUCTURE, "row-axes"))
    type.axes.push_back(read_axis(gst_value_get_structure(item)));
  return type;
}

}  // namespace

std::vector<int> frame_shape(const Layout& layout) {
  std::vector<int> shape;
  for (const NamedAxis& axis : frame_type(layout).axes) shape.push_back(static_cast<int>(axis.size));
  return shape;
}

Caps to_caps(const Layout& layout, const GstCaps* input) {
  GstStructure* fields = gst_structure_new_empty(kMediaTypes.at(static_cast<std::size_t>(layout.content)));
  gst_structure_set(fields, "format", G_TYPE_STRING, layout.is_complex() ? "complex64" : "float32", nullptr);
  GValue shape = to_array(frame_shape(layout));
  gst_structure_take_value(fields, "shape", &shape);
  each_field(layout, [&](const char* name, auto value) { write(fields, name, value); });
  write_grids(fields, layout);
  write_options(fields, layout);
  if (layout.row_type) write_row_axes(fields, *layout.row_type);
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
  layout.row_type = read_row_type(fields);
  read_options(fields, layout);
  layout = layout_of({Rows{layout}, {}});
  const GValue* shape = gst_structure_get_value(fields, "shape");
  require_stream(shape == nullptr || to_numbers(shape, "shape") == frame_shape(layout),
                 "the input's caps have a shape that their other fields contradict");
  return layout;
}

}  // namespace spectral::gst
