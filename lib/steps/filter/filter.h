// The step that filters complex bins.
#pragma once

#include "core/definition.h"
#include "core/pass.h"
#include "steps/filter/gains.h"
#include "steps/filter/tracking.h"

namespace spectral {

// The setting `taps`, which is the first of a step's sets of taps.
template <class Owner>
Setting taps_setting(std::vector<std::vector<float>> Owner::*member) {
  return {.name = "taps",
          .help = "The FIR filter, such as <0.25, 0.5, 0.25>",
          .get =
              [member](const void* step) {
                const auto& sets = static_cast<const Owner*>(step)->*member;
                return sets.empty() ? std::vector<double>{} : std::vector<double>(sets[0].begin(), sets[0].end());
              },
          .set =
              [member](void* step, const SettingValue& value) {
                const auto& taps = std::get<std::vector<double>>(value);
                (static_cast<Owner*>(step)->*member).assign(taps.empty() ? 0 : 1, {taps.begin(), taps.end()});
              }};
}

// The setting `depth`, without its member.
Setting depth_setting();
void check_depth(int depth);

// A Wiener filter that reads other rows than its own has passes in place of the stage: for signals, and for tiles.
std::unique_ptr<Accumulator> make_noise_tracker();
PassCode tracking_code();
std::unique_ptr<Accumulator> make_tile_wiener();

namespace cpu {
std::unique_ptr<Kernel> make_kernel(const FilterShape& shape);
std::unique_ptr<Pass<TrackArgs>> make_tracking_pass();
}  // namespace cpu

}  // namespace spectral
