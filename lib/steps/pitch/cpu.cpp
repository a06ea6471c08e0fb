// The stages of a pitch on the CPU.
#include <algorithm>
#include <bit>
#include <vector>

#include "cpu/executable.h"
#include "steps/pitch/pitch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/pitch/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class PowerKernel final : public Kernel {
 public:
  explicit PowerKernel(int size) : size_(size) {}

  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const std::ptrdiff_t size = size_;
    const float gain = 1 / static_cast<float>(size);
    for (int row = 0; row < count; ++row) {
      const float* const bins = in[row];
      float* const powers = out[row];
      const auto power_at = [&](std::ptrdiff_t at) HWY_ATTR {
        return unit_to_power(Output::complex, {bins[2 * at], bins[2 * at + 1]}) * gain;
      };
      powers[0] = power_at(0);
      std::ptrdiff_t at = 1;
      for (; at + kLanes - 1 <= size / 2; at += kLanes) {
        const Complex<Real> bin = load_interleaved(bins + 2 * at);
        const Real power = mul_add(bin.re, bin.re, bin.im * bin.im) * splat(gain);
        store(power, powers + at);
        store(hn::Reverse(Tag{}, power), powers + size - at - (kLanes - 1));
      }
      for (; at <= size / 2; ++at) powers[at] = powers[size - at] = power_at(at);
    }
  }

 private:
  int size_;
};

class YinKernel final : public Kernel {
 public:
  explicit YinKernel(const YinShape& shape)
      : shape_(shape),
        count_(round_up(yin_lags(shape), kLanes)),
        differences_(count_),
        means_(count_),
        per_pair_(count_),
        per_lag_(count_) {
    for (int lag = 1; lag < yin_lags(shape); ++lag) {
      per_pair_.get()[lag] = 1 / static_cast<float>(shape.size - lag);
      per_lag_.get()[lag] = 1 / static_cast<float>(lag);
    }
  }

  void take_source(RowSpan<const float> rows) override { frames_ = rows; }

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const Lags<1> lags{differences_.get(), means_.get()};
    for (int row = 0; row < count; ++row) {
      make_differences(frames_[row], in[row]);
      const Yin<1> yin{shape_, *static_cast<const YinValues*>(values), lags,
                       in[row][0] / static_cast<float>(shape_.size)};
      yin.describe(best_lag(yin), out[row]);
    }
  }

 private:
  struct Dip {
    int lag;
    float depth;
  };

  // Each lane gets the sum up to itself, after `total`, which then takes in all.
  static SPECTRAL_INLINE Real running_sum(Real terms, Real& total) {
    constexpr hn::RebindToSigned<Tag> kInts;
    const auto lane = hn::Iota(kInts, 0);
    const auto from_lanes = [&](Real value, auto lanes)
                                HWY_ATTR { return hn::TableLookupLanes(value, hn::IndicesFromVec(Tag{}, lanes)); };
    SPECTRAL_UNROLL
    for (int distance = 1; distance < kLanes; distance *= 2) {
      const Real earlier = from_lanes(terms, hn::Max(lane - hn::Set(kInts, distance), hn::Zero(kInts)));
      terms += hn::IfThenZeroElse(hn::FirstN(Tag{}, distance), earlier);
    }
    const Real sums = terms + total;
    total += from_lanes(terms, hn::Set(kInts, kLanes - 1));
    return sums;
  }

  // Each lag's pairs lack two more samples than the last one's.
  SPECTRAL_INLINE void make_differences(const float* frame, const float* correlation) const {
    const Real energy = splat(correlation[0]);
    Real lost = splat(0);
    Real sum = splat(0);
    for (std::ptrdiff_t lag = 1; lag < yin_lags(shape_); lag += kLanes) {
      const Real head = load(frame + lag - 1);
      const Real tail = hn::Reverse(Tag{}, load(frame + shape_.size - lag - (kLanes - 1)));
      const Real losses = running_sum(mul_add(head, head, tail * tail), lost);
      const Real difference =
          mul_sub(splat(2), energy - load_interleaved(correlation + 2 * lag).re, losses) * load(per_pair_.get() + lag);
      store(difference, differences_.get() + lag);
      store(running_sum(difference, sum) * load(per_lag_.get() + lag), means_.get() + lag);
    }
  }

  SPECTRAL_INLINE int best_lag(const Yin<1>& yin) {
    dips_.clear();
    for (int first = shape_.min_lag; first <= shape_.max_lag; first += kLanes) {
      const float* const at = differences_.get() + first;
      const Real bound =
          hn::Min(hn::Min(load(at - 1), load(at + 1)), splat(kShallowestDip) * load(means_.get() + first));
      for (unsigned lanes = bits_of(load(at) <= bound); lanes != 0; lanes &= lanes - 1) {
        const int lag = first + std::countr_zero(lanes);
        if (const float depth = yin.rough_depth(lag); lag <= shape_.max_lag && depth < kNoDip)
          dips_.push_back({lag, depth});
      }
    }
    if (dips_.empty()) return 0;
    const DipCosts costs(std::ranges::min(dips_, {}, &Dip::depth).depth, yin.values.rate);
    int best = 0;
    float best_cost = kNoDip;
    for (const Dip& dip : dips_) {
      if (const float cost = costs.of(dip.lag, dip.depth); cost < best_cost) best_cost = cost, best = dip.lag;
    }
    for (const Dip& dip : dips_) {
      if (costs.is_rival(dip.lag, dip.depth, best, best_cost)) return 0;
    }
    return best;
  }

  YinShape shape_;
  int count_;
  Floats differences_;
  Floats means_;
  Floats per_pair_;  // The reciprocals of each lag's pairs,
  Floats per_lag_;   // and of itself.
  RowSpan<const float> frames_{};
  std::vector<Dip> dips_;
};

}  // namespace

Kernel* new_power_kernel(int size) { return new PowerKernel(size); }

Kernel* new_yin_kernel(const YinShape& shape) { return new YinKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_power_kernel);

std::unique_ptr<Kernel> make_power_kernel(int fft_size) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_power_kernel)(fft_size));
}

HWY_EXPORT(new_yin_kernel);

std::unique_ptr<Kernel> make_kernel(const YinShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_yin_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
