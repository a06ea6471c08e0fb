#include "steps/filter/noise_meter.h"

#include "core/window.h"
#include "steps/fft/fft.h"

namespace spectral {

float unit_power_of(const Layout& spectra) {
  return static_cast<float>(window_sums(spectra).squares * std::pow(describe_bins(spectra).values.gain, 2));
}

NoiseMeter::NoiseMeter(const Layout& spectra, const Grid& grid, PassRunner& on) : on_(on) {
  const Int64 tiles = Int64{grid.columns} * grid.rows;
  const auto voters = static_cast<int>(lesser<Int64>(tiles, kMostVoters));
  const auto components = static_cast<int>(grid.components.size());
  auto* const rings = on.allocate<RingPowers>(Int64{voters} * components);
  auto* const levels = on.allocate<NoiseLevel>(Int64{kNoiseLevels} * components);
  rings_ = {nullptr, rings, spectra.x.fft_size, spectra.y.fft_size, tiles, voters, components, unit_power_of(spectra)};
  votes_ = {rings, levels, voters, components};
  noise_ = {levels, on.allocate<float>(components), components};
  on.load<RingPass, VotePass, NoisePass>();
}

const float* NoiseMeter::measure(const Complex<float>* rows, WhiteLevel white, float grain, const float* least,
                                 const float* headroom) {
  noise_.white = white;
  noise_.grain = grain;
  noise_.least = least;
  rings_.spectra = rows;
  rings_.headroom = headroom;
  on_.run(rings_);
  on_.run(votes_);
  on_.run(noise_);
  return noise_.variances;
}

}  // namespace spectral
