// The CPU's core: one complex DFT of any length in each lane of a vector. No pass moves data between lanes.
#if defined(SPECTRAL_FFT_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_LANES_INL
#undef SPECTRAL_FFT_LANES_INL
#else
#define SPECTRAL_FFT_LANES_INL
#endif

#include <utility>
#include <vector>

#include "cpu/simd-inl.h"
#include "steps/fft/cpu_sizes.h"
#include "steps/fft/roots.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

#include "steps/fft/butterflies.inc"

constexpr std::ptrdiff_t kPointFloats = std::ptrdiff_t{2} * kLanes;

SPECTRAL_INLINE Point conjugate(Point value) { return {value.re, hn::Neg(value.im)}; }

// An array of points in memory, each a vector of real parts and one of imaginary parts.
struct Points {
  float* re;
  std::ptrdiff_t stride = kPointFloats;
  std::ptrdiff_t to_im = kLanes;

  struct Reference {
    float* re;
    float* im;

    SPECTRAL_INLINE operator Point() const { return {load(re), load(im)}; }  // NOLINT(google-explicit-constructor)
    SPECTRAL_INLINE const Reference& operator=(Point value) const {  // NOLINT(misc-unconventional-assign-operator)
      store(value.re, re);
      store(value.im, im);
      return *this;
    }
  };

  SPECTRAL_INLINE Reference operator[](std::ptrdiff_t index) const {
    float* const point = re + index * stride;
    return {point, point + to_im};
  }
  SPECTRAL_INLINE Point get(std::ptrdiff_t index) const { return (*this)[index]; }
  SPECTRAL_INLINE Points slice(std::ptrdiff_t first, std::ptrdiff_t step) const {
    return {re + first * stride, stride * step, to_im};
  }
  // Keeps the compiler from holding a pointer to every input of a butterfly, which it would spill.
  SPECTRAL_INLINE Points opaque() const {
    Points copy = *this;
    asm volatile("" : "+r"(copy.re), "+r"(copy.stride));
    return copy;
  }
};

// Memory that is about to be written. Asking for it a little at a time, all through the work, hides the wait for it.
struct Wanted {
  static constexpr std::ptrdiff_t kSome = greater<std::ptrdiff_t>(kPointFloats, kMaxLanes);

  const float* next = nullptr;
  const float* end = nullptr;

  SPECTRAL_INLINE void fetch_some() {
    if (next < end) prefetch(std::exchange(next, next + kSome), kSome);
  }
  SPECTRAL_INLINE void fetch_rest() const { prefetch(next, end - next); }
};

// One Stockham pass: `count` butterflies, after passes whose radices multiply to `before`.
struct RadixPass {
  Wanted (*run)(const RadixPass& pass, const Points& in, const Points& out, Wanted wanted);
  int count;
  int before;
  std::vector<Complex<float>> twiddles;  // [before][radix]
};

struct Turns {
  const Complex<float>* values;

  SPECTRAL_INLINE Point operator[](int index) const { return splat(values[index]); }
};

struct TwiddledPoints {
  Points points;
  Turns turns;

  SPECTRAL_INLINE Point operator[](int index) const {
    return index == 0 ? points.get(0) : points.get(index) * turns[index];
  }
};

template <int Radix>
Wanted first_pass(const RadixPass& pass, const Points& in, const Points& out, Wanted wanted) {
  const Points from = in;
  const Points to = out;
  const std::ptrdiff_t count = pass.count;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    wanted.fetch_some();
    dft<Radix>(from.slice(index, count).opaque(), to.slice(index * Radix, 1).opaque());
  }
  return wanted;
}

