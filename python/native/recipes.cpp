// Chains, checked for one kind of input, and what their results look like.
#include <map>

#include "core/steps.h"
#include "native/bindings.h"
#include "native/runner.h"
#include "steps/peaks/table.h"
#include "steps/tiles/pixels.h"

namespace spectral::python {
namespace {

using Parts = std::vector<Configured>;

StreamedRecipe recipe_of(Source source, std::span<const Configured> steps) {
  Recipe recipe{std::move(source)};
  for (const Configured& step : steps) recipe.steps.push_back(std::get<Step>(step.value));
  return {recipe, {}};
}

// Complex samples count as one channel.
StreamedRecipe for_signal(const Parts& parts, const std::string& dtype, int channels, int rate) {
  using enum SampleFormat;
  static const std::map<std::string, SampleFormat> formats{{"uint8", u8},      {"int8", s8},       {"int16", s16},
                                                           {"int32", s32},     {"float32", f32},   {"float64", f64},
                                                           {"complex64", f32}, {"complex128", f64}};
  const bool is_complex = dtype.starts_with("complex");
  const Signal signal{formats.at(dtype), channels * (is_complex ? 2 : 1), rate};
  const auto* const source = std::get_if<Source>(&parts.at(0).value);
  Frames frames = source != nullptr ? std::get<Frames>(*source) : frames_for(std::get<Step>(parts[0].value), signal);
  frames.iq |= is_complex;
  frames.signal = signal;
  return recipe_of(std::move(frames), std::span(parts).subspan(source != nullptr ? 1 : 0));
}

StreamedRecipe for_picture(const Parts& parts, const std::string& dtype, int height, int width, int components) {
  static const std::map<std::string, PixelWord> words{
      {"uint8", PixelWord::u8}, {"uint16", PixelWord::u16}, {"float32", PixelWord::f32}};
  require(components >= 1 && components <= kMaxComponents, "the pictures have ", components,
          " components along channel_axis: use 1 to ", kMaxComponents);
  Picture picture{words.at(dtype), components >= 3};
  const int bytes = word_bytes(picture.word);
  for (int index = 0; index < components; ++index) {
    picture.components.push_back({.width = width,
                                  .height = height,
                                  .pixel_stride = bytes * components,
                                  .bits = std::min(8 * bytes, 16),
                                  .offset = bytes * index});
  }
  const auto* const source = std::get_if<Source>(&parts.at(0).value);
  Tiles tiles = source != nullptr ? std::get<Tiles>(*source) : tiles_for(std::get<Step>(parts[0].value), picture);
  tiles.picture = std::move(picture);
  return recipe_of(std::move(tiles), std::span(parts).subspan(source != nullptr ? 1 : 0));
}

// Each with its name, size and unit, and then its start and step, or else its coordinates.
nb::list list_axes(const StreamedRecipe& recipe) {
  nb::list all;
  for (const NamedAxis& axis : frame_type(recipe.layouts.back()).axes)
    all.append(nb::make_tuple(axis.name, axis.size, axis.unit, axis.start, axis.step, axis.values));
  return all;
}

// Each with its place in a peak's slot, which is negative for a label.
nb::dict list_peak_columns(const StreamedRecipe& recipe) {
  nb::dict places;
  if (recipe.layouts.back().content != Content::peaks) return places;
  for (const Column& column : peak_columns(recipe.layouts.back())) places[column.name] = column.place - Column::slot;
  return places;
}

std::vector<std::string> list_advice(const StreamedRecipe& recipe) {
  std::vector<std::string> all;
  for (std::size_t index = 0; const Step& step : recipe.recipe.steps)
    all.push_back(advice_on(step, source_layout(Rows{recipe.layouts[index++]})));
  std::erase(all, "");
  return all;
}

}  // namespace

void bind_recipes(nb::module_& module) {
  using Self = const StreamedRecipe&;
  nb::class_<StreamedRecipe>(module, "Recipe")
      .def_static("for_signal", for_signal)
      .def_static("for_picture", for_picture)
      .def("continued", [](Self self, const Parts& steps) { return recipe_of(Rows{self.layouts.back()}, steps); })
      .def("cadence",
           [](Self self, Int64 length) {
             const Cadence cadence = self.cadence(length);
             return std::tuple(cadence.first, cadence.stride, cadence.count);
           })
      .def_prop_ro("axes", list_axes)
      .def_prop_ro("peak_columns", list_peak_columns)
      .def_prop_ro("lists_empty_rows", [](Self self) { return lists_empty_rows(self.layouts.back()); })
      .def_prop_ro("advice", list_advice)
      .def_prop_ro("is_row_by_row", [](Self self) { return is_row_by_row(self.recipe); })
      .def_prop_ro("is_complex", [](Self self) { return self.layouts.back().is_complex(); })
      .def_prop_ro("gives_source", [](Self self) { return self.layouts.back().content == Content::samples; })
      .def_prop_ro("gives_floats",
                   [](Self self) { return frame_type(self.layouts.back()).element == ElementType::float32; })
      .def_prop_ro("has_bands",
                   [](Self self) {
                     return std::ranges::any_of(self.layouts, [](const Layout& layout) {
                       return layout.domain == Domain::mel || layout.domain == Domain::bands ||
                              layout.domain == Domain::cepstrum;
                     });
                   })
      .def("has_rows",
           [](Self self, Int64 count) {
             return std::ranges::all_of(self.layouts,
                                        [&](const Layout& layout) { return layout.rows_per_frame() == count; });
           })
      .def_prop_ro("hop", [](Self self) { return self.layouts[0].x.step; })
      .def_prop_ro("first_center", [](Self self) { return self.layouts[0].x.center(0); })
      .def_prop_ro("frequency_offset", [](Self self) {
        return self.layouts.back().domain == Domain::spectrum ? self.layouts.back().center_frequency : 0;
      });
}

}  // namespace spectral::python
