// A pitch on the CPU, from the first transform on.
#include <algorithm>
#include <bit>
#include <vector>

#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/pitch/pitch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/pitch/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

// Each lane gets the sum up to itself, after `total`, which then takes in all.
SPECTRAL_INLINE Real running_sum(Real terms, Real& total) {
#if HWY_TARGET == HWY_SCALAR
  return total += terms;
#else
  constexpr hn::RebindToSigned<Tag> kInts;
  const auto from_lanes = [&](auto lanes)
                              HWY_ATTR { return hn::TableLookupLanes(terms, hn::IndicesFromVec(Tag{}, lanes)); };
  // Within each four lanes, and then from the last of each four.
  terms += hn::ShiftLeftLanes<1>(Tag{}, terms);
  terms += hn::ShiftLeftLanes<2>(Tag{}, terms);
  SPECTRAL_UNROLL
  for (int distance = 4; distance < kLanes; distance *= 2) {
    const auto earlier = hn::Max(hn::Iota(kInts, -distance), hn::Zero(kInts));
    terms += hn::IfThenZeroElse(hn::FirstN(Tag{}, distance), from_lanes(hn::Or(earlier, hn::Set(kInts, 3))));
  }
  const Real sums = terms + total;
  total += from_lanes(hn::Set(kInts, kLanes - 1));
  return sums;
#endif
}

// The powers P are real and even, so a transform of half the size n will do. That of
//   P[k] + P[n - k] - 2 sin(pi k / n) (P[k] - P[n - k])
// has the even lags as its real parts, and as its imaginary parts each odd lag's fall from the one before.
class Autocorrelation {
 public:
  explicit Autocorrelation(int fft_size)
      : half_(fft_size / 2),
        pitch_(odd_lines(half_ + 2)),
        transform_(cpu::make_kernel(TransformShape{.width = half_})),
        sines_(half_ / 2 + 1),
        cosines_(half_ / 2 + 1),
        folded_(batch_rows() * pitch_),
        bins_(batch_rows() * pitch_),
        first_lags_(batch_rows()) {
    for (int at = 0; at <= half_ / 2; ++at) {
      sines_.get()[at] = static_cast<float>(2 * std::sin(kPi * at / half_));
      cosines_.get()[at] = static_cast<float>((at == 0 ? 1 : 2) * std::cos(kPi * at / half_));
    }
  }

  int batch_rows() const { return transform_->batch_rows(); }

  SPECTRAL_INLINE void take(RowSpan<const float> spectra, int count) {
    for (int row = 0; row < count; ++row) first_lags_[row] = fold(spectra[row], folded_.get() + row * pitch_);
    transform_->run(nullptr, {folded_.get(), pitch_}, {bins_.get(), pitch_}, count);
  }

  // So many lags of one of those rows, or a few more. They last until the next take().
  SPECTRAL_INLINE const float* lags(int row, int count) const {
    float* const lags = bins_.get() + row * pitch_;
    Real odd = splat(first_lags_[row]);
    for (int at = 0; at < count; at += 2 * kLanes) {
      const Complex<Real> bins = load_interleaved(lags + at);
      store_interleaved({bins.re, running_sum(hn::Neg(bins.im), odd)}, lags + at);
    }
    return lags;
  }

 private:
  // Returns lag 1.
  SPECTRAL_INLINE float fold(const float* bins, float* folded) const {
    const std::ptrdiff_t half = half_;
    const float gain = 0.5F / static_cast<float>(half);
    const auto powers_at = [&](std::ptrdiff_t at) HWY_ATTR {
      const Complex<Real> bin = load_interleaved(bins + 2 * at);
      return mul_add(bin.re, bin.re, bin.im * bin.im) * splat(gain);
    };
    Real sums = splat(0);
    std::ptrdiff_t at = 0;
    for (; at + kLanes <= half / 2; at += kLanes) {
      const Real low = powers_at(at);
      const Real high = hn::Reverse(Tag{}, powers_at(half - at - (kLanes - 1)));
      const Real odd = load(sines_.get() + at) * (low - high);
      store(low + high - odd, folded + at);
      store(hn::Reverse(Tag{}, low + high + odd), folded + half - at - (kLanes - 1));
      sums = mul_add(load(cosines_.get() + at), low - high, sums);
    }
    float sum = hn::GetLane(hn::SumOfLanes(Tag{}, sums));
    for (; at <= half / 2; ++at) {
      const float low = unit_to_power(Output::complex, {bins[2 * at], bins[2 * at + 1]}) * gain;
      const float high = unit_to_power(Output::complex, {bins[2 * (half - at)], bins[2 * (half - at) + 1]}) * gain;
      folded[at] = low + high - sines_.get()[at] * (low - high);
      folded[half - at] = low + high + sines_.get()[at] * (low - high);
      sum += cosines_.get()[at] * (low - high);
    }
    return sum;
  }

