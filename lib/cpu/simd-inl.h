// Vectors of floats for the instruction set at hand. Highway includes this once for each.
#if defined(SPECTRAL_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_CPU_SIMD_INL
#undef SPECTRAL_CPU_SIMD_INL
#else
#define SPECTRAL_CPU_SIMD_INL
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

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

// On AVX2 a shuffle across the halves of a vector costs more than moving each half to or from memory by itself.
#if HWY_TARGET == HWY_AVX2
SPECTRAL_INLINE Real load_halves(const float* lower, const float* upper) {
  return {_mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(lower)), _mm_loadu_ps(upper), 1)};
}

SPECTRAL_INLINE void store_halves(Real value, float* lower, float* upper) {
  _mm_storeu_ps(lower, _mm256_castps256_ps128(value.raw));
  _mm_storeu_ps(upper, _mm256_extractf128_ps(value.raw, 1));
}
#endif

SPECTRAL_INLINE Complex<Real> load_interleaved(const float* from) {
#if HWY_TARGET == HWY_AVX2
  const __m256 first = load_halves(from, from + 8).raw;
  const __m256 second = load_halves(from + 4, from + 12).raw;
  return {{_mm256_shuffle_ps(first, second, 0x88)}, {_mm256_shuffle_ps(first, second, 0xdd)}};
#else
  Complex<Real> value;
  hn::LoadInterleaved2(Tag{}, from, value.re, value.im);
  return value;
#endif
}

SPECTRAL_INLINE void store_interleaved(Complex<Real> value, float* to) {
#if HWY_TARGET == HWY_AVX2
  store_halves(hn::InterleaveLower(Tag{}, value.re, value.im), to, to + 8);
  store_halves(hn::InterleaveUpper(Tag{}, value.re, value.im), to + 4, to + 12);
#else
  hn::StoreInterleaved2(value.re, value.im, Tag{}, to);
#endif
}

// With the last lane first.
SPECTRAL_INLINE void store_reversed(Complex<Real> value, float* to) {
#if HWY_TARGET == HWY_AVX2
  store_halves(hn::Shuffle1032(hn::InterleaveLower(Tag{}, value.re, value.im)), to + 12, to + 4);
  store_halves(hn::Shuffle1032(hn::InterleaveUpper(Tag{}, value.re, value.im)), to + 8, to);
#else
  store_interleaved({hn::Reverse(Tag{}, value.re), hn::Reverse(Tag{}, value.im)}, to);
#endif
}

// Within 2e-6. What is not finite stays so, and denormal numbers and zero give about -127.
SPECTRAL_INLINE Real log2(Real value) {
  constexpr hn::RebindToSigned<Tag> kInts;
  // A Chebyshev fit to log2(1 + t) / t, for 1 + t within a factor of sqrt(2) of 1.
  constexpr float kTerms[] = {0.172128731F, -0.269506274F, 0.2956336F, -0.359350653F,
                              0.480629147F, -0.72136404F,  1.44269643F};
  const auto octaves = hn::ShiftRight<23>(hn::BitCast(kInts, value) - hn::BitCast(kInts, splat(0.70710678F)));
  const Real t = hn::BitCast(Tag{}, hn::BitCast(kInts, value) - hn::ShiftLeft<23>(octaves)) - splat(1);
  // In pairs, which halves the chain of operations that wait for each other.
  const auto pair = [&](int term) HWY_ATTR { return mul_add(splat(kTerms[term]), t, splat(kTerms[term + 1])); };
  const Real square = t * t;
  const Real sum =
      mul_add(mul_add(splat(kTerms[0]), square, pair(1)), square * square, mul_add(pair(3), square, pair(5)));
  return mul_add(value, splat(0), mul_add(sum, t, hn::ConvertTo(Tag{}, octaves)));
}

// What is not finite stays so.
SPECTRAL_INLINE Real phase(Real re, Real im) {
  const Real x = hn::Abs(re);
  const Real y = hn::Abs(im);
  const Real larger = hn::Max(x, y);
  Real angle = hn::Atan(Tag{}, hn::IfThenZeroElse(larger == splat(0), hn::Min(x, y) / larger));
  angle = hn::IfThenElse(y > x, splat(static_cast<float>(kPi / 2)) - angle, angle);
  angle = hn::IfThenElse(re < splat(0), splat(static_cast<float>(kPi)) - angle, angle);
  return hn::CopySign(angle, im) + (re * splat(0) + im * splat(0));
}

// A bit for each lane.
template <class Mask>
SPECTRAL_INLINE unsigned bits_of(Mask mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag{}, mask, bytes);
  return bytes[0] | bytes[1] << 8U;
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

// Lane j of the vector at row_at(i) becomes lane i of columns[j].
template <class RowAt>
SPECTRAL_INLINE void load_transposed(const RowAt& row_at, Real (&columns)[kLanes]) {
#if HWY_TARGET == HWY_AVX2
  SPECTRAL_UNROLL
  for (int block = 0; block < 8; block += 4) {
    __m256 rows[4];
    SPECTRAL_UNROLL
    for (int row = 0; row < 4; ++row) rows[row] = load_halves(row_at(row) + block, row_at(row + 4) + block).raw;
    const __m256 low[] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
    const __m256 high[] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    columns[block] = {_mm256_shuffle_ps(low[0], low[1], 0x44)};
    columns[block + 1] = {_mm256_shuffle_ps(low[0], low[1], 0xee)};
    columns[block + 2] = {_mm256_shuffle_ps(high[0], high[1], 0x44)};
    columns[block + 3] = {_mm256_shuffle_ps(high[0], high[1], 0xee)};
  }
#else
  SPECTRAL_UNROLL
  for (int row = 0; row < kLanes; ++row) columns[row] = load(row_at(row));
#if HWY_TARGET != HWY_SCALAR
  SPECTRAL_UNROLL
  for (int done = 1; done < kLanes; done *= 2) {
    Real next[kLanes];
    SPECTRAL_UNROLL
    for (std::ptrdiff_t row = 0; row < kLanes / 2; ++row) {
      next[row] = hn::ConcatEven(Tag{}, columns[2 * row + 1], columns[2 * row]);
      next[row + kLanes / 2] = hn::ConcatOdd(Tag{}, columns[2 * row + 1], columns[2 * row]);
    }
    SPECTRAL_UNROLL
    for (int row = 0; row < kLanes; ++row) columns[row] = next[row];
  }
#endif
#endif
}

SPECTRAL_INLINE void load_transposed(const float* from, std::ptrdiff_t pitch, Real (&columns)[kLanes]) {
  load_transposed([=](int row) { return from + row * pitch; }, columns);
}

// Transposes one square of floats from memory to memory.
SPECTRAL_INLINE void transpose(const float* from, std::ptrdiff_t from_pitch, float* to, std::ptrdiff_t to_pitch) {
  Real columns[kLanes];
  load_transposed(from, from_pitch, columns);
  SPECTRAL_UNROLL
  for (int column = 0; column < kLanes; ++column) store(columns[column], to + column * to_pitch);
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
      for (const int end = lesser(width, x + kRun); x + kWide <= end; x += kWide)
        sums = {sums.re + load(line + x), sums.im + load(line + x + kLanes)};
      float pairs[kWide];
      store(sums.re, pairs);
      store(sums.im, pairs + kLanes);
      sums = load_interleaved(pairs);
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
