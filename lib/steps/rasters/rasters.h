// What the steps that read whole pictures share: components as rasters of floats, and their resampling.
#pragma once

#include <array>

#include "core/definition.h"
#include "core/pass_runner.h"
#include "cpu/executable.h"
#include "steps/rasters/coding.h"
#include "steps/rasters/warp.h"

namespace spectral {

void run_lines(const DecodePass& pass, int first, int end);
void run_lines(const EncodePass& pass, int first, int end);
void run_lines(const WarpPass<4>& pass, int first, int end);
void run_lines(const WarpPass<8>& pass, int first, int end);

// The weights of red, green and blue, or of three rasters.
using Mix = std::array<double, 3>;

// So many follow each other in memory. Their lines do not compete for the same sets of the cache.
inline Raster new_raster(PassRunner& on, int width, int height, int count = 1) {
  const auto pitch = static_cast<int>(cpu::odd_lines(width));
  return {on.allocate<float>(Int64{pitch} * height * count), width, height, pitch};
}

// The one `index` places after `first`.
inline Raster later(const Raster& first, int index) {
  return {first.data + index * first.size(), first.width, first.height, first.pitch};
}

// With a point in the middle of each square of `side` pixels that covers part of a picture.
Lattice<Complex<float>> cells_over(int width, int height, int side, PassRunner& on);

// The same memory, with the size of `component`, which is no larger.
inline Raster sized_as(const Raster& raster, const Component& component) {
  return {raster.data, component.width, component.height, raster.pitch};
}

// So many rasters that follow each other, as a Plan's source.
Picture picture_of(const Raster& first, int count);
PictureView view_of(const Raster& first, int count);

// What a step gives that writes its pictures back.
Layout layout_of_pictures(const Source& source);

// A StepDefinition's `tiling` and `routine`.
template <class Settings>
Tiles whole_picture(const Settings& /*settings*/, const Picture& picture) {
  return {.picture = picture, .tile_width = 0};
}

template <class Own, class Settings>
std::unique_ptr<Routine> make_routine_of(const Settings& settings, const Tiles& tiles, PassRunner& on) {
  return std::make_unique<Own>(settings, tiles, on);
}

// Throws unless `table`, which `what` names, has the size of the pictures.
void require_size(const Table& table, const char* what, int width, int height);

// Reads the pictures that a Routine is given, and writes one like them.
class PictureCoder {
 public:
  PictureCoder(Picture picture, PassRunner& on);

  const Picture& picture() const { return picture_; }

  // Of the picture `index` of the view.
  void decode(const PictureView& view, int index, int component, const Raster& to) const;
  void decode(const PictureView& view, int index, const Mix& colours, const Raster& to) const;
  void decode_luma(const PictureView& view, int index, const Raster& to) const;

  // Starts `output` as a copy of the view's first picture. The others change one of its components.
  void copy(const PictureView& view, Byte* output) const;
  void encode(const PictureView& view, int component, const Raster& from, Byte* output) const;
  void encode(const PictureView& view, int component, const std::array<Raster, 3>& from, const Mix& mix,
              Byte* output) const;

 private:
  const Byte* start_of(const PictureView& view) const;
  Tap tap_of(const PictureView& view, int index, int component, double weight) const;
  EncodePass encoding(const PictureView& view, int component, Byte* output) const;

  Picture picture_;
  PassRunner& on_;
};

// A WarpPass that has its weights, and is loaded.
template <int Taps>
WarpPass<Taps> load_warp(PassRunner& on);

// The field over the pixels of `component`, where it is over those of `full`. `gain` is scaled likewise.
void fit_to_component(VectorField& field, Complex<float>& gain, const Component& component, const Component& full);

}  // namespace spectral
