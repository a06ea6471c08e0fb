#include <spectral/overlap_add.h>

#include <cmath>
#include <map>
#include <utility>

#include "core/allocation.h"
#include "core/geometry.h"
#include "core/pimpl.h"
#include "core/steps.h"
#include "core/window.h"
#include "steps/overlap_add/overlap_add.h"
#include "steps/tiles/tiles.h"

namespace spectral {
namespace {

// How the rows add up along one axis.
struct SummedAxis {
  TileAxis axis;
  std::vector<float> window;
  int offset = 0;  // Where in a row that starts.
  bool is_weighted = true;

  double highest() const { return is_weighted ? highest_weight(window, axis.step) : 1; }
};

// After a FIR filter, tiles that overlap give what has not wrapped around, and padded ones give all. The kernel's
// centre is its origin.
SummedAxis summed_axis(const TileAxis& cut, const std::vector<float>& window, int taps) {
  if (taps == 0) return {cut, window};
  const int overlap = cut.size - cut.step;
  const int size = overlap > 0 ? cut.step : cut.size + taps - 1;
  return {
      {size, cut.step, cut.fft_size, cut.origin + overlap - (taps - 1) / 2}, std::vector(size, 1.0F), overlap, false};
}

void check_convolved(const Tiles& tiles, const TileAxis& cut, int count, int length) {
  const bool is_padded = cut.step == cut.size;
  require(!tiles.remove_mean, "a FIR filter on tiles needs remove-mean=false");
  require(tiles.edges != Edges::drop || (is_padded && count * cut.step == length),
          "a FIR filter needs tiles that cover the picture: set edges=zero on cudatile2d");
  require(tiles.edges != Edges::reflect || !is_padded || cut.fft_size == cut.size,
          "with edges=reflect, a FIR filter needs tiles that overlap instead of padding");
}

// 0 where the source passes in any case.
std::vector<float> inverse_weights(const SummedAxis& summed, int tiles, int length) {
  if (!summed.is_weighted) return std::vector(length, 1.0F);
  const auto& [axis, window, offset, is_weighted] = summed;
  const double highest = summed.highest();
  std::vector<float> inverses(length);
  for (int at = 0; at < length; ++at) {
    double sum = 0;
    const Covering cover = covering(axis, tiles, at);
    for (int tile = cover.first; tile < cover.end; ++tile)
      sum += std::pow(window[at - axis.origin - tile * axis.step], 2);
    inverses[at] = sum > 0 && sum >= kLeastWeight * highest ? static_cast<float>(highest / sum) : 0;
  }
  return inverses;
}

std::unique_ptr<Pass<PictureSumArgs>> make_picture_pass(const PictureSumShape& shape, const std::shared_ptr<Gpu>& gpu) {
  if (!gpu) return cpu::make_pass(shape);
  const auto blocks = [each = block_bytes(shape)](const PictureSumArgs& args) {
    return args.height * divide_up(args.line_bytes, each);
  };
  return make_gpu_pass<PictureSumArgs>(overlap_add_code(shape), blocks, gpu);
}

}  // namespace

struct PictureOverlapAdd::State {
  struct GridPart {
    TileSource source;
    std::unique_ptr<Pass<MeanArgs>> find_means;
    std::shared_ptr<Complex<float>> means;
  };
  struct Plane {
    PictureSumShape shape;
    int component = 0;  // Any of its own.
    int line_bytes = 0;
    std::unique_ptr<Pass<PictureSumArgs>> add;
  };

  Picture picture;
  SummedAxis x;
  SummedAxis y;
  std::vector<GridPart> grids;
  std::map<int, Plane> planes;
  PictureSumArgs args;
  std::vector<std::shared_ptr<float>> tables;

  const float* keep(const std::shared_ptr<Gpu>& gpu, const std::vector<float>& table) {
    return tables.emplace_back(copy_to(gpu, table)).get();
  }

  void add_grid(const TileSource& source, const Grid& grid, const std::shared_ptr<Gpu>& gpu) {
    const TileShape& shape = source.shape;
    SummedGrid& own = args.grids[grids.size()];
    GridPart& part = grids.emplace_back(GridPart{source});
    if (shape.remove_mean) {
      part.find_means = make_mean_pass(row_source(source), gpu);
      part.means = allocate_on<Complex<float>>(gpu, source.rows);
    }
    own = {nullptr,
           part.means.get(),
           keep(gpu, inverse_weights(x, grid.columns, source.args.width)),
           keep(gpu, inverse_weights(y, grid.rows, source.args.height)),
           grid.columns,
           grid.rows};
    for (int index = 0; index < shape.components; ++index)
      own.mean_gains[index] = (shape.mixed == 1 ? source.args.taps[index].gain : 1) *
                              (gpu && shape.word != PixelWord::f32 ? kCodeScale : 1);
  }

