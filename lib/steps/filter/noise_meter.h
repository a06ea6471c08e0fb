#pragma once

#include "core/pass_runner.h"
#include "steps/filter/noise_level.h"

namespace spectral {

// The power of a bin of `spectra`, for white noise of variance 1.
float unit_power_of(const Layout& spectra);

// The noise in each component of one grid of tiles. It stays on the device.
class NoiseMeter {
 public:
  // More tiles than this are sampled.
  static constexpr int kMostVoters = 1024;
  // Smaller tiles have too few bins.
  static constexpr int kLeastSide = 8;

  // The noise that is removed from any picture that has it.
  static constexpr float kGrain = 1.2F / 255;

  // `spectra` are complex.
  NoiseMeter(const Layout& spectra, const Grid& grid, PassRunner& on);

  int voters() const { return rings_.voters; }

  // The address of a variance for each component, until the next call. The other arguments are those of the passes.
  const float* measure(const Complex<float>* rows, WhiteLevel white = {}, float grain = kGrain,
                       const float* least = nullptr, const float* headroom = nullptr);

 private:
  PassRunner& on_;
  RingPass rings_;
  VotePass votes_;
  NoisePass noise_;
};

}  // namespace spectral
