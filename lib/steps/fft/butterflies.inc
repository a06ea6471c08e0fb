// Small DFTs in registers, for floats on the GPU and for SIMD vectors on the CPU.
//
// This text is included inside a namespace, once for each instruction set. The includer has included core/portable.h
// and has declared, for its type `Real`: the arithmetic operators, splat(float), mul_add(a, b, c) = a b + c,
// mul_sub(a, b, c) = a b - c and neg_mul_add(a, b, c) = c - a b.

using Point = Complex<Real>;

SPECTRAL_INLINE Point operator+(Point a, Point b) { return {a.re + b.re, a.im + b.im}; }
SPECTRAL_INLINE Point operator-(Point a, Point b) { return {a.re - b.re, a.im - b.im}; }
SPECTRAL_INLINE Point operator*(Point a, Real b) { return {a.re * b, a.im * b}; }
SPECTRAL_INLINE Point operator*(Point a, Point b) {
  return {neg_mul_add(a.im, b.im, a.re * b.re), mul_add(a.im, b.re, a.re * b.im)};
}
SPECTRAL_INLINE Point mul_add(Point a, Real b, Point c) { return {mul_add(a.re, b, c.re), mul_add(a.im, b, c.im)}; }
SPECTRAL_INLINE Point splat(Complex<float> value) { return {splat(value.re), splat(value.im)}; }

// exp(-2 pi i k / N), from a series in double precision.
template <int N>
struct Roots {
  Complex<float> at[N] = {};

  constexpr Roots() {
    for (int k = 0; k < N; ++k) {
      const double angle = 2 * kPi * (2 * k > N ? k - N : k) / N;
      double sums[2] = {0, 0};
      double term = 1;
      for (int order = 0; order < 32; ++order) {
        sums[order % 2] += order % 4 < 2 ? term : -term;
        term *= angle / (order + 1);
      }
      at[k] = {static_cast<float>(sums[0]), static_cast<float>(-sums[1])};
    }
  }
};

// Whether any of the `count` inputs at `first`, `first + stride`, ... (modulo `total`) has its bit in `live`.
constexpr bool any_live(Bits64 live, int total, int count, int first, int stride) {
  for (int index = 0; index < count; ++index) {
    if ((live >> (first + index * stride) % total & 1) != 0) return true;
  }
  return false;
}

// The DFT of an odd prime length, in place.
template <int P>
SPECTRAL_INLINE void prime_dft(Point (&values)[P]) {
  constexpr Roots<P> roots;
  const Point first = values[0];
  Point sums[P / 2];
  Point differences[P / 2];
  SPECTRAL_UNROLL
  for (int j = 0; j < P / 2; ++j) {
    sums[j] = values[j + 1] + values[P - 1 - j];
    differences[j] = values[j + 1] - values[P - 1 - j];
    values[0] = values[0] + sums[j];
  }
  SPECTRAL_UNROLL
  for (int k = 1; k <= P / 2; ++k) {
    Point even = mul_add(sums[0], splat(roots.at[k].re), first);
    Point odd = differences[0] * splat(roots.at[k].im);
    SPECTRAL_UNROLL
    for (int j = 1; j < P / 2; ++j) {
      const Complex<float> root = roots.at[(j + 1) * k % P];
      even = mul_add(sums[j], splat(root.re), even);
      odd = mul_add(differences[j], splat(root.im), odd);
    }
    values[k] = {even.re - odd.im, even.im + odd.re};
    values[P - k] = {even.re + odd.im, even.im - odd.re};
  }
}

// Joins the spectra of the even and the odd inputs. A half that is not live is all zeros and is not read.
template <int N, bool EvenLive, bool OddLive, class Out>
SPECTRAL_INLINE void join_halves(const Point (&halves)[2][N / 2], const Out& out) {
  constexpr Roots<N> roots;
  SPECTRAL_UNROLL
  for (int k = 0; k < N / 2; ++k) {
    if constexpr (!OddLive) {
      out[k] = halves[0][k];
      out[k + N / 2] = halves[0][k];
    } else if constexpr (!EvenLive) {
      const Point turned = k == 0 ? halves[1][k] : halves[1][k] * splat(roots.at[k]);
      out[k] = turned;
      out[k + N / 2] = turned * splat(-1.0F);
    } else {
      const Point even = halves[0][k];
      const Point odd = halves[1][k];
      if (k == 0) {
        out[k] = even + odd;
        out[k + N / 2] = even - odd;
      } else if (4 * k == N) {
        out[k] = Point{even.re + odd.im, even.im - odd.re};
        out[k + N / 2] = Point{even.re - odd.im, even.im + odd.re};
      } else {
        // Six fused operations, as the difference is twice `even` less the sum.
        const Point root = splat(roots.at[k]);
        const Point sum = {mul_add(odd.re, root.re, neg_mul_add(odd.im, root.im, even.re)),
                           mul_add(odd.re, root.im, mul_add(odd.im, root.re, even.im))};
        out[k] = sum;
        out[k + N / 2] = Point{mul_sub(even.re, splat(2.0F), sum.re), mul_sub(even.im, splat(2.0F), sum.im)};
      }
    }
  }
}

