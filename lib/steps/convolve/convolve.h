// The convolution step. It has no stage: plans and passes of its own take the blocks of a batch.
#pragma once

#include <array>

#include "core/definition.h"
#include "core/pass.h"
#include "steps/convolve/passes.h"

namespace spectral {

std::unique_ptr<Accumulator> make_convolution_accumulator(const Convolve& settings, const Layout& input);

// For DepositArgs, ProductArgs and MixArgs.
std::array<PassCode, 3> convolution_code();

struct ConvolutionPasses {
  std::unique_ptr<Pass<DepositArgs>> deposit;
  std::unique_ptr<Pass<ProductArgs>> multiply;
  std::unique_ptr<Pass<MixArgs>> mix;
};

namespace cpu {
ConvolutionPasses make_convolution_passes();
}

}  // namespace spectral
