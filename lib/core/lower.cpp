#include "core/lower.h"

#include <algorithm>
#include "core/geometry.h"
#include "spectral/require.h"

namespace spectral {
namespace {

Layout source_layout(const Rows& rows) {
  check_layout(rows.layout);
  return rows.layout;
}

std::vector<ProgramSource> lower_source(const Frames& frames) { return {frame_source(frames)}; }

std::vector<ProgramSource> lower_source(const Tiles& tiles) {
  std::vector<TileSource> grids = tile_sources(tiles);
  return {std::make_move_iterator(grids.begin()), std::make_move_iterator(grids.end())};
}

// Frames in memory go through the same loads as a signal's, so that the transforms have no other way in.
std::vector<ProgramSource> lower_source(const Rows& rows) {
  const Layout& layout = rows.layout;
  if (layout.content != Content::frames) return {DenseSource{layout.row_bytes()}};
  if (layout.dimensions == 2) return {dense_tile_source(layout)};
  return {dense_frame_source(layout)};
}

std::vector<ProgramSource> lower_sources(const Recipe& recipe) {
  if (const auto* correlate = recipe.steps.empty() ? nullptr : std::get_if<Correlate>(recipe.steps.data()))
    return {cross_source(*correlate, std::get<Rows>(recipe.source).layout)};
  return std::visit([](const auto& kind) { return lower_source(kind); }, recipe.source);
}

Layout source_layout(const Source& source) {
  return std::visit([](const auto& kind) { return source_layout(kind); }, source);
}

Layout step_layout(const Step& step, const Layout& input) {
  return std::visit([&](const auto& kind) { return step_layout(kind, input); }, step);
}

using Stages = std::vector<Stage>;

Stages lower_step(const Fft& /*fft*/, const Layout& input, const Layout& output) {
  if (const auto bins = bin_stage(output)) return {transform_stage(input), *bins};
  return {transform_stage(input)};
}

Stages lower_step(const Peaks& peaks, const Layout& input, const Layout& /*output*/) {
  if (input.domain == Domain::correlation) return {surface_stage(peaks, input)};
  return {peak_stage(peaks, input)};
}

Stages lower_step(const Mel& mel, const Layout& input, const Layout& output) {
  return {band_stage(mel, input, output)};
}
Stages lower_step(const Pool& pool, const Layout& input, const Layout& output) {
  return {band_stage(pool, input, output)};
}
Stages lower_step(const Average& average, const Layout& input, const Layout& output) {
  return {fold_stage(average, input, output)};
}

Stages lower_step(const Correlate& /*correlate*/, const Layout& input, const Layout& /*output*/) {
  return {cross_unfolding(input), transform_stage(input), last_unfolding(input, true)};
}

Stages lower_step(const Filter& filter, const Layout& input, const Layout& /*output*/) {
  return {filter_stage(filter, input)};
}

Stages lower_step(const Ifft& /*ifft*/, const Layout& input, const Layout& /*output*/) {
  return {first_unfolding(input), transform_stage(input), last_unfolding(input, false)};
}

Binding bind_rows(const ProgramSource& source, const RowsView& view, Int64 skipped, Int64 rows) {
  if (const auto* cross = std::get_if<CrossSource>(&source)) {
    require(view.reference != nullptr || cross->shape.reference == Reference::channel || rows == 0,
            "the view lacks a reference");
    const CrossArgs args{static_cast<const Complex<float>*>(view.data),
                         static_cast<const Complex<float>*>(view.reference), cross->self_conjugate_power};
    const CrossPair first = cross_pair(cross->shape, args, skipped);
    return {CrossArgs{cross->shape.reference == Reference::channel ? first.reference : first.own, first.reference,
                      args.self_conjugate_power},
            rows};
  }
  const Byte* const data = static_cast<const Byte*>(view.data) + skipped * row_bytes(source);
  if (const auto* frames = std::get_if<FrameSource>(&source)) {
    return {FrameArgs{.data = data, .length = rows * frames->shape.size}, rows};
  }
  if (const auto* tiles = std::get_if<TileSource>(&source)) {
    TileArgs args = tiles->args;
    args.taps[0].data = data;
    return {args, rows};
  }
  return {data, rows};
}

}  // namespace

Layout layout_of(const Recipe& recipe) {
  Layout layout = source_layout(recipe.source);
  for (const Step& step : recipe.steps) {
    require(!layout.is_counted, "an average is the last step of its recipe");
    require(!std::holds_alternative<Correlate>(step) ||
                (&step == recipe.steps.data() && std::holds_alternative<Rows>(recipe.source)),
            "a correlation is the first step on rows in memory");
    layout = step_layout(step, layout);
    check_frame_bytes(layout);
  }
  return layout;
}

std::vector<Program> lower(const Recipe& recipe) {
  Layout layout = source_layout(recipe.source);
  std::vector<Stage> stages;
  for (const Step& step : recipe.steps) {
    const Layout output = step_layout(step, layout);
    std::ranges::move(std::visit([&](const auto& kind) { return lower_step(kind, layout, output); }, step),
                      std::back_inserter(stages));
    layout = output;
  }
  std::vector<Program> programs;
  for (ProgramSource& source : lower_sources(recipe)) {
    const Int64 fixed_rows = std::holds_alternative<Tiles>(recipe.source) ? std::get<TileSource>(source).rows
                             : layout.dimensions == 2                     ? layout.rows_per_frame()
                                                                          : 0;
    programs.push_back({std::move(source), stages, static_cast<int>(fixed_rows)});
  }
  return programs;
}

Binding bind_input(const ProgramSource& source, const Layout& layout, const Input& input, Int64 skipped) {
  if (const auto* rows = std::get_if<RowsView>(&input)) {
    return bind_rows(source, *rows, skipped * layout.rows_per_frame(),
                     (rows->frames - skipped) * layout.rows_per_frame());
  }
  if (const auto* picture = std::get_if<PictureView>(&input)) {
    const auto& tiles = std::get<TileSource>(source);
    return {tile_args(tiles, *picture), tiles.rows};
  }
  const auto& view = std::get<SignalView>(input);
  return {FrameArgs{.data = static_cast<const Byte*>(view.data),
                    .first_sample = view.first_sample,
                    .length = view.length,
                    .plane_stride = view.plane_stride,
                    .first_start = (view.first_frame + skipped) * layout.x.step + layout.x.origin},
          (view.frames - skipped) * layout.rows_per_frame()};
}

}  // namespace spectral