  int half_;
  std::ptrdiff_t pitch_;
  std::unique_ptr<Kernel> transform_;
  Floats sines_;
  Floats cosines_;
  Floats folded_;
  Floats bins_;
  std::vector<float> first_lags_;
};

class YinKernel final : public Kernel {
 public:
  explicit YinKernel(const YinShape& shape)
      : shape_(shape),
        correlation_(shape.fft_size),
        differences_(yin_lags(shape)),
        sums_(kLanes + yin_lags(shape)),
        per_pair_(yin_lags(shape)) {
    for (int lag = 1; lag < yin_lags(shape); ++lag) per_pair_.get()[lag] = 1 / static_cast<float>(shape.size - lag);
  }

  int batch_rows() const override { return correlation_.batch_rows(); }
  void take_source(RowSpan<const float> rows) override { frames_ = rows; }

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    for (int row = 0; row < count; ++row) {
      if (row % batch_rows() == 0) correlation_.take({in[row], in.pitch}, std::min(batch_rows(), count - row));
      const float* const correlation = correlation_.lags(row % batch_rows(), yin_lags(shape_));
      make_differences(frames_[row], correlation);
      const Search yin{shape_,
                       *static_cast<const YinValues*>(values),
                       {differences_.get(), sums_.get() + kLanes},
                       correlation[0] / static_cast<float>(shape_.size)};
      yin.describe(best_lag(yin), out[row]);
    }
  }

 private:
  using Search = Yin<Lags<1, kLanes>>;

  struct Dip {
    int lag;
    float depth;
  };

  // Each lag's pairs lack two more samples than the last one's.
  SPECTRAL_INLINE void make_differences(const float* frame, const float* correlation) const {
    const Real energy = splat(correlation[0]);
    const std::ptrdiff_t count = yin_lags(shape_);
    const float* const end = frame + shape_.size - (kLanes - 1);
    const float* const per_pair = per_pair_.get();
    float* const differences = differences_.get();
    float* const sums = sums_.get() + kLanes;
    Real lost = splat(0);
    Real sum = splat(0);
    for (std::ptrdiff_t lag = 1; lag < count; lag += kLanes) {
      const Real head = load(frame + lag - 1);
      const Real tail = hn::Reverse(Tag{}, load(end - lag));
      const Real losses = running_sum(mul_add(head, head, tail * tail), lost);
      const Real difference = mul_sub(splat(2), energy - load(correlation + lag), losses) * load(per_pair + lag);
      store(difference, differences + lag);
      store(sum += difference, sums + lag);
    }
  }

  SPECTRAL_INLINE int best_lag(const Search& yin) {
    dips_.clear();
    for (int first = shape_.min_lag; first <= shape_.max_lag; first += kLanes) {
      const float* const at = differences_.get() + first;
      const Real bound = hn::Min(hn::Min(load(at - 1), load(at + 1)), splat(kShallowestDip * yin.variance));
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
  Autocorrelation correlation_;
  Floats differences_;
  Floats sums_;
  Floats per_pair_;  // The reciprocal of each lag's count of pairs.
  RowSpan<const float> frames_{};
  std::vector<Dip> dips_;
};

}  // namespace

Kernel* new_yin_kernel(const YinShape& shape) { return new YinKernel(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_yin_kernel);

std::unique_ptr<Kernel> make_kernel(const YinShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_yin_kernel)(shape));
}

}  // namespace spectral::cpu
#endif
