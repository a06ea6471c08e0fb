// The base of all code that compiles both for the host and, by NVRTC with no standard headers, for the GPU.
#pragma once

#include <spectral/choices.h>

#ifdef __CUDACC_RTC__
#define SPECTRAL_INLINE __forceinline__
#define SPECTRAL_UNROLL _Pragma("unroll")
#else
#include <cmath>
#include <cstring>
#define SPECTRAL_INLINE inline __attribute__((always_inline))
#define SPECTRAL_UNROLL _Pragma("GCC unroll 64")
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

// Good to 2^-22 on the GPU, which is a millionth of a dB.
SPECTRAL_INLINE float quick_log2(float value) {
#ifdef __CUDACC_RTC__
  return __log2f(value);
#else
  return std::log2(value);
#endif
}

SPECTRAL_INLINE float quick_divide(float a, float b) {
#ifdef __CUDACC_RTC__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

SPECTRAL_INLINE float not_a_number() { return __builtin_bit_cast(float, 0x7fc00000); }

#ifdef __CUDACC_RTC__
// A shape reaches a kernel's source as its bytes, so that nothing but numbers is ever written there.
template <class Shape>
struct Words {
  int values[sizeof(Shape) / sizeof(int)];
};
#endif

}  // namespace spectral
