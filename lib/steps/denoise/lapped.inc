// The modulated complex lapped transform of a tile: a DFT under a sine window, with its frequencies moved by half a
// bin. No bin of a real tile is then its own mirror image, so that its spectrum is Side / 2 lines that are all alike,
// and its mean lies in just two bins.
//
// This text is included after steps/fft/butterflies.inc, and on the same terms.

template <int Side>
struct Lapping {
  Complex<float> turns[Side] = {};  // The window, times the turn of half a bin.
  float squares[Side] = {};         // Of the window.

  constexpr Lapping() {
    constexpr Roots<4 * Side> roots;
    for (int at = 0; at < Side; ++at) {
      const Complex<float> root = roots.at[2 * at + 1];
      turns[at] = {-root.im * root.re, -root.im * root.im};
      squares[at] = root.im * root.im;
    }
  }
};

// The power of a bin, for white noise of variance 1.
template <int Side>
constexpr float kUnitPower = Side* Side / 4.0F;

// The transform of one column. `pixel(y)` gives its values, and the result has one point for each line of the spectrum.
template <int Side, class Pixel, class Out>
SPECTRAL_INLINE void transform_column(const Pixel& pixel, const Out& out) {
  constexpr Lapping<Side> lapping;
  Point folded[Side / 2];
  SPECTRAL_UNROLL
  for (int y = 0; y < Side / 2; ++y)
    folded[y] = mul_add(splat(lapping.turns[y]), pixel(y), splat(lapping.turns[y + Side / 2]) * pixel(y + Side / 2));
  dft<Side / 2>(&folded[0], out);
}

// Its inverse, under the window again. It calls `add(y, value)`, with Side^2 / 2 times the value.
template <int Side, class Add>
SPECTRAL_INLINE void restore_column(Point (&lines)[Side / 2], const Add& add) {
  constexpr Lapping<Side> lapping;
  dft<Side / 2>(&lines[0], &lines[0]);
  SPECTRAL_UNROLL
  for (int y = 0; y < Side; ++y) {
    const Point own = lines[(Side - y) % (Side / 2)];
    add(y, mul_add(own.re, splat(lapping.turns[y].re), own.im * splat(lapping.turns[y].im)));
  }
}

// Likewise for one line of the transformed columns.
template <int Side, class Column>
SPECTRAL_INLINE void transform_line(const Column& column, Point (&bins)[Side]) {
  constexpr Lapping<Side> lapping;
  Point turned[Side];
  SPECTRAL_UNROLL
  for (int x = 0; x < Side; ++x) turned[x] = column(x) * splat(lapping.turns[x]);
  dft<Side>(&turned[0], &bins[0]);
}

template <int Side, class Give>
SPECTRAL_INLINE void restore_line(const Point (&bins)[Side], const Give& give) {
  constexpr Lapping<Side> lapping;
  Point values[Side];
  dft<Side>(&bins[0], &values[0]);
  SPECTRAL_UNROLL
  for (int x = 0; x < Side; ++x)
    give(x, values[(Side - x) % Side] * splat(Complex<float>{lapping.turns[x].re, -lapping.turns[x].im}));
}

// These take the first line of a spectrum. The mean is in a unit of its own.
template <int Side>
SPECTRAL_INLINE void add_mean(Point (&bins)[Side], Real mean) {
  constexpr Roots<2 * Side> roots;
  bins[0].re = bins[0].re - mean;
  bins[Side - 1] = mul_add(splat(roots.at[1]), mean, bins[Side - 1]);
}

template <int Side>
SPECTRAL_INLINE Real take_mean(Point (&bins)[Side]) {
  constexpr Roots<2 * Side> roots;
  const Point last = bins[Side - 1];
  const Real twice = mul_add(last.re, splat(roots.at[1].re), mul_sub(last.im, splat(roots.at[1].im), bins[0].re));
  add_mean(bins, twice * splat(-0.5F));
  return twice * splat(0.5F);
}
