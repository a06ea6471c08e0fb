// Rows in memory as a source.
#include "core/geometry.h"
#include "steps/average/average.h"
#include "steps/frames/frames.h"
#include "steps/tiles/tiles.h"

namespace spectral {
namespace {

Layout rows_layout(const Rows& rows) {
  check_layout(rows.layout);
  Layout layout = rows.layout;
  layout.is_counted = false;
  layout.average = AverageMode::mean;
  return layout;
}

// Frames go through the same loads as a signal's or a picture's, so that the transforms have no other way in.
Lowering lower_rows(const Rows& rows) {
  const Layout& layout = rows.layout;
  const auto address = [bytes = layout.frame_bytes()](const Input& input, Int64 frame) {
    return static_cast<const Byte*>(std::get<RowsView>(input).data) + frame * bytes;
  };
  if (layout.content != Content::frames) {
    return {layout.is_counted ? std::vector{uncounting_stage(layout)} : std::vector<Stage>{},
            {{layout.row_bytes(), address}}};
  }
  if (layout.dimensions == 2) {
    const TileSource tiles = dense_tile_source(layout);
    return {.sources = {row_source(tiles, [address, args = tiles.args](const Input& input, Int64 frame) {
              TileArgs own = args;
              own.taps[0].data = address(input, frame);
              return own;
            })}};
  }
  const Int64 samples = layout.rows_per_frame() * layout.x.fft_size;
  return {.sources = {row_source(dense_frame_source(layout), [=](const Input& input, Int64 frame) {
            return FrameArgs{.data = address(input, frame),
                             .length = (std::get<RowsView>(input).frames - frame) * samples};
          })}};
}

Int64 frames_of_rows(const Rows& /*rows*/, const Input& input) {
  const auto& view = std::get<RowsView>(input);
  require(view.frames <= 0 || view.data != nullptr, "the view's data is null, but it has frames");
  return view.frames;
}

}  // namespace

template <>
const SourceDefinition<Rows>& source_definition() {
  static const auto& definition = *new SourceDefinition<Rows>{.description = {"rows", "Reads rows that lie in memory"},
                                                              .layout = rows_layout,
                                                              .lower = lower_rows,
                                                              .frames_in = frames_of_rows};
  return definition;
}

}  // namespace spectral
