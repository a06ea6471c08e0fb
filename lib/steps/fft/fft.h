// The FFT step: a transform, and then what turns its bins into those that the user asked for.
#pragma once

#include <spectral/recipe.h>

#include <optional>

#include "steps/fft/bins.h"

namespace spectral {

struct TransformStage {
  TransformShape shape;
};

struct BinStage {
  BinShape shape;
  BinValues values;
};

inline Int64 row_bytes(const TransformStage& stage) { return Int64{8} * spectrum_bins(stage.shape); }
inline Int64 row_bytes(const BinStage& stage) {
  return Int64{stage.shape.output == Output::complex ? 8 : 4} * row_bins(stage.shape);
}

Layout step_layout(const Fft& fft, const Layout& input);
TransformStage transform_stage(const Layout& layout);

// How the rows of `layout`, which holds bins, come from a transform's.
BinStage describe_bins(const Layout& layout);
// The same, or nothing if they are the transform's rows as they are.
std::optional<BinStage> bin_stage(const Layout& layout);

// Throws unless `input` holds what cudafft gives with output=complex. `step` names who asks.
void require_complex_spectra(const char* step, const Layout& input);

// Throws unless the frequencies make a band.
void check_band(double min_frequency, double max_frequency);

}  // namespace spectral
