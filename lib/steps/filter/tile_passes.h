#pragma once

#include <span>
#include <vector>

#include "steps/filter/noise_meter.h"
#include "steps/filter/tile_stack.h"

namespace spectral {

void run_lines(const ShrinkPass& pass, int first, int end);

// Shrinks the complex spectra of a picture's tiles. A `sigma` of -1 is measured in each picture.
class TilePasses {
 public:
  TilePasses(double sigma, const Layout& spectra, PassRunner& on);

  // `pictures` follow each other.
  void run(std::span<const Complex<float>* const> pictures, int own, Complex<float>* output);

 private:
  PassRunner& on_;
  std::vector<ShrinkPass> grids_;
  std::vector<NoiseMeter> meters_;
};

}  // namespace spectral
