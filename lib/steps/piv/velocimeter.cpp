// The passes of PIV. Each moves both pictures halfway toward each other by the field so far, and correlates their
// tiles.
#include "steps/piv/velocimeter.h"

#include <algorithm>
#include <map>

#include "core/compiled_recipe.h"
#include "steps/piv/cpu.h"
#include "steps/piv/validation.h"
#include "steps/rasters/rasters.h"

namespace spectral {

namespace {

class Velocimeter final : public Routine {
 public:
  Velocimeter(const Piv& piv, const Tiles& tiles, PassRunner& on)
      : on_(on), coder_(tiles.picture, on), scale_(static_cast<float>(piv.pixel_size / piv.dt)) {
    const int width = tiles.picture.components[0].width;
    const int height = tiles.picture.components[0].height;
    for (Raster* pair : {&pictures_, &deformed_}) *pair = new_raster(on, width, height, 2);
    prepare_background(piv.mask.get());
    for (std::size_t index = 0; const int side : piv.passes) {
      if (++index == piv.passes.size() || side <= std::min(width, height))
        add_pass(piv, side, index == piv.passes.size());
    }
    spectra_ = on.allocate<Complex<float>>(spectra_bytes_ / 8);
    rough_warp_ = load_warp<4>(on);
    fine_warp_ = load_warp<8>(on);
    on.load<CellSumPass, FlattenPass, MeasurePass, MedianTestPass, FillPass, SmoothPass>();
  }

  void run(const PictureView& pictures, Byte* output) override {
    for (int index = 0; index < 2; ++index) {
      background_.picture = later(pictures_, index);
      coder_.decode_luma(pictures, 1 - index, background_.picture);
      on_.run(CellSumPass{background_});
      on_.run(FlattenPass{background_});
    }
    for (const PivPass& pass : passes_) {
      const bool is_first = &pass == &passes_.front();
      const bool is_last = &pass == &passes_.back();
      if (!is_first) is_last ? deform(fine_warp_, pass.vectors.predictor) : deform(rough_warp_, pass.vectors.predictor);
      correlate(pass, is_first ? pictures_ : deformed_);
      on_.run(MeasurePass{pass.vectors});
      on_.run(MedianTestPass{pass.vectors});
      on_.run(FillPass{pass.vectors, is_last ? reinterpret_cast<float*>(output) : nullptr, scale_});
      if (!is_last) on_.run(SmoothPass{pass.vectors.filled, pass.smoothed});
    }
  }

 private:
  struct PivPass {
    Axis axis;
    CompiledRecipe* transform;  // Null for a SmallTilesPass.
    CompiledRecipe* search;
    Vectors vectors;
    VectorField smoothed;
  };

  void prepare_background(const Table* mask) {
    background_.cells = cells_over(pictures_.width, pictures_.height, kBackgroundCell, on_);
    if (mask == nullptr) return;
    // Half of the highest value parts black from white, also after lossy coding.
    float highest = 0;
    for (const std::complex<float> value : mask->values) highest = std::max(highest, std::abs(value.real()));
    for (const std::complex<float> value : mask->values) mask_.push_back(std::abs(value.real()) > highest / 2 ? 1 : 0);
    background_.mask = on_.keep(mask_);
  }

  // A tile is left out if its centre is.
  const Byte* masked_tiles(const Layout& layout) {
    if (mask_.empty()) return nullptr;
    std::vector<Byte> tiles;
    for (int row = 0; row < layout.grids[0].rows; ++row) {
      for (int column = 0; column < layout.grids[0].columns; ++column)
        tiles.push_back(mask_[layout.y.center(row) * pictures_.width + layout.x.center(column)]);
    }
    return on_.keep(tiles);
  }

  void add_pass(const Piv& piv, int side, bool is_last) {
    Tiles tiles = piv_tiles(piv, picture_of(pictures_, 2), side);
    tiles.components = {0, 1};
    CompiledRecipe*& transform = transforms_[side];
    const Layout layout = layout_of({tiles, {Fft{}}});
    if (transform == nullptr && (on_.gpu() || !SmallTilesPass::takes(side))) {
      transform = &on_.compile({tiles, {Fft{}}});
      spectra_bytes_ = std::max<Int64>(spectra_bytes_, layout.frame_bytes());
    }
    // What the deformation leaves is small.
    const Peaks peaks{
        .interpolation = Interpolation::gaussian, .max_lag = passes_.empty() ? HUGE_VAL : side / 3.0, .ratio = is_last};
    CompiledRecipe& search = on_.compile({Rows{layout}, {Correlate{Reference::channel}, peaks}});
    const Grid& grid = layout.grids[0];
    const auto new_vectors = [&] { return on_.allocate<Complex<float>>(Int64{grid.columns} * grid.rows); };
    const float centre = static_cast<float>(side - 1) / 2;
    const float density = 1 / static_cast<float>(layout.x.step);
    const auto new_field = [&] {
      return VectorField{new_vectors(), grid.columns, grid.rows, {centre, centre}, {density, density}, 1.5F};
    };
    passes_.push_back({layout.x,
                       transform,
                       &search,
                       {.predictor = passes_.empty() ? VectorField{} : passes_.back().smoothed,
                        .peaks = on_.allocate<float>(search.layout().frame_bytes() / 4),
                        .peak_floats = search.layout().row_width(),
                        .is_masked = masked_tiles(layout),
                        .threshold = static_cast<float>(piv.median_threshold),
                        .residuals = new_vectors(),
                        .measured = new_vectors(),
                        .accepted = new_vectors(),
                        .filled = new_field()},
                       new_field()});
  }

  void correlate(const PivPass& pass, const Raster& pair) {
    if (pass.transform != nullptr) {
      on_.run(*pass.transform, view_of(pair, 2), spectra_);
      return on_.run(*pass.search, RowsView{spectra_, 1}, pass.vectors.peaks);
    }
    const SmallTilesPass tiles{pair,
                               later(pair, 1),
                               pass.axis.size,
                               pass.axis.step,
                               pass.vectors.columns(),
                               pass.search->stages().back(),
                               pass.vectors.peaks};
    on_.share_lines(pass.vectors.lines(), [&](int first, int end) { run_lines(tiles, first, end); });
  }

  // Each pixel is resampled once, where a tile's load would do it for each tile that lies over it.
  template <int Taps>
  void deform(WarpPass<Taps> warp, const VectorField& field) {
    warp.field = field;
    warp.has_zeros_outside = 1;
    for (int index = 0; index < 2; ++index) {
      const float half = index == 0 ? -0.5F : 0.5F;
      warp.from = later(pictures_, index);
      warp.to = later(deformed_, index);
      warp.gain = {half, half};
      on_.run(warp);
    }
  }

  PassRunner& on_;
  PictureCoder coder_;
  float scale_;
  Raster pictures_;  // The earlier of each pair, which the later follows.
  Raster deformed_;
  std::vector<Byte> mask_;
  Background background_;
  WarpPass<4> rough_warp_;
  WarpPass<8> fine_warp_;                      // For the last pass.
  std::map<int, CompiledRecipe*> transforms_;  // By the side of their tiles.
  std::vector<PivPass> passes_;
  Int64 spectra_bytes_ = 8;
  Complex<float>* spectra_ = nullptr;
};

}  // namespace

std::unique_ptr<Routine> make_velocimeter(const Piv& piv, const Tiles& tiles, PassRunner& on) {
  return std::make_unique<Velocimeter>(piv, tiles, on);
}

}  // namespace spectral