// Joins P spectra of length Q. Coprime lengths need no twiddles (Good's mapping).
template <int P, int Q, class Out>
SPECTRAL_INLINE void join_parts(const Point (&parts)[P][Q], const Out& out) {
  constexpr bool kCoprime = Q % P != 0;
  constexpr Roots<P * Q> roots;
  SPECTRAL_UNROLL
  for (int k = 0; k < Q; ++k) {
    Point values[P];
    SPECTRAL_UNROLL
    for (int p = 0; p < P; ++p) {
      const int turn = kCoprime ? 0 : p * k;
      values[p] = turn == 0 ? parts[p][k] : parts[p][k] * splat(roots.at[turn]);
    }
    prime_dft(values);
    SPECTRAL_UNROLL
    for (int p = 0; p < P; ++p) out[k + Q * p] = values[kCoprime ? (k + Q * p) % P : p];
  }
}

// The DFT of the N inputs at First, First + Stride, ... (modulo Total), by decimation in time.
template <int Total, Bits64 Live, int N, int First, int Stride>
struct Decimation {
  static constexpr int kParts = largest_prime_factor(N);
  static constexpr int kLength = N / kParts;
  static constexpr int kSpacing = kParts > 2 && kLength % kParts != 0 ? kLength* Stride : Stride;

  static constexpr bool is_live(int part) {
    return any_live(Live, Total, kLength, First + part * kSpacing, kParts * Stride);
  }

  template <int Part, class In>
  static SPECTRAL_INLINE void transform_parts(const In& in, Point (&parts)[kParts][kLength]) {
    if constexpr (is_live(Part)) {
      Decimation<Total, Live, kLength, (First + Part * kSpacing) % Total, kParts * Stride>::run(in, &parts[Part][0]);
    } else {
      SPECTRAL_UNROLL
      for (int k = 0; k < kLength; ++k) parts[Part][k] = {splat(0.0F), splat(0.0F)};
    }
    if constexpr (Part + 1 < kParts) transform_parts<Part + 1>(in, parts);
  }

  template <class In, class Out>
  static SPECTRAL_INLINE void run(const In& in, const Out& out) {
    if constexpr (!any_live(Live, Total, N - 1, First + Stride, Stride)) {
      const Point only = in[First];
      SPECTRAL_UNROLL
      for (int k = 0; k < N; ++k) out[k] = only;
    } else {
      Point parts[kParts][kLength];
      transform_parts<0>(in, parts);
      if constexpr (kParts == 2) {
        join_halves<N, is_live(0), is_live(1)>(parts, out);
      } else {
        join_parts(parts, out);
      }
    }
  }
};

// out[k] = sum of in[n] exp(-2 pi i n k / N), for N up to 64. All of `in` is read before any of `out` is written.
// An input whose bit is clear in Live counts as zero: it is not read, and its butterflies vanish.
template <int N, Bits64 Live = ~Bits64{0}, class In, class Out>
SPECTRAL_INLINE void dft(const In& in, const Out& out) {
  Decimation<N, Live, N, 0, 1>::run(in, out);
}

// The DFT of in[n] w^n, for N a power of two, with the twiddles folded into its butterflies: a fifth fewer operations
// than twiddling first. `turns` holds the N / 2 values of folded_twiddle().
template <int N, int First = 0, int Stride = 1, class In, class Turns, class Out>
SPECTRAL_INLINE void twiddled_dft(const In& in, const Turns& turns, const Out& out) {
  if constexpr (N == 1) {
    out[0] = Point(in[First]);
  } else {
    Point halves[2][N / 2];
    twiddled_dft<N / 2, First, 2 * Stride>(in, turns, &halves[0][0]);
    twiddled_dft<N / 2, First + Stride, 2 * Stride>(in, turns, &halves[1][0]);
    constexpr int kQuarter = divide_up(N, 4);
    SPECTRAL_UNROLL
    for (int step = 0; step < N / 2; ++step) {
      const int k = step / 2 + step % 2 * kQuarter;
      const Point even = halves[0][k];
      const Point odd = halves[1][k];
      const Point root = turns[N / 4 + step / 2];
      // The second quarter's roots are the first's times -i.
      const Point sum = k < kQuarter ? Point{mul_add(odd.re, root.re, neg_mul_add(odd.im, root.im, even.re)),
                                             mul_add(odd.re, root.im, mul_add(odd.im, root.re, even.im))}
                                     : Point{mul_add(odd.re, root.im, mul_add(odd.im, root.re, even.re)),
                                             neg_mul_add(odd.re, root.re, mul_add(odd.im, root.im, even.im))};
      out[k] = sum;
      out[k + N / 2] = Point{mul_sub(even.re, splat(2.0F), sum.re), mul_sub(even.im, splat(2.0F), sum.im)};
    }
  }
}

// A real row of 2 M samples is transformed as M complex points Z. This turns Z[k] and Z[M - k] into the row's bins k
// and M - k. `half_root` is exp(-i pi k / M) / 2.
SPECTRAL_INLINE void split_real(Point& low, Point& high, Point half_root) {
  const Point even = {low.re + high.re, low.im - high.im};
  const Point odd = Point{low.im + high.im, high.re - low.re} * half_root;
  const Real half = splat(0.5F);
  low = mul_add(even, half, odd);
  high = {mul_sub(even.re, half, odd.re), neg_mul_add(even.im, half, odd.im)};
}

struct TwoBins {
  Point first;
  Point second;
};

// Two real rows are transformed as the real and imaginary parts of one. From its bins k and -k, this gives twice bin k
// of each.
SPECTRAL_INLINE TwoBins separate(Point bin, Point mirror) {
  return {{bin.re + mirror.re, bin.im - mirror.im}, {bin.im + mirror.im, mirror.re - bin.re}};
}
