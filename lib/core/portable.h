// The base of all code that compiles both for the host and, by NVRTC with no standard headers, for the GPU.
#pragma once

#include <spectral/choices.h>

#ifdef __CUDACC_RTC__
#define SPECTRAL_INLINE __forceinline__
#define SPECTRAL_UNROLL _Pragma("unroll")
#define SPECTRAL_ALIGNED(address, bytes) __builtin_assume_aligned(address, bytes)
#else
#include <cmath>
#include <cstring>
#define SPECTRAL_INLINE inline __attribute__((always_inline))
#define SPECTRAL_UNROLL _Pragma("GCC unroll 64")
#define SPECTRAL_ALIGNED(address, bytes) (address)
#endif

namespace spectral {

using Byte = unsigned char;
using Int64 = long long;
using Bits64 = unsigned long long;

constexpr double kPi = 3.14159265358979323846;
constexpr float kDbPerOctave = 3.01029995664F;  // 10 log10(2)

// T is float or a SIMD vector.
template <class T>
struct alignas(sizeof(T) == 4 ? 8 : alignof(T)) Complex {
  T re;
  T im;
};

template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }

constexpr int largest_prime_factor(int n) {
  for (int factor = 2; factor * factor <= n;) {
    if (n % factor == 0) {
      n /= factor;
    } else {
      ++factor;
    }
  }
  return n;
}

// `index` modulo `length`, for one that is at most `length` outside [0, length).
constexpr int wrap(int index, int length) {
  return index < 0 ? index + length : index >= length ? index - length : index;
}

// Where `index` falls in [0, length) when the ends are mirrors that repeat no sample, as in numpy.pad.
template <class T>
constexpr T reflect(T index, T length) {
  if (length == 1) return 0;
  const T period = 2 * (length - 1);
  index = (index < 0 ? -index : index) % period;
  return index < length ? index : period - index;
}

// The host takes any address. The GPU needs one that is aligned to T.
template <class T>
SPECTRAL_INLINE T load_as(const Byte* address) {
#ifdef __CUDACC_RTC__
  return __ldg(reinterpret_cast<const T*>(address));
#else
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
#endif
}

// On the GPU these are good to 2^-22, which is a millionth of a dB, and take denormal numbers for zero.
#ifdef __CUDACC_RTC__
#define SPECTRAL_QUICK(name, instruction, exact)          \
  SPECTRAL_INLINE float name(float x) {                   \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x;                                             \
  }
#else
#define SPECTRAL_QUICK(name, instruction, exact) \
  SPECTRAL_INLINE float name(float x) { return exact; }
#endif
SPECTRAL_QUICK(quick_log2, "lg2", std::log2(x))
SPECTRAL_QUICK(quick_exp2, "ex2", std::exp2(x))
SPECTRAL_QUICK(quick_reciprocal, "rcp", 1 / x)

SPECTRAL_INLINE float clamp(float value, float low, float high) {
#ifdef __CUDACC_RTC__
  return fminf(fmaxf(value, low), high);
#else
  return lesser(greater(value, low), high);
#endif
}

// Within 1e-6, for a point that is finite and not the origin. The polynomial is a Chebyshev fit to atan(t) / t.
SPECTRAL_INLINE float quick_atan2(float y, float x) {
  constexpr float kTerms[] = {0.00764835393F, -0.0363604309F, 0.083126453F, -0.134478641F,
                              0.198720403F,   -0.33325678F,   0.999999226F};
  const float t = lesser(fabsf(x), fabsf(y)) * quick_reciprocal(greater(fabsf(x), fabsf(y)));
  float angle = 0;
  SPECTRAL_UNROLL
  for (const float term : kTerms) angle = angle * (t * t) + term;
  angle *= t;
  if (fabsf(y) > fabsf(x)) angle = static_cast<float>(kPi / 2) - angle;
  return copysignf(x < 0 ? static_cast<float>(kPi) - angle : angle, y);
}

#ifdef __CUDACC_RTC__
SPECTRAL_INLINE float not_a_number() { return __int_as_float(0x7fc00000); }
SPECTRAL_INLINE unsigned bits_of_float(float value) { return __float_as_uint(value); }
SPECTRAL_INLINE float float_of_bits(unsigned bits) { return __uint_as_float(bits); }

// A shape reaches a kernel's source as a flat list of these, so that nothing but numbers is ever written there. A word
// converts to no struct, so the list also fills nested shapes. NVRTC has no bit cast before 12.3.
struct ShapeWord {
  int value;

  constexpr operator int() const { return value; }
  template <class Enum>
  requires(__is_enum(Enum)) constexpr operator Enum() const { return static_cast<Enum>(value); }
};

// Templates take shapes as references to this, since NVRTC 12.0 aborts on a reference to a template's own argument.
template <auto Shape>
constexpr auto kConstant = Shape;
#else
SPECTRAL_INLINE float not_a_number() { return __builtin_nanf(""); }
SPECTRAL_INLINE unsigned bits_of_float(float value) { return __builtin_bit_cast(unsigned, value); }
SPECTRAL_INLINE float float_of_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }
#endif

}  // namespace spectral
