// Chooses the CPU transform for a shape.
#include "cpu/executable.h"
#include "steps/fft/fft.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/fft/cpu_transform.cpp"
#include <hwy/foreach_target.h>

#include "steps/fft/cpu_across-inl.h"
#include "steps/fft/cpu_large_tiles-inl.h"
#include "steps/fft/cpu_polyphase-inl.h"
#include "steps/fft/cpu_small_tiles-inl.h"
#include "steps/fft/cpu_within-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

// A row in each lane wastes none of them, but its batch outgrows the first cache sooner.
Kernel* new_transform(const TransformShape& shape) {
  constexpr int kAlwaysAcross = 255;
  constexpr int kNeverAcross = 2048;
  constexpr int kMaxAcrossPixels = 64 * 64;
  if (shape == TransformShape{4, 4}) return new SmallTiles<4>;
  if (shape == TransformShape{8, 8}) return new SmallTiles<8>;
  if (shape == TransformShape{16, 16}) return new SmallTiles<16>;
  if (shape.height > 1) {
    if (shape.width * shape.height <= kMaxAcrossPixels) return new AcrossRows(shape);
    return new LargeTiles(shape, new_transform({.width = shape.width}));
  }
  if (PolyphaseRows::takes(shape)) return new PolyphaseRows(shape);
  const int points = transform_points(shape);
  const bool fills_lanes = MatrixFft::takes(points) && best_matrix(points, kLanes).filled > 0.75;
  if (points <= kAlwaysAcross || (points <= kNeverAcross && !fills_lanes)) return new AcrossRows(shape);
  return new WithinRows(shape);
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_transform);

std::unique_ptr<Kernel> make_kernel(const TransformShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_transform)(shape));
}

}  // namespace spectral::cpu
#endif
