// The top of a peak in the band-limited function through a correlation's values, which is what its upsampled DFT gives.
#pragma once

#include "steps/peaks/correlation_rules.h"

namespace spectral {

// Three places along an axis of `length` values: `offset` from the value `index`, and `spacing` to either side.
struct StencilAxis {
  int length;
  int index;
  float offset;
  float spacing;

  // Of the value `at`, for the place `place`. This is Dirichlet's kernel.
  SPECTRAL_INLINE float weight(int at, int place) const {
    const int steps = wrap(at - index + length / 2, length) - length / 2;
    const float part = offset + static_cast<float>(place - 1) * spacing;
    const float distance = static_cast<float>(steps) - part;
    if (length == 1 || fabsf(distance) < 1e-4F) return 1;
    const float angle = static_cast<float>(kPi) * distance / static_cast<float>(length);
    const float nearest = rintf(part);
    const float sine = sinf(static_cast<float>(kPi) * (nearest - part));
    return ((steps + static_cast<int>(nearest)) % 2 == 0 ? sine : -sine) * (length % 2 == 0 ? cosf(angle) : 1) /
           (static_cast<float>(length) * sinf(angle));
  }
};

// The function at 3 x 3 places, as [y][x], in its real and imaginary parts.
struct Stencil {
  float parts[2][3][3] = {};
};

// Climbs by Newton's method. `sample(x, y)` gives the Stencil at two StencilAxis.
template <class Sample>
SPECTRAL_INLINE LagPeak upsampled(const CorrelationPeakShape& shape, LagPeak peak, float tolerance,
                                  const Sample& sample) {
  const Cell point{peak.position % shape.width, peak.position / shape.width};
  const Cell lag{point.x - shape.width / 2, point.y - shape.height / 2};
  StencilAxis x{shape.width, point.x, peak.x - static_cast<float>(lag.x), 0.25F};
  StencilAxis y{shape.height, point.y, peak.y - static_cast<float>(lag.y), 0.25F};
  for (int round = 0; round < 2; ++round, y.spacing = x.spacing /= 2) {
    const Stencil stencil = sample(x, y);
    const auto at = [&](int across, int down) {
      const float re = stencil.parts[0][down + 1][across + 1];
      return shape.is_complex ? hypotf(re, stencil.parts[1][down + 1][across + 1]) : re;
    };
    const Complex<float> slope{(at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2};
    const float xx = 2 * at(0, 0) - at(1, 0) - at(-1, 0);
    const float yy = 2 * at(0, 0) - at(0, 1) - at(0, -1);
    const float xy = (at(1, -1) + at(-1, 1) - at(1, 1) - at(-1, -1)) / 4;
    const float determinant = xx * yy - xy * xy;
    // Along a ridge there is nothing to climb, so the step is then straight across it.
    const float curvature = xx + yy;
    Complex<float> step{0, 0};
    if (curvature > tolerance) {
      step = determinant > curvature * greater(1e-3F * curvature, tolerance / 4)
                 ? Complex<float>{(yy * slope.re - xy * slope.im) / determinant,
                                  (xx * slope.im - xy * slope.re) / determinant}
                 : Complex<float>{slope.re / curvature, slope.im / curvature};
    }
    step = {clamp(step.re, -2, 2), clamp(step.im, -2, 2)};
    x.offset += step.re * x.spacing;
    y.offset += step.im * y.spacing;
    peak.height = at(0, 0) + (step.re * slope.re + step.im * slope.im) / 2;
  }
  peak.x = static_cast<float>(lag.x) + x.offset;
  peak.y = static_cast<float>(lag.y) + y.offset;
  return peak;
}

}  // namespace spectral
