#include "steps/denoise/motion_search.h"

#include "steps/rasters/rasters.h"

namespace spectral {

MotionSearch::MotionSearch(int width, int height, PassRunner& on) : on_(on) {
  constexpr std::size_t kMostLevels = 5;
  levels_.push_back({.own = {nullptr, width, height}});
  while (levels_.size() < kMostLevels && std::min(width /= 2, height /= 2) >= 2 * kBlockSide) {
    levels_.back().coarser = cells_over(width, height, kBlockSide, on);
    levels_.push_back({new_raster(on, width, height), new_raster(on, width, height), {}, levels_.back().coarser});
  }
  on.load<HalvePass, MatchPass>();
}

VectorField MotionSearch::new_field() const {
  return cells_over(levels_[0].own.width, levels_[0].own.height, kBlockSide, on_);
}

void MotionSearch::build_pyramid(Raster MatchPass::*raster) {
  for (std::size_t level = 1; level < levels_.size(); ++level)
    on_.run(HalvePass{{levels_[level].*raster}, levels_[level - 1].*raster});
}

void MotionSearch::start(const Raster& own) {
  levels_[0].own = own;
  build_pyramid(&MatchPass::own);
}

void MotionSearch::find(const Raster& other, const VectorField& vectors) {
  levels_[0].other = other;
  levels_[0].vectors = vectors;
  build_pyramid(&MatchPass::other);
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) on_.run(*level);
}

}  // namespace spectral
