// Compares results with the reference, within the accuracy that the manual promises.
#pragma once

#include <gtest/gtest.h>

#include <span>

#include "support/reference.h"

namespace spectral::test {

constexpr double kFftTolerance = 2e-6;

::testing::AssertionResult matches_frames(std::span<const float> actual, const Table& frames);
::testing::AssertionResult matches_bins(std::span<const float> actual, const Table& spectra, const Fft& fft = {});
::testing::AssertionResult matches_peaks(std::span<const float> actual, const Table& spectra, const Fft& fft,
                                         const Peaks& peaks);

}  // namespace spectral::test
