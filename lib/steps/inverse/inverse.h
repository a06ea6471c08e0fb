// The inverse FFT step.
#pragma once

#include "core/definition.h"
#include "steps/inverse/unfold.h"

namespace spectral {

inline Int64 unfolded_bytes(const UnfoldShape& shape) {
  const TransformShape& transform = shape.bins.transform;
  return Int64{transform.iq ? 8 : 4} * transform.width * transform.height;
}

// The stages that transform the complex bins of `input` back, after multiplying them by `gains`. If `centered`, the
// result is shifted as by numpy.fft.fftshift.
std::vector<Stage> inverse_stages(const Layout& input, const UnfoldValues& gains, bool centered);

namespace cpu {
std::unique_ptr<Kernel> make_kernel(const UnfoldShape& shape);
}

}  // namespace spectral
