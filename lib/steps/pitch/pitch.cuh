// The stages of a pitch on the GPU.
#pragma once

#include "cuda/fused.cuh"
#include "steps/inverse/unfold.cuh"
#include "steps/pitch/yin.h"

namespace spectral {

// The powers of a spectrum unfold to a row whose transform is the autocorrelation.
template <const UnfoldShape& Shape>
struct PowerStep {
  static constexpr bool kWritesOutput = false;
  static constexpr int kSize = Shape.bins.transform.width;

  UnfoldValues values;

  template <class Team, class Map>
  SPECTRAL_INLINE auto apply(const Team& team, Fragment<Complex<float>, Map> bins, const Launch& launch) const {
    SPECTRAL_UNROLL
    for (Complex<float>& bin : bins.values) bin = {unit_to_power(Output::complex, bin) * values.gain, 0};
    return UnfoldStep<Shape>{}.apply(team, bins, launch);
  }

  // On spectra in global memory, a value of the result a thread.
  SPECTRAL_INLINE void run_alone(const Byte* spectra, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread / kSize >= launch.rows) return;
    const int at = thread % kSize;
    const Complex<float> bin = reinterpret_cast<const Complex<float>*>(
        spectra)[Int64{thread / kSize} * Shape.bins.width + lesser(at, kSize - at)];
    reinterpret_cast<float*>(launch.output)[thread] = unit_to_power(Output::complex, bin) * values.gain;
  }
};

template <const YinShape& Shape>
struct YinStep {
  YinValues values;

  template <class Load, class Transform, class... Steps>
  SPECTRAL_INLINE void fused(const typename Load::Args& source, const Launch& launch, const Steps&... steps) const {
    const typename Transform::Threads team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const auto bins = apply_steps(team, launch, start_row<Load, Transform>(team, source, launch, team.row), steps...);
    find(team, Load(source, launch, team.row), stage_row(team, bins), launch);
  }

  // It works in its input, which an earlier kernel has written for it alone. A team is a block.
  template <TeamShape Threads, class Load>
  SPECTRAL_INLINE void run_alone(const typename Load::Args& source, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    auto* const rows = reinterpret_cast<Complex<float>*>(const_cast<Byte*>(launch.input));
    find(team, Load(source, launch, team.row), rows + Int64{team.row} * (Shape.fft_size / 2 + 1), launch);
  }

 private:
  static constexpr int kLags = yin_lags(Shape);

  // Gives each lag the energy of the two samples that it has lost from the last one's pairs.
  template <class Team, class Load>
  static SPECTRAL_INLINE void note_losses(const Team& team, const Load& load, Complex<float>* lags) {
    double sum = 0;
    for (int at = team.lane; Load::kRemovesMean && at < Shape.size; at += Team::kSize) sum += load.raw(at, 0);
    const auto mean = static_cast<float>(team.sum(sum) / Shape.size);
    const auto energy = [&](int at) {
      const float sample = (load.raw(at, 0) - mean) * load.weight(at, 0);
      return sample * sample;
    };
    for (int lag = team.lane; lag < kLags; lag += Team::kSize)
      lags[lag].im = lag == 0 ? 0 : energy(lag - 1) + energy(Shape.size - lag);
    team.sync();
  }

  // Each lane takes a run of lags through both running sums.
  template <class Team>
  static SPECTRAL_INLINE void make_differences(const Team& team, Complex<float>* lags, float energy) {
    constexpr int kEach = divide_up(kLags, int{Team::kSize}) | 1;
    const int begin = team.lane * kEach;
    const int end = lesser(begin + kEach, int{kLags});
    float sum = 0;
    for (int lag = begin; lag < end; ++lag) sum += lags[lag].im;
    float lost = team.sum_before(sum);
    sum = 0;
    for (int lag = begin; lag < end; ++lag) {
      lost += lags[lag].im;
      sum += lags[lag].re = (2 * (energy - lags[lag].re) - lost) / (Shape.size - lag);
    }
    sum = team.sum_before(sum);
    for (int lag = begin; lag < end; ++lag) lags[lag].im = sum += lags[lag].re;
    team.sync();
  }

  // The real parts of `lags` are the autocorrelation. They become the differences, and the others their sums.
  template <class Team, class Load>
  SPECTRAL_INLINE void find(const Team& team, const Load& load, Complex<float>* lags, const Launch& launch) const {
    const float energy = lags[0].re;
    team.sync();
    note_losses(team, load, lags);
    make_differences(team, lags, energy);
    const Yin<Lags<2, 1>> yin{Shape, values, {&lags->re, &lags->im}, energy / Shape.size};
    const auto each_dip = [&](const auto& visit) {
#pragma unroll 1
      for (int lag = Shape.min_lag + team.lane; lag <= Shape.max_lag; lag += Team::kSize) {
        if (const float depth = yin.rough_depth(lag); depth < kNoDip) visit(lag, depth);
      }
    };
    // Depths and costs are not negative, so their bits are in the same order.
    const auto least = [&](float value) { return __uint_as_float(~team.max(~__float_as_uint(value))); };
    float deepest = kNoDip;
    each_dip([&](int, float depth) { deepest = lesser(deepest, depth); });
    const DipCosts costs(least(deepest), values.rate);
    float own_cost = kNoDip;
    int own_lag = 0;
    each_dip([&](int lag, float depth) {
      if (const float cost = costs.of(lag, depth); cost < own_cost) own_cost = cost, own_lag = lag;
    });
    const float best_cost = least(own_cost);
    const int best_lag = team.max(own_cost == best_cost ? own_lag : 0);
    bool has_rival = false;
    each_dip([&](int lag, float depth) { has_rival |= costs.is_rival(lag, depth, best_lag, best_cost); });
    has_rival = team.max(has_rival) != 0;
    if (team.lane == 0 && team.has_row)
      yin.describe(has_rival ? 0 : best_lag, reinterpret_cast<float*>(launch.output) + Int64{team.row} * kPitchFloats);
  }
};

}  // namespace spectral
