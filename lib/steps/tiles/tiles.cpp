#include "steps/tiles/tiles.h"

#include <algorithm>
#include <utility>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"

namespace spectral {
namespace {

Description describe_tiles() {
  constexpr Range kSide{0, kMaxTileSide};
  constexpr Range kPaddedSide{-1, kMaxTileSide};
  return {
      "tiles",
      "Cuts pictures into overlapped, windowed and zero-padded tiles",
      {bound(&Tiles::tile_width, {.name = "tile-width",
                                  .help = "The width of the window; 0 is the whole picture's",
                                  .unit = "pixels",
                                  .range = kSide}),
       bound(&Tiles::tile_height,
             {.name = "tile-height", .help = "Its height; 0 is tile-width", .unit = "pixels", .range = kSide}),
       bound(
           &Tiles::overlap,
           {.name = "overlap", .help = "The share of a tile that the next one repeats", .range = {0, 1, false, true}}),
       bound(&Tiles::step_x, {.name = "step-x",
                              .help = "From a tile to the one on its right; 0 follows overlap",
                              .unit = "pixels",
                              .range = {0}}),
       bound(&Tiles::step_y, {.name = "step-y",
                              .help = "From a tile to the one below; 0 follows overlap",
                              .unit = "pixels",
                              .range = {0}}),
       bound(&Tiles::fft_width,
             {.name = "fft-width",
              .help = "The zero-padded width, no less than the tile's; 0 is that, and -1 the next power of two",
              .unit = "pixels",
              .range = kPaddedSide}),
       bound(&Tiles::fft_height,
             {.name = "fft-height",
              .help = "The zero-padded height, no less than the tile's; 0 is that, and -1 the next power of two",
              .unit = "pixels",
              .range = kPaddedSide}),
       bound(&Tiles::window, &Window::kind, window_kind_setting()),
       bound(&Tiles::window, &Window::parameter, window_parameter_setting()),
       bound(&Tiles::edges, {.name = "edges",
                             .help = "Whether tiles may reach past the picture, and what they find there",
                             .choices = {"Edges",
                                         {{"drop", "Only whole tiles, from the top left"},
                                          {"zero", "Tiles cover the picture, with zeros around it"},
                                          {"reflect", "Tiles cover the picture, with its mirror image around it"}}}}),
       bound(&Tiles::component_names, {.name = "components", .help = "luma, all, or a list such as u,v or r,g,b"}),
       bound(&Tiles::remove_mean, {.name = "remove-mean", .help = "Subtract each tile's mean before the window"})}};
}

void number_components(Tiles& tiles, TableFile& /*file*/) {
  const std::string list = std::exchange(tiles.component_names, "luma");
  if (list == "luma") return;
  require(tiles.components.empty(), "components and component_names are both set: keep one");
  const std::string letters =
      std::string(tiles.picture.rgb ? "rgba" : "yuva").substr(0, tiles.picture.components.size());
  std::string all;
  for (const char letter : letters) all += text(all.empty() ? "" : ",", letter);
  for (const std::string& item : split_list(list == "all" ? all : list)) {
    require(item.size() == 1 && letters.find(item) != std::string::npos, "components=", list, " names '", item,
            "', which the picture does not have: use luma, all, or a list from ", all);
    tiles.components.push_back(static_cast<int>(letters.find(item)));
  }
}

bool mixes_luma(const Tiles& tiles) { return tiles.components.empty() && tiles.picture.rgb; }

void check_picture(const Picture& picture) {
  const std::size_t least = picture.rgb ? std::size(kLumaWeights) : 1;
  require(picture.components.size() >= least && picture.components.size() <= kMaxComponents, "the picture has ",
          picture.components.size(), " components, not ", least, " to ", kMaxComponents);
  const int bytes = word_bytes(picture.word);
  for (const Component& component : picture.components) {
    require(component.width >= 1 && component.height >= 1, "the picture has a component of ", component.width, " x ",
            component.height, " pixels");
    require(component.pixel_stride >= bytes && component.pixel_stride % bytes == 0, "the picture's pixel stride ",
            component.pixel_stride, " is no multiple of its word of ", bytes, " bytes");
    require(component.bits >= 1 && component.bits <= 16 && component.shift >= 0 &&
                component.shift <= 8 * bytes - component.bits,
            "the picture's ", component.bits, " bits from bit ", component.shift,
            " on are more than 16 or than its word");
  }
}

bool same_size(const Component& a, const Component& b) { return a.width == b.width && a.height == b.height; }

// The components of each grid.
std::vector<std::vector<int>> grid_components(const Tiles& tiles) {
  check_picture(tiles.picture);
  const std::vector<Component>& all = tiles.picture.components;
  if (tiles.components.empty()) {
    require(!tiles.picture.rgb || (same_size(all[0], all[1]) && same_size(all[0], all[2])),
            "red, green and blue differ in size");
    return {{0}};
  }
  require(tiles.components.size() <= kMaxComponents, "components lists ", tiles.components.size(), ": list at most ",
          kMaxComponents);
  std::vector<std::vector<int>> apart;
  for (const int component : tiles.components) {
    require(component >= 0 && component < std::ssize(all), "components names ", component, ": use 0 to ",
            all.size() - 1);
    apart.push_back({component});
  }
  const auto is_like_first = [&](int component) { return same_size(all[component], all[tiles.components[0]]); };
  return std::ranges::all_of(tiles.components, is_like_first) ? std::vector(1, tiles.components) : apart;
}

// `whole` is for an axis that one tile spans.
Axis tile_axis(const Tiles& tiles, Named size, Named step, Named fft_size, bool whole) {
  if (whole) step.value = size.value;
  Axis axis = make_axis(size, tiles.overlap, step, fft_size, kMaxTileSide);
  if (tiles.edges != Edges::drop) axis.origin = axis.step - axis.size;
  return axis;
}

int tile_count(const Axis& axis, Edges edges, int length) {
  const int last_start = edges == Edges::drop ? length - axis.size : length - 1;
  return last_start < axis.origin ? 0 : static_cast<int>(1 + (Int64{last_start} - axis.origin) / axis.step);
}

TileAxis shape_of(const Axis& axis) { return {axis.size, axis.step, axis.fft_size, axis.origin}; }

TileSource grid_source(const Tiles& tiles, const Layout& layout, const Grid& grid) {
  const Picture& picture = tiles.picture;
  const Component& first = picture.components[grid.components[0]];
  TileSource source{.shape = {.word = picture.word,
                              .pixel_stride = first.pixel_stride,
                              .components = static_cast<int>(grid.components.size()),
                              .mixed = mixes_luma(tiles) ? 3 : 1,
                              .x = shape_of(layout.x),
                              .y = shape_of(layout.y),
                              .edges = tiles.edges,
                              .remove_mean = tiles.remove_mean,
                              .windowed = layout.window.kind != WindowKind::rectangular},
                    .window_x = window_table(layout.window, layout.x.size),
                    .window_y = window_table(layout.window, layout.y.size),
                    .args = {.width = first.width, .height = first.height, .columns = grid.columns},
                    .tap_components = mixes_luma(tiles) ? std::vector{0, 1, 2} : grid.components,
                    .rows = static_cast<int>(grid.row_count())};
  for (std::size_t index = 0; index < source.tap_components.size(); ++index) {
    const int number = source.tap_components[index];
    source.args.taps[index] = make_tap(picture, number, mixes_luma(tiles) ? kLumaWeights[index] : 1);
    if (picture.components[number].pixel_stride != first.pixel_stride) source.shape.pixel_stride = 0;
    if (picture.components[number].bits != 8 * word_bytes(picture.word)) source.shape.masked = 1;
  }
  return source;
}

Layout tiles_layout(const Tiles& tiles) {
  require(tiles.window.kind != WindowKind::custom, "tiles take no custom window: name one");
  const std::vector<std::vector<int>> grids = grid_components(tiles);
  const Component& first = tiles.picture.components[grids[0][0]];
  const bool whole_width = tiles.tile_width == 0;
  const bool whole_height = whole_width && tiles.tile_height == 0;
  require(!whole_width || grids.size() == 1,
          "tile-width=0 makes a whole component one tile, and these differ in size: list components of one size");
  require(!whole_width || std::max(first.width, whole_height ? first.height : 0) <= kMaxTileSide,
          "tile-width=0 makes the ", first.width, " x ", first.height, " picture one tile, and the limit is ",
          kMaxTileSide, " a side: set a tile-width");
  const int width = whole_width ? first.width : tiles.tile_width;
  const int height = whole_height ? first.height : tiles.tile_height == 0 ? width : tiles.tile_height;
  Layout layout{.dimensions = 2,
                .x = tile_axis(tiles, {"tile-width", width}, {"step-x", tiles.step_x}, {"fft-width", tiles.fft_width},
                               whole_width),
                .y = tile_axis(tiles, {"tile-height", height}, {"step-y", tiles.step_y},
                               {"fft-height", tiles.fft_height}, whole_height),
                .window = resolve(tiles.window)};
  for (const std::vector<int>& components : grids) {
    const Component& size = tiles.picture.components[components[0]];
    layout.grids.push_back(
        {tile_count(layout.x, tiles.edges, size.width), tile_count(layout.y, tiles.edges, size.height), components});
    require(layout.grids.back().row_count() > 0, "component ", components[0], " of the picture is ", size.width, " x ",
            size.height, ", which holds no tile of tile-width=", width, " tile-height=", height,
            tiles.edges == Edges::drop ? ": use smaller tiles, or edges=zero or edges=reflect"
                                       : ": lower step-x and step-y");
  }
  return layout;
}

LoadCode tile_load(const TileSource& source) {
  const TileShape& shape = source.shape;
  std::vector<float> window = source.window_y;
  window.insert(window.end(), source.window_x.begin(), source.window_x.end());
  return {{"steps/tiles/load.cuh", text("TileLoad<", constant("TileShape", shape), ">")},
          std::move(window),
          {},
          shape.x.fft_size,
          shape.remove_mean ? std::optional(summing_survey(Int64{shape.x.size} * shape.y.size)) : std::nullopt,
          shape.x.size};
}

Lowering lower_tiles(const Tiles& tiles) {
  Lowering lowering;
  for (const TileSource& grid : tile_sources(tiles)) {
    lowering.sources.push_back(row_source(
        grid, [grid](const Input& input, Int64 /*frame*/) { return tile_args(grid, std::get<PictureView>(input)); }));
  }
  return lowering;
}

Int64 frames_of_picture(const Tiles& tiles, const Input& input) {
  const Int64 pictures = std::get<PictureView>(input).pictures;
  require(pictures <= 1 || grid_components(tiles).size() == 1, "a batch of pictures needs components of one size");
  return pictures;
}

}  // namespace

Tap make_tap(const Picture& picture, int number, double weight) {
  const Component& component = picture.components[number];
  const unsigned mask = (1U << component.bits) - 1;
  return {.pixel_stride = component.pixel_stride,
          .shift = component.shift,
          .mask = mask,
          .gain = static_cast<float>(picture.word == PixelWord::f32 ? weight : weight / mask)};
}

RowSource row_source(const TileSource& source, decltype(RowSource::bind) bind) {
  const auto own = std::make_shared<const TileSource>(source);
  return {.row_bytes = Int64{4} * source.shape.x.fft_size * source.shape.y.fft_size,
          .bind = std::move(bind),
          .make_loader = [own] { return cpu::make_loader(*own); },
          .code = [own] { return tile_load(*own); },
          .grid_rows = source.rows};
}

std::vector<TileSource> tile_sources(const Tiles& tiles) {
  const Layout layout = tiles_layout(tiles);
  std::vector<TileSource> sources;
  for (const Grid& grid : layout.grids) sources.push_back(grid_source(tiles, layout, grid));
  return sources;
}

TileArgs tile_args(const TileSource& source, const PictureView& view) {
  TileArgs args = source.args;
  if (view.pictures > 1) args.picture_rows = source.rows / (args.columns * source.shape.components);
  args.picture_stride = view.picture_stride;
  for (std::size_t index = 0; index < source.tap_components.size(); ++index) {
    const ComponentView& component = view.components.at(source.tap_components[index]);
    require(component.data != nullptr, "the view lacks component ", source.tap_components[index]);
    args.taps[index].data = static_cast<const Byte*>(component.data);
    args.taps[index].stride = component.stride;
  }
  return args;
}

TileSource dense_tile_source(const Layout& layout) {
  const int width = layout.x.fft_size;
  const int height = layout.y.fft_size;
  return {
      .shape = {.word = PixelWord::f32, .pixel_stride = 4, .x = {width, width, width}, .y = {height, height, height}},
      .window_x = std::vector(width, 1.0F),
      .window_y = std::vector(height, 1.0F),
      .args = {.taps = {{.stride = Int64{4} * width, .pixel_stride = 4}}, .width = width}};
}

template <>
const SourceDefinition<Tiles>& source_definition() {
  static const auto& definition = *new SourceDefinition<Tiles>{.description = describe_tiles(),
                                                               .resolve = number_components,
                                                               .layout = tiles_layout,
                                                               .lower = lower_tiles,
                                                               .frames_in = frames_of_picture};
  return definition;
}

}  // namespace spectral
