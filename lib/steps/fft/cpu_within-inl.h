// Long rows on the CPU: the lanes share one row, seen as a matrix, so that a single row fills the vectors.
#if defined(SPECTRAL_FFT_WITHIN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_WITHIN_INL
#undef SPECTRAL_FFT_WITHIN_INL
#else
#define SPECTRAL_FFT_WITHIN_INL
#endif

#include <algorithm>
#include <vector>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

// Complex values as a plane of real parts and one of imaginary parts, so that a vector can start at any of them.
class Planes {
 public:
  Planes() = default;
  explicit Planes(std::ptrdiff_t count)
      : to_im_(round_up<std::ptrdiff_t>(count, kMaxLanes) + kMaxLanes), floats_(2 * to_im_) {}
  explicit Planes(const std::vector<Complex<float>>& values) : Planes(static_cast<std::ptrdiff_t>(values.size())) {
    for (std::size_t at = 0; at < values.size(); ++at) set(static_cast<std::ptrdiff_t>(at), values[at]);
  }

  // Index k is the vector of values k, k + 1, ...
  SPECTRAL_INLINE Points vectors() const { return {floats_.get(), 1, to_im_}; }
  Complex<float> get(std::ptrdiff_t at) const { return {floats_.get()[at], floats_.get()[to_im_ + at]}; }
  void set(std::ptrdiff_t at, Complex<float> value) const {
    floats_.get()[at] = value.re;
    floats_.get()[to_im_ + at] = value.im;
  }

 private:
  std::ptrdiff_t to_im_ = 0;
  Floats floats_;
};

// A complex DFT of a smooth length in four steps: down the columns, twiddle, transpose, and down the columns again.
class MatrixFft {
 public:
  explicit MatrixFft(int length)
      : matrix_(best_matrix(length, kLanes)),
        rows_(round_up(matrix_.rows, kLanes)),
        columns_(round_up(matrix_.columns, kLanes)),
        first_(matrix_.rows),
        second_(matrix_.columns),
        strip_(rows_ * kPointFloats),
        twiddles_(2 * rows_ * columns_),
        turned_(2 * rows_ * columns_) {
    for (Int64 column = 0; column < matrix_.columns; ++column) {
      for (Int64 k = 0; k < matrix_.rows; ++k) {
        const Complex<float> root = root_of_unity(k * column, length);
        float* point = twiddles_.get() +
                       (column / kLanes * rows_ + k / kLanes * kLanes + column % kLanes) * kPointFloats + k % kLanes;
        point[0] = root.re;
        point[kLanes] = root.im;
      }
    }
  }

  // `in` is interleaved, and is read up to a vector past its end. Lanes past an edge of the matrix carry rubbish.
  // Meanwhile, as many floats are fetched from `wanted` on.
  void run(const float* in, const Planes& out, const float* wanted) const {
    const Points strip{strip_.get()};
    const std::ptrdiff_t rows = matrix_.rows;
    const std::ptrdiff_t columns = matrix_.columns;
    const std::ptrdiff_t filled = filled_rows_;
    const Points loaded{filled < rows ? padded_strip_.get() : strip_.get()};
    for (std::ptrdiff_t column = 0; column < columns; column += kLanes) {
      for (std::ptrdiff_t row = 0; row < filled; ++row)
        loaded[row] = load_interleaved(in + 2 * (row * columns + column));
      first_.run(loaded, strip);
      for (std::ptrdiff_t row = 0; row < rows; row += kLanes) {
        prefetch(std::exchange(wanted, wanted + kLanes * kLanes), kLanes * kLanes);
        twiddle_and_turn(strip.slice(row, 1), {twiddles_.get() + 2 * (column * rows_ + row * kLanes)},
                         {turned_.get() + 2 * (row * columns_ + column * kLanes)});
      }
    }
    // Downwards, as the last strip's rubbish lands where the first strip's bins belong.
    for (std::ptrdiff_t row = rows_ - kLanes; row >= 0; row -= kLanes) {
      prefetch(std::exchange(wanted, wanted + kLanes * columns), kLanes * columns);
      second_.run({turned_.get() + 2 * row * columns_}, out.vectors().slice(row, rows));
    }
  }

  // From now on, the input is zero after so many points, and is not read there.
  void expect_zeros_after(int points) {
    filled_rows_ = divide_up(points, matrix_.columns);
    padded_strip_ = Floats(rows_ * kPointFloats);
  }

  // Whether run() is right for this length: with fewer rows than lanes, rubbish would overwrite bins.
  static bool takes(int length) { return is_smooth(length) && best_matrix(length, kLanes).rows >= kLanes; }

 private:
  static SPECTRAL_INLINE void twiddle_and_turn(const Points& square, const Points& twiddles, const Points& to) {
    Real re[kLanes];
    Real im[kLanes];
    load_transposed(square.re, kPointFloats, re);
    load_transposed(square.re + kLanes, kPointFloats, im);
    SPECTRAL_UNROLL
    for (int column = 0; column < kLanes; ++column) to[column] = Point{re[column], im[column]} * twiddles.get(column);
  }

