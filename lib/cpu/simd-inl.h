// Vectors of floats for the instruction set at hand. Highway includes this once for each.
#if defined(SPECTRAL_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_CPU_SIMD_INL
#undef SPECTRAL_CPU_SIMD_INL
#else
#define SPECTRAL_CPU_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "core/units.h"
#include "cpu/executable.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kMaxLanes>;
using Real = hn::Vec<Tag>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag{}));

constexpr int kRegisters = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 16 : 32;

SPECTRAL_INLINE Real splat(float value) { return hn::Set(Tag{}, value); }
SPECTRAL_INLINE Real load(const float* from) { return hn::LoadU(Tag{}, from); }
SPECTRAL_INLINE void store(Real value, float* to) { hn::StoreU(value, Tag{}, to); }
SPECTRAL_INLINE Real mul_add(Real a, Real b, Real c) { return hn::MulAdd(a, b, c); }
SPECTRAL_INLINE Real mul_sub(Real a, Real b, Real c) { return hn::MulSub(a, b, c); }
SPECTRAL_INLINE Real neg_mul_add(Real a, Real b, Real c) { return hn::NegMulAdd(a, b, c); }

SPECTRAL_INLINE Complex<Real> load_interleaved(const float* from) {
  Complex<Real> value;
  hn::LoadInterleaved2(Tag{}, from, value.re, value.im);
  return value;
}

SPECTRAL_INLINE void store_interleaved(Complex<Real> value, float* to) {
  hn::StoreInterleaved2(value.re, value.im, Tag{}, to);
}

// Within 2e-6. What is not finite stays so, and denormal numbers and zero give about -127.
SPECTRAL_INLINE Real log2(Real value) {
  constexpr hn::RebindToSigned<Tag> kInts;
  // A Chebyshev fit to log2(1 + t) / t, for 1 + t within a factor of sqrt(2) of 1.
  constexpr float kTerms[] = {0.172128731F, -0.269506274F, 0.2956336F, -0.359350653F,
                              0.480629147F, -0.72136404F,  1.44269643F};
  const auto octaves = hn::ShiftRight<23>(hn::BitCast(kInts, value) - hn::BitCast(kInts, splat(0.70710678F)));
  const Real t = hn::BitCast(Tag{}, hn::BitCast(kInts, value) - hn::ShiftLeft<23>(octaves)) - splat(1);
  Real sum = splat(kTerms[0]);
  SPECTRAL_UNROLL
  for (int term = 1; term < 7; ++term) sum = mul_add(sum, t, splat(kTerms[term]));
  return mul_add(value, splat(0), mul_add(sum, t, hn::ConvertTo(Tag{}, octaves)));
}

// Asks for floats that are about to be written. Spread over other work, this hides the wait for memory.
SPECTRAL_INLINE void prefetch(const float* first, std::ptrdiff_t count) {
  for (std::ptrdiff_t at = 0; at < count; at += kMaxLanes) __builtin_prefetch(first + at, 1, 2);
}

// Calls `work(in, out)` for each vector of `count` elements, which are InFloats and OutFloats floats wide. Nothing past
// the end of either array is touched. They must not overlap, as the last vector may redo part of the one before.
template <int InFloats, int OutFloats, class Operation>
SPECTRAL_INLINE void map_vectors(const float* in, float* out, std::ptrdiff_t count, const Operation& operation) {
  float short_in[InFloats * kLanes];
  float short_out[OutFloats * kLanes];
  const bool is_short = count < kLanes;
  if (is_short) std::fill(std::copy_n(in, InFloats * count, short_in), std::end(short_in), 0.0F);
  const float* from = is_short ? short_in : in;
  float* to = is_short ? short_out : out;
  const std::ptrdiff_t last = is_short ? 0 : count - kLanes;
  for (std::ptrdiff_t at = 0; at < last; at += kLanes) operation(from + InFloats * at, to + OutFloats * at);
  operation(from + InFloats * last, to + OutFloats * last);
  if (is_short) std::copy_n(short_out, OutFloats * count, out);
}

SPECTRAL_INLINE void to_powers(Output unit, const float* bins, float* powers, int count) {
  if (unit == Output::complex) {
    return map_vectors<2, 1>(bins, powers, count, [](const float* from, float* power) HWY_ATTR {
      const Complex<Real> value = load_interleaved(from);
      store(mul_add(value.re, value.re, value.im * value.im), power);
    });
  }
  if (unit == Output::power) return static_cast<void>(std::copy_n(bins, count, powers));
  for (int at = 0; at < count; ++at) powers[at] = unit_to_power(unit, bins[at]);
}

