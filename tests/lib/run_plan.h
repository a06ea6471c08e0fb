// Runs plans on data in host memory, whichever their back end.
#pragma once

#include <spectral/plan.h>

#include <functional>
#include <vector>

#include "support/pictures.h"
#include "support/signals.h"

namespace spectral::test {

// `view` makes the input from the address that `bytes` have for the plan. The output starts as NaN, and the test fails
// if anything past its end is written.
Floats run_plan(Plan& plan, const std::shared_ptr<Gpu>& gpu, const Bytes& bytes, std::int64_t frames,
                const std::function<Input(const std::uint8_t*)>& view);

// All frames of `signal`, which becomes what its sample format can hold.
Floats run_frames(const std::shared_ptr<Gpu>& gpu, const Frames& frames, const std::vector<Step>& steps,
                  Channels& signal);

// All tiles of `picture`, which becomes what its pixel format can hold.
Floats run_tiles(const std::shared_ptr<Gpu>& gpu, const Tiles& tiles, const std::vector<Step>& steps,
                 std::vector<Image>& picture);

// One step on the rows of an earlier plan.
Floats run_rows(const std::shared_ptr<Gpu>& gpu, const Layout& layout, const Step& step, const Floats& rows);

}  // namespace spectral::test
