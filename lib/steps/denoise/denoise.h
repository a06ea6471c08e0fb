// The step that denoises whole pictures.
#pragma once

#include "steps/denoise/motion_search.h"
#include "steps/denoise/patches.h"

namespace spectral {

void run_lines(const MergePass& pass, int first, int end);
void run_lines(const PilotPass& pass, int first, int end);
void run_lines(const WienerPass& pass, int first, int end);

}  // namespace spectral
