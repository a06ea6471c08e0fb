// The denoiser's passes on the CPU.
#include "cpu/executable.h"
#include "steps/denoise/denoise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/denoise/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/denoise/cpu_patch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

template <class Pass>
void filter_patches(const Pass& pass, int first, int end) {
  LanePatch<Pass> patch(pass);
  for (int y = first; y < end; ++y) {
    for (int x = 0; x < pass.columns(); ++x) patch.run(x, y);
  }
}

float block_distance(const float* a, const float* b, Int64 pitch) {
  Real sums[2] = {splat(0), splat(0)};
  for (int y = 0; y < kBlockSide; y += 2) {
    for (int x = 0; x < kBlockSide; x += kLanes) {
      for (int line = 0; line < 2; ++line) {
        const Real difference = load(a + (y + line) * pitch + x) - load(b + (y + line) * pitch + x);
        sums[line] = mul_add(difference, difference, sums[line]);
      }
    }
  }
  return hn::GetLane(hn::SumOfLanes(Tag{}, sums[0] + sums[1]));
}

}  // namespace

void merge_lines(const MergePass& pass, int first, int end) { filter_patches(pass, first, end); }
void pilot_lines(const PilotPass& pass, int first, int end) { filter_patches(pass, first, end); }
void wiener_lines(const WienerPass& pass, int first, int end) { filter_patches(pass, first, end); }

void halve_lines(const HalvePass& pass, int first, int end) {
  for (int y = first; y < end; ++y) {
    for (int x = 0; x < pass.to.width; ++x) pass.run(x, y);
  }
}

void match_lines(const MatchPass& pass, int first, int end) {
  const auto distance = [&](const float* a, const float* b) { return block_distance(a, b, pass.own.pitch); };
  for (int row = first; row < end; ++row) {
    for (int column = 0; column < pass.vectors.columns; ++column)
      pass.vectors.point(column, row) = pass.match(column, row, distance);
  }
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral {

SPECTRAL_EXPORT_LINES(MergePass, merge_lines)
SPECTRAL_EXPORT_LINES(PilotPass, pilot_lines)
SPECTRAL_EXPORT_LINES(WienerPass, wiener_lines)
SPECTRAL_EXPORT_LINES(HalvePass, halve_lines)
SPECTRAL_EXPORT_LINES(MatchPass, match_lines)

}  // namespace spectral
#endif