  Matrix matrix_;
  std::ptrdiff_t rows_;  // Rounded up to whole vectors.
  std::ptrdiff_t columns_;
  LaneFft first_;
  LaneFft second_;
  Floats strip_;
  Floats twiddles_;
  Floats turned_;
  int filled_rows_ = matrix_.rows;
  Floats padded_strip_;  // Whose other rows stay zero.
};

class WithinRows final : public Kernel {
 public:
  explicit WithinRows(const TransformShape& shape)
      : WithinRows(shape, MatrixFft::takes(transform_points(shape))
                              ? Chirp{}
                              : smooth_chirp(transform_points(shape), kLanes * kLanes)) {}

  void expect_zeros_after(int samples) override {
    if (padded_ == 0) fft_.expect_zeros_after(is_packed(shape_) ? divide_up(samples, 2) : samples);
  }

  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    for (int row = 0; row < count; ++row) {
      const float* points = in[row];
      if (!shape_.iq && !is_packed(shape_)) {
        for (std::ptrdiff_t n = 0; n < points_; n += kLanes)
          store_interleaved({load(points + n), splat(0)}, staged_.get() + 2 * n);
        points = staged_.get();
      }
      if (padded_ == 0) {
        fft_.run(points, spectrum_, out.result(row));
      } else {
        convolve(points);
      }
      if (is_packed(shape_)) {
        write_split(out[row]);
      } else {
        write(out[row]);
      }
    }
  }

 private:
  WithinRows(const TransformShape& shape, const Chirp& chirp)
      : shape_(shape),
        points_(transform_points(shape)),
        padded_(chirp.padded),
        fft_(std::max<int>(transform_points(shape), chirp.padded)),
        spectrum_(std::max(points_, padded_) + 1),
        staged_(padded_ != 0 || (!shape.iq && !is_packed(shape)) ? 2 * std::max(points_, padded_) : 0),
        chirp_(chirp.chirp),
        chirp_spectrum_(padded_) {
    if (is_packed(shape)) split_roots_ = Planes(split_roots(transform_points(shape)));
    if (padded_ == 0) return;
    std::memcpy(staged_.get(), chirp.kernel.data(), padded_ * sizeof(Complex<float>));
    fft_.run(staged_.get(), chirp_spectrum_, staged_.get());
  }

  // Bluestein's algorithm, as in LaneFft.
  void convolve(const float* in) const {
    float* const staged = staged_.get();
    const Points chirp = chirp_.vectors();
    const Points kernel = chirp_spectrum_.vectors();
    const Points spectrum = spectrum_.vectors();
    for (std::ptrdiff_t n = 0; n < points_; n += kLanes)
      store_interleaved(load_interleaved(in + 2 * n) * chirp.get(n), staged + 2 * n);
    std::fill(staged + 2 * points_, staged + 2 * padded_, 0.0F);
    fft_.run(staged, spectrum_, staged);
    for (std::ptrdiff_t k = 0; k < padded_; k += kLanes)
      store_interleaved(conjugate(spectrum.get(k) * kernel.get(k)), staged + 2 * k);
    fft_.run(staged, spectrum_, staged);
    for (std::ptrdiff_t k = 0; k < points_; k += kLanes) spectrum[k] = conjugate(spectrum.get(k)) * chirp.get(k);
  }

  void write(float* out) const {
    const Points spectrum = spectrum_.vectors();
    const std::ptrdiff_t last = spectrum_width(shape_) - kLanes;
    for (std::ptrdiff_t k = 0; k < last; k += kLanes) store_interleaved(spectrum[k], out + 2 * k);
    store_interleaved(spectrum[last], out + 2 * last);
  }

  static SPECTRAL_INLINE Point reversed(Point value) {
    return {hn::Reverse(Tag{}, value.re), hn::Reverse(Tag{}, value.im)};
  }

  // Bins from both ends at once. The last vectors meet or overlap in the middle.
  void write_split(float* out) const {
    const Points spectrum = spectrum_.vectors();
    const Points roots = split_roots_.vectors();
    const std::ptrdiff_t points = points_;
    const std::ptrdiff_t last = points / 2 + 1 - kLanes;
    spectrum_.set(points, spectrum_.get(0));
    for (std::ptrdiff_t next = 0; next < last + kLanes; next += kLanes) {
      const std::ptrdiff_t k = std::min(next, last);
      const std::ptrdiff_t mirror = points - k - (kLanes - 1);
      Point low = spectrum[k];
      Point high = reversed(spectrum[mirror]);
      split_real(low, high, roots[k]);
      store_interleaved(low, out + 2 * k);
      store_reversed(high, out + 2 * mirror);
    }
  }

  TransformShape shape_;
  std::ptrdiff_t points_;
  std::ptrdiff_t padded_;  // The convolution's length, or 0 if the row is transformed directly.
  MatrixFft fft_;
  Planes spectrum_;
  Floats staged_;
  Planes chirp_;
  Planes chirp_spectrum_;
  Planes split_roots_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
