// Vectors of floats for the instruction set at hand. Highway includes this once for each.
#if defined(SPECTRAL_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_CPU_SIMD_INL
#undef SPECTRAL_CPU_SIMD_INL
#else
#define SPECTRAL_CPU_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "core/portable.h"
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

#if HWY_TARGET == HWY_AVX2
// AVX2's shuffles across the halves of a vector are slow. Loading each half from its own place takes none.
SPECTRAL_INLINE Real load_halves(const float* low, const float* high) { return Real{_mm256_loadu2_m128(high, low)}; }

SPECTRAL_INLINE Complex<Real> load_interleaved(const float* from) {
  const __m256 first = load_halves(from, from + 8).raw;
  const __m256 second = load_halves(from + 4, from + 12).raw;
  return {Real{_mm256_shuffle_ps(first, second, 0x88)}, Real{_mm256_shuffle_ps(first, second, 0xdd)}};
}

SPECTRAL_INLINE Real load_reversed(const float* from) { return hn::Shuffle0123(load_halves(from + 4, from)); }

SPECTRAL_INLINE void store_reversed(Complex<Real> value, float* to) {
  const Real re = hn::Shuffle0123(value.re);
  const Real im = hn::Shuffle0123(value.im);
  const Real first = hn::InterleaveLower(Tag{}, re, im);
  const Real second = hn::InterleaveUpper(Tag{}, re, im);
  store(hn::ConcatUpperUpper(Tag{}, second, first), to);
  store(hn::ConcatLowerLower(Tag{}, second, first), to + kLanes);
}
#else
SPECTRAL_INLINE Complex<Real> load_interleaved(const float* from) {
  Complex<Real> value;
  hn::LoadInterleaved2(Tag{}, from, value.re, value.im);
  return value;
}

SPECTRAL_INLINE Real load_reversed(const float* from) { return hn::Reverse(Tag{}, load(from)); }

// Interleaved, and the last lane first.
SPECTRAL_INLINE void store_reversed(Complex<Real> value, float* to) {
  hn::StoreInterleaved2(hn::Reverse(Tag{}, value.re), hn::Reverse(Tag{}, value.im), Tag{}, to);
}
#endif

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
template <int InFloats, int OutFloats, class Work>
SPECTRAL_INLINE void map_vectors(const float* in, float* out, std::ptrdiff_t count, const Work& work) {
  float short_in[InFloats * kLanes];
  float short_out[OutFloats * kLanes];
  const bool is_short = count < kLanes;
  if (is_short) std::fill(std::copy_n(in, InFloats * count, short_in), std::end(short_in), 0.0F);
  const float* from = is_short ? short_in : in;
  float* to = is_short ? short_out : out;
  const std::ptrdiff_t last = is_short ? 0 : count - kLanes;
  for (std::ptrdiff_t at = 0; at < last; at += kLanes) work(from + InFloats * at, to + OutFloats * at);
  work(from + InFloats * last, to + OutFloats * last);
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

// How many columns of a square load_columns() takes at a time.
constexpr int kColumnsAtOnce = HWY_TARGET == HWY_AVX2 ? 4 : kLanes;

// Lane j of column i is float i of the row at `from + j * pitch`.
SPECTRAL_INLINE void load_columns(const float* from, std::ptrdiff_t pitch, Real* columns) {
#if HWY_TARGET == HWY_AVX2
  constexpr Tag kTag;
  constexpr hn::Repartition<double, Tag> kPairs;
  Real rows[4];
  SPECTRAL_UNROLL
  for (int row = 0; row < 4; ++row) rows[row] = load_halves(from + row * pitch, from + (row + 4) * pitch);
  const auto low01 = hn::BitCast(kPairs, hn::InterleaveLower(kTag, rows[0], rows[1]));
  const auto high01 = hn::BitCast(kPairs, hn::InterleaveUpper(kTag, rows[0], rows[1]));
  const auto low23 = hn::BitCast(kPairs, hn::InterleaveLower(kTag, rows[2], rows[3]));
  const auto high23 = hn::BitCast(kPairs, hn::InterleaveUpper(kTag, rows[2], rows[3]));
  columns[0] = hn::BitCast(kTag, hn::InterleaveLower(kPairs, low01, low23));
  columns[1] = hn::BitCast(kTag, hn::InterleaveUpper(kPairs, low01, low23));
  columns[2] = hn::BitCast(kTag, hn::InterleaveLower(kPairs, high01, high23));
  columns[3] = hn::BitCast(kTag, hn::InterleaveUpper(kPairs, high01, high23));
#else
  SPECTRAL_UNROLL
  for (int row = 0; row < kLanes; ++row) columns[row] = load(from + row * pitch);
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

// All columns of a square.
SPECTRAL_INLINE void load_square(const float* from, std::ptrdiff_t pitch, Real* columns) {
  SPECTRAL_UNROLL
  for (int first = 0; first < kLanes; first += kColumnsAtOnce) load_columns(from + first, pitch, columns + first);
}

// Transposes one square of floats from memory to memory, or in place.
SPECTRAL_INLINE void transpose(const float* from, std::ptrdiff_t from_pitch, float* to, std::ptrdiff_t to_pitch) {
  Real columns[kLanes];
  load_square(from, from_pitch, columns);
  SPECTRAL_UNROLL
  for (int column = 0; column < kLanes; ++column) store(columns[column], to + column * to_pitch);
}

// The means of the even and the odd floats if `parts` is 2, else twice that of all. Runs short enough to keep their
// precision are summed in float, and those sums in double.
SPECTRAL_INLINE Complex<float> mean_of(Batch<const float> lines, int width, int height, int parts) {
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