template <int Radix>
Wanted later_pass(const RadixPass& pass, const Points& in, const Points& out, Wanted wanted) {
  const Points from = in;
  const Points to = out;
  const std::ptrdiff_t count = pass.count;
  const std::ptrdiff_t before = pass.before;
  const Complex<float>* twiddles = pass.twiddles.data();
  for (std::ptrdiff_t block = 0; block < count; block += before) {
    for (std::ptrdiff_t k = 0; k < before; ++k) {
      wanted.fetch_some();
      const TwiddledPoints inputs{from.slice(block + k, count).opaque(), {twiddles + k * Radix}};
      if constexpr (is_power_of_two(Radix)) {
        twiddled_dft<Radix>(inputs.points, inputs.turns, to.slice(block * Radix + k, before).opaque());
      } else {
        dft<Radix>(inputs, to.slice(block * Radix + k, before).opaque());
      }
    }
  }
  return wanted;
}

template <std::size_t Index = 0>
decltype(RadixPass::run) pass_function(int radix, bool first) {
  constexpr int kRadix = kRadices[Index];
  if constexpr (Index + 1 < kRadices.size()) {
    if (radix != kRadix) return pass_function<Index + 1>(radix, first);
  }
  if constexpr (kRadix <= kMaxLaterRadix) {
    if (!first) return later_pass<kRadix>;
  }
  return first_pass<kRadix>;
}

class LaneFft {
 public:
  explicit LaneFft(int length) {
    if (!is_smooth(length)) chirp_ = smooth_chirp(length, 1);
    const int points = chirp_.padded == 0 ? length : chirp_.padded;
    int before = 1;
    for (const int radix : pass_radices(points, kRegisters)) {
      RadixPass pass{pass_function(radix, before == 1), points / radix, before, {}};
      for (int at = 0; at < before * radix; ++at)
        pass.twiddles.push_back(pass_twiddle(radix, at % radix, at / radix, before));
      passes_.push_back(std::move(pass));
      before *= radix;
    }
    if (passes_.size() > 1) between_ = Floats(points * kPointFloats);
    if (chirp_.padded != 0) transform_chirp_kernel();
  }

  // `in` and `out` may overlap.
  SPECTRAL_INLINE Wanted run(const Points& in, const Points& out, Wanted wanted = {}) const {
    return chirp_.padded == 0 ? run_passes(in, out, wanted) : convolve(in, out, wanted);
  }

 private:
  SPECTRAL_INLINE Wanted run_passes(const Points& in, const Points& out, Wanted wanted = {}) const {
    // The last pass can work in place, so `out` serves as the second buffer.
    const Points between{between_.get()};
    Points from = in;
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const Points& to = index % 2 == 0 && index + 1 < passes_.size() ? between : out;
      wanted = passes_[index].run(passes_[index], from, to, wanted);
      from = to;
    }
    return wanted;
  }

  void transform_chirp_kernel() {
    padded_ = Floats(chirp_.padded * kPointFloats);
    const Points work{padded_.get()};
    for (int k = 0; k < chirp_.padded; ++k) work[k] = splat(chirp_.kernel[k]);
    run_passes(work, work);
    for (int k = 0; k < chirp_.padded; ++k) chirp_.kernel[k] = {*work[k].re, *work[k].im};
  }

  // The inverse transform is the forward one between two conjugations.
  Wanted convolve(const Points& in, const Points& out, Wanted wanted) const {
    const Points work{padded_.get()};
    const auto length = static_cast<int>(chirp_.chirp.size());
    for (int n = 0; n < length; ++n) work[n] = in.get(n) * splat(chirp_.chirp[n]);
    std::fill(work[length].re, work[chirp_.padded].re, 0.0F);
    run_passes(work, work);
    for (int k = 0; k < chirp_.padded; ++k) work[k] = conjugate(work.get(k) * splat(chirp_.kernel[k]));
    wanted = run_passes(work, work, wanted);
    for (int k = 0; k < length; ++k) out[k] = conjugate(work.get(k)) * splat(chirp_.chirp[k]);
    return wanted;
  }

  std::vector<RadixPass> passes_;
  Floats between_;
  Chirp chirp_;
  Floats padded_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
