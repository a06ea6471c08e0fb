// The FFT step: a transform, and then what turns its bins into those that the user asked for.
#pragma once

#include "core/definition.h"
#include "steps/fft/passband.h"

namespace spectral {

inline TransformShape transform_shape(const Layout& layout) {
  return {layout.x.fft_size, layout.y.fft_size, layout.iq};
}

Stage transform_stage(const TransformShape& shape);

struct Bins {
  BinShape shape;
  BinValues values;
};

// How the rows of `layout`, which holds bins, come from a transform's.
Bins describe_bins(const Layout& layout);

// In the rows of `layout`, which have the shape `bins`.
Passband band_of(double min_frequency, double max_frequency, const Layout& layout, const BinShape& bins);

// These throw unless `input` holds what cudafft gives with output=complex, or with any output but phase. `step` names
// who asks.
void require_complex_spectra(const char* step, const Layout& input);
void require_powers(const char* step, const Layout& input);

// How a team of GPU threads does the transform: see Transform::code.
std::optional<TransformCode> transform_code(const TransformShape& shape, const TransformRoom& room);

// Reads rows of `shape` that lie one after another.
LoadCode dense_load_code(const TransformShape& shape);

namespace cpu {
std::unique_ptr<Kernel> make_kernel(const TransformShape& shape);
std::unique_ptr<Kernel> make_kernel(const BinShape& shape);
}  // namespace cpu

}  // namespace spectral
