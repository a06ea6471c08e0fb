// The averaging step. Its stage makes partial sums, which a pass then joins.
#pragma once

#include <array>

#include "core/definition.h"
#include "core/pass.h"
#include "steps/average/fold.h"

namespace spectral {

// Runs `inner`, which ends in the stage of an average, and joins its partial sums. A job's carry has the Sums of the
// counts of all `frame_rows` rows of a frame, and then those of each row's values.
std::unique_ptr<Executable> with_joining(std::unique_ptr<Executable> inner, const Program& program,
                                         const FoldShape& shape, Int64 frame_rows, const std::shared_ptr<Gpu>& gpu);

PassCode join_code(const FoldShape& shape);
PassCode finish_code();

FoldShape fold_shape(const Average& average, const Layout& input);
FoldValues fold_values(const Average& average);

// What a Stream gives for an average of `input`.
Layout averaged_layout(const Layout& input);
std::unique_ptr<Accumulator> make_average_accumulator();

// A median has no stage. This throws unless it can take rows like those of `powers`.
void check_median(const Average& average, const Layout& powers);
std::unique_ptr<Accumulator> make_median_accumulator();
std::array<PassCode, 3> median_code();

// Turns the counted rows of `counted` into their average.
Stage uncounting_stage(const Layout& counted);

namespace cpu {
std::unique_ptr<Kernel> make_kernel(const FoldShape& shape);
std::unique_ptr<Pass<JoinArgs>> make_pass(const FoldShape& shape);
}  // namespace cpu

}  // namespace spectral
