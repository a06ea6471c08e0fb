// The overlap-add step. It has no stage: passes write the frames of a batch into a copy of their source.
#pragma once

#include <spectral/overlap_add.h>

#include "core/definition.h"
#include "core/pass.h"
#include "steps/overlap_add/sums.h"

namespace spectral {

PassCode overlap_add_code(const SignalSumShape& shape);
PassCode overlap_add_code(const PictureSumShape& shape);

// The setting `tail`, without its member.
Setting ringing_setting();

// What an overlap-add gives.
Layout signal_layout(const Signal& signal);

std::unique_ptr<Accumulator> make_overlap_add_accumulator(const OverlapAdd& settings, const Layout& input);

struct internal::OverlapAddAccess {
  // From now on `adder` takes its source for silence, and reads none. It gives that where the summed squares of the
  // window are under `least_share` of their maximum. It then also takes a batch of whole signals.
  static void drop_source(SignalOverlapAdd& adder, double least_share);
};

namespace cpu {
std::unique_ptr<Pass<SignalSumArgs>> make_pass(const SignalSumShape& shape);
std::unique_ptr<Pass<PictureSumArgs>> make_pass(const PictureSumShape& shape);
}  // namespace cpu

}  // namespace spectral