  void add_component(int number) {
    const Component& component = picture.components[number];
    const TileShape& tiles = grids[0].source.shape;
    Plane& plane = planes
                       .try_emplace(component.plane,
                                    Plane{{picture.word, x.axis, y.axis, tiles.remove_mean, tiles.mixed > 1}, number})
                       .first->second;
    plane.line_bytes = std::max(plane.line_bytes, component.width * component.pixel_stride);
    // Of a component that is listed twice, the last rows count.
    for (auto grid = static_cast<int>(grids.size()); grid-- > 0;) {
      const std::vector<int>& taken = grids[grid].source.tap_components;
      const auto found = std::find(taken.rbegin(), taken.rend(), number);
      if (found == taken.rend()) continue;
      plane.shape.components[plane.shape.count++] = {component.offset,
                                                     component.pixel_stride,
                                                     component.shift,
                                                     component.bits,
                                                     component.width,
                                                     grid,
                                                     tiles.mixed > 1 ? 0 : static_cast<int>(taken.rend() - found - 1),
                                                     grids[grid].source.shape.components};
      return;
    }
  }
};

PictureOverlapAdd::PictureOverlapAdd(const Tiles& given, const Layout& rows, const std::shared_ptr<Gpu>& gpu)
    : state_(std::make_unique<State>(State{given.picture})) {
  const auto tiles = std::get<Tiles>(resolved(given));
  Layout cut = source_layout(tiles);
  cut.taps = rows.taps;
  cut.taps_y = rows.taps_y;
  check_layout(cut);
  require(rows == cut, "the tiles are not of the shape that their source was cut into");
  State& state = *state_;
  const std::vector<TileSource> sources = tile_sources(tiles);
  state.x = summed_axis(sources[0].shape.x, sources[0].window_x, rows.taps);
  state.y = summed_axis(sources[0].shape.y, sources[0].window_y, rows.taps_y);
  for (const TileSource& source : sources) {
    const Grid& grid = rows.grids[state.grids.size()];
    if (rows.taps > 0) {
      check_convolved(tiles, source.shape.x, grid.columns, source.args.width);
      check_convolved(tiles, source.shape.y, grid.rows, source.args.height);
    }
    state.add_grid(source, grid, gpu);
  }
  state.args.window_x = state.keep(gpu, state.x.window);
  state.args.window_y = state.keep(gpu, state.y.window);
  state.args.scale = static_cast<float>(1 / (state.x.highest() * state.y.highest()));
  for (int number = 0; number < std::ssize(tiles.picture.components); ++number) state.add_component(number);
  for (auto& [number, plane] : state.planes) plane.add = make_picture_pass(plane.shape, gpu);
}

PictureOverlapAdd::PictureOverlapAdd(PictureOverlapAdd&& other) noexcept = default;
PictureOverlapAdd& PictureOverlapAdd::operator=(PictureOverlapAdd&& other) noexcept = default;
PictureOverlapAdd::~PictureOverlapAdd() = default;

void PictureOverlapAdd::add(const void* rows, const PictureView& source, std::ptrdiff_t shift, void* stream) {
  PictureSumArgs args = unmoved(state_).args;
  require(rows != nullptr, "the rows are null");
  require(source.pictures == 1, "an overlap-add takes one picture at a time, not a batch of ", source.pictures);
  const auto* next = static_cast<const float*>(rows);
  for (SummedGrid* own = args.grids; const State::GridPart& grid : state_->grids) {
    const TileArgs taps = tile_args(grid.source, source);
    if (grid.find_means) grid.find_means->run({taps, grid.source.rows, grid.means.get()}, stream);
    std::copy_n(taps.taps, 3, args.luma);
    own++->rows = next + Int64{state_->y.offset} * state_->x.axis.fft_size + state_->x.offset;
    next += Int64{grid.source.rows} * state_->x.axis.fft_size * state_->y.axis.fft_size;
  }
  for (const auto& [number, plane] : state_->planes) {
    const Component& component = state_->picture.components[plane.component];
    const ComponentView& view = source.components.at(plane.component);
    require(view.data != nullptr, "the view lacks component ", plane.component);
    require(reinterpret_cast<std::uintptr_t>(view.data) + shift != 0, "the output is null");
    args.source = static_cast<const Byte*>(view.data) - component.offset;
    args.output = const_cast<Byte*>(args.source) + shift;
    args.stride = view.stride;
    args.line_bytes = plane.line_bytes;
    args.height = component.height;
    plane.add->run(args, stream);
  }
}

}  // namespace spectral