// Lane j of vector i becomes lane i of vector j.
SPECTRAL_INLINE void transpose(Real (&rows)[kLanes]) {
#if HWY_TARGET == HWY_AVX2
  // AVX2 has no one shuffle across its halves, so 4 x 4 blocks are turned within them and then swapped.
  constexpr Tag kTag;
  constexpr hn::Repartition<double, Tag> kPairs;
  Real turned[8];
  SPECTRAL_UNROLL
  for (int block = 0; block < 8; block += 4) {
    const auto low01 = hn::BitCast(kPairs, hn::InterleaveLower(kTag, rows[block], rows[block + 1]));
    const auto high01 = hn::BitCast(kPairs, hn::InterleaveUpper(kTag, rows[block], rows[block + 1]));
    const auto low23 = hn::BitCast(kPairs, hn::InterleaveLower(kTag, rows[block + 2], rows[block + 3]));
    const auto high23 = hn::BitCast(kPairs, hn::InterleaveUpper(kTag, rows[block + 2], rows[block + 3]));
    turned[block] = hn::BitCast(kTag, hn::InterleaveLower(kPairs, low01, low23));
    turned[block + 1] = hn::BitCast(kTag, hn::InterleaveUpper(kPairs, low01, low23));
    turned[block + 2] = hn::BitCast(kTag, hn::InterleaveLower(kPairs, high01, high23));
    turned[block + 3] = hn::BitCast(kTag, hn::InterleaveUpper(kPairs, high01, high23));
  }
  SPECTRAL_UNROLL
  for (int row = 0; row < 4; ++row) {
    rows[row] = hn::ConcatLowerLower(kTag, turned[row + 4], turned[row]);
    rows[row + 4] = hn::ConcatUpperUpper(kTag, turned[row + 4], turned[row]);
  }
#elif HWY_TARGET != HWY_SCALAR
  SPECTRAL_UNROLL
  for (int done = 1; done < kLanes; done *= 2) {
    Real next[kLanes];
    SPECTRAL_UNROLL
    for (std::ptrdiff_t row = 0; row < kLanes / 2; ++row) {
      next[row] = hn::ConcatEven(Tag{}, rows[2 * row + 1], rows[2 * row]);
      next[row + kLanes / 2] = hn::ConcatOdd(Tag{}, rows[2 * row + 1], rows[2 * row]);
    }
    SPECTRAL_UNROLL
    for (int row = 0; row < kLanes; ++row) rows[row] = next[row];
  }
#else
  static_cast<void>(rows);
#endif
}

// Transposes one square of floats from memory to memory.
SPECTRAL_INLINE void transpose(const float* from, std::ptrdiff_t from_pitch, float* to, std::ptrdiff_t to_pitch) {
  Real rows[kLanes];
  SPECTRAL_UNROLL
  for (int row = 0; row < kLanes; ++row) rows[row] = load(from + row * from_pitch);
  transpose(rows);
  SPECTRAL_UNROLL
  for (int row = 0; row < kLanes; ++row) store(rows[row], to + row * to_pitch);
}

// The means of the even and the odd floats if `parts` is 2, else twice that of all. Runs short enough to keep their
// precision are summed in float, and those sums in double.
SPECTRAL_INLINE Complex<float> mean_of(RowSpan<const float> lines, int width, int height, int parts) {
  constexpr int kRun = 256;
  constexpr int kWide = 2 * kLanes;
  double totals[2] = {0, 0};
  for (int y = 0; y < height; ++y) {
    const float* line = lines[y];
    int x = 0;
    while (x + kWide <= width) {
      Complex<Real> sums{splat(0), splat(0)};
      for (const int end = lesser(width, x + kRun); x + kWide <= end; x += kWide) {
        const Complex<Real> values = load_interleaved(line + x);
        sums = {sums.re + values.re, sums.im + values.im};
      }
      totals[0] += hn::GetLane(hn::SumOfLanes(Tag{}, sums.re));
      totals[1] += hn::GetLane(hn::SumOfLanes(Tag{}, sums.im));
    }
    for (; x < width; ++x) totals[x % 2] += line[x];
  }
  if (parts == 1) totals[0] = totals[1] = totals[0] + totals[1];
  const double count = 1.0 * width * height / parts;
  return {static_cast<float>(totals[0] / count), static_cast<float>(totals[1] / count)};
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
