#include "steps/filter/tile_passes.h"

#include "steps/fft/roots.h"

namespace spectral {

TilePasses::TilePasses(double sigma, const Layout& spectra, PassRunner& on) : on_(on) {
  for (const Grid& grid : spectra.grids) {
    ShrinkPass& pass = grids_.emplace_back(
        ShrinkPass{{.width = spectra.bins,
                    .height = spectra.y.fft_size,
                    .unit_power = unit_power_of(spectra),
                    .variances = on.keep(std::vector(grid.components.size(), static_cast<float>(sigma * sigma))),
                    .components = static_cast<int>(grid.components.size()),
                    .rows = static_cast<int>(grid.row_count()),
                    .are_alike = on.allocate<Byte>(kMostDepth * grid.row_count())}});
    for (int length = 1; length <= kMostDepth; ++length) {
      for (int turn = 0; turn < length; ++turn) pass.roots[length - 1][turn] = root_of_unity(turn, length);
    }
    if (sigma < 0) meters_.emplace_back(spectra, grid, on);
  }
  on.load<LikenessPass, ShrinkPass>();
}

void TilePasses::run(std::span<const Complex<float>* const> pictures, int own, Complex<float>* output) {
  Int64 first = 0;
  for (std::size_t index = 0; index < grids_.size(); ++index) {
    ShrinkPass pass = grids_[index];
    pass.depth = 0;
    for (const Complex<float>* picture : pictures) pass.pictures[pass.depth++] = picture + first;
    pass.own = own;
    pass.output = output + first;
    if (!meters_.empty()) pass.variances = meters_[index].measure(pass.pictures[own]);
    if (pass.depth > 1) on_.run(LikenessPass{pass});
    on_.run(pass);
    first += pass.start_of(pass.rows);
  }
}

}  // namespace spectral
