#include "steps/rasters/rasters.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/window.h"
#include "steps/tiles/tiles.h"
#include "stream/pictures.h"

namespace spectral {

Lattice<Complex<float>> cells_over(int width, int height, int side, PassRunner& on) {
  const int columns = divide_up(width, side);
  const int rows = divide_up(height, side);
  const float centre = static_cast<float>(side - 1) / 2;
  const float density = 1 / static_cast<float>(side);
  return {on.allocate<Complex<float>>(Int64{columns} * rows), columns, rows, {centre, centre}, {density, density}};
}

Picture picture_of(const Raster& first, int count) {
  Picture picture{PixelWord::f32};
  for (int plane = 0; plane < count; ++plane)
    picture.components.push_back({.width = first.width, .height = first.height, .pixel_stride = 4, .plane = plane});
  return picture;
}

PictureView view_of(const Raster& first, int count) {
  PictureView view;
  for (int plane = 0; plane < count; ++plane)
    view.components.at(plane) = {later(first, plane).data, Int64{4} * first.pitch};
  return view;
}

Layout layout_of_pictures(const Source& source) {
  return picture_layout(dense_arrangement(std::get<Tiles>(source).picture).bytes);
}

void require_size(const Table& table, const char* what, int width, int height) {
  require(std::cmp_equal(table.columns, width) && std::cmp_equal(table.rows(), height), what, " is ", table.columns,
          " x ", table.rows(), ", but the pictures are ", width, " x ", height);
}

PictureCoder::PictureCoder(Picture picture, PassRunner& on) : picture_(std::move(picture)), on_(on) {
  on.load<DecodePass, EncodePass>();
}

const Byte* PictureCoder::start_of(const PictureView& view) const {
  const Byte* start = nullptr;
  for (std::size_t number = 0; const Component& component : picture_.components) {
    const Byte* const plane = static_cast<const Byte*>(view.components.at(number++).data) - component.offset;
    if (start == nullptr || plane < start) start = plane;
  }
  return start;
}

Tap PictureCoder::tap_of(const PictureView& view, int index, int component, double weight) const {
  Tap tap = make_tap(picture_, component, weight);
  tap.data = static_cast<const Byte*>(view.components.at(component).data) + index * view.picture_stride;
  tap.stride = view.components.at(component).stride;
  return tap;
}

void PictureCoder::decode(const PictureView& view, int index, int component, const Raster& to) const {
  on_.run(DecodePass{{to}, picture_.word, 1, {tap_of(view, index, component, 1)}});
}

void PictureCoder::decode(const PictureView& view, int index, const Mix& colours, const Raster& to) const {
  DecodePass pass{{to}, picture_.word, 3};
  for (int colour = 0; colour < 3; ++colour) pass.taps[colour] = tap_of(view, index, colour, colours.at(colour));
  on_.run(pass);
}

void PictureCoder::decode_luma(const PictureView& view, int index, const Raster& to) const {
  picture_.rgb ? decode(view, index, std::to_array(kLumaWeights), to) : decode(view, index, 0, to);
}

void PictureCoder::copy(const PictureView& view, Byte* output) const {
  on_.copy(output, start_of(view), view.picture_stride);
}

EncodePass PictureCoder::encoding(const PictureView& view, int component, Byte* output) const {
  const Component& own = picture_.components[component];
  const ComponentView& place = view.components.at(component);
  return {.word = picture_.word,
          .component = {.pixel_stride = own.pixel_stride, .shift = own.shift, .bits = own.bits},
          .data = output + (static_cast<const Byte*>(place.data) - start_of(view)),
          .stride = place.stride};
}

void PictureCoder::encode(const PictureView& view, int component, const Raster& from, Byte* output) const {
  EncodePass pass = encoding(view, component, output);
  pass.from[0] = from;
  on_.run(pass);
}

void PictureCoder::encode(const PictureView& view, int component, const std::array<Raster, 3>& from, const Mix& mix,
                          Byte* output) const {
  EncodePass pass = encoding(view, component, output);
  pass.count = 3;
  std::ranges::copy(from, pass.from);
  std::ranges::copy(mix, pass.weights);
  on_.run(pass);
}

// A sinc under a Kaiser window, whose weights add up to 1.
template <int Taps>
WarpPass<Taps> load_warp(PassRunner& on) {
  constexpr double kBeta = Taps == 4 ? 3 : 4;
  std::vector<typename WarpPass<Taps>::Weights> phases(kWarpPhases);
  for (int phase = 0; auto& [weights] : phases) {
    const double place = Taps / 2.0 - 1 + 1.0 * phase++ / kWarpPhases;
    for (int tap = 0; tap < Taps; ++tap)
      weights[tap] = static_cast<float>(windowed_sinc(tap - place, Taps / 2.0, kBeta));
    const float sum = std::reduce(weights, weights + Taps);
    for (float& weight : weights) weight /= sum;
  }
  on.load<WarpPass<Taps>>();
  return {.weights = on.keep(phases)};
}

template WarpPass<4> load_warp(PassRunner& on);
template WarpPass<8> load_warp(PassRunner& on);

void fit_to_component(VectorField& field, Complex<float>& gain, const Component& component, const Component& full) {
  const auto fit = [](float& origin, float& density, float& factor, int length, int full_length) {
    const float coarser = std::round(static_cast<float>(full_length) / static_cast<float>(length));
    origin = (origin + 0.5F) / coarser - 0.5F;
    density *= coarser;
    factor /= coarser;
  };
  fit(field.origin.re, field.density.re, gain.re, component.width, full.width);
  fit(field.origin.im, field.density.im, gain.im, component.height, full.height);
}

}  // namespace spectral
