// Short rows and small tiles on the CPU: one in each lane, so that any size fills the vectors.
#if defined(SPECTRAL_FFT_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_ACROSS_INL
#undef SPECTRAL_FFT_ACROSS_INL
#else
#define SPECTRAL_FFT_ACROSS_INL
#endif

#include <algorithm>
#include <vector>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

class AcrossRows final : public Kernel {
 public:
  explicit AcrossRows(const TransformShape& shape)
      : shape_(shape),
        points_(transform_points(shape)),
        in_width_(shape.iq ? 2 * shape.width : shape.width),
        out_width_(2 * spectrum_width(shape)),
        along_x_(points_),
        along_y_(shape.height),
        split_roots_(split_roots(points_)),
        work_((std::size_t{1} * out_width_ * shape.height + kLanes) * kLanes),
        line_(points_ * kPointFloats) {}

  int batch_rows() const override { return kLanes; }

  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    for (int first = 0; first < count; first += kLanes) {
      const int rows = std::min(kLanes, count - first);
      transform({in[first], in.pitch}, rows, out.result(first));
      write({out[first], out.pitch}, rows);
    }
  }

 private:
  // The input goes to the end of the workspace, so that each line's bins overwrite only lines that are done.
  void transform(RowSpan<const float> in, int rows, const float* result) const {
    const std::ptrdiff_t in_floats = std::ptrdiff_t{in_width_} * shape_.height;
    float* const spectrum = work_.get();
    float* const samples = spectrum + std::ptrdiff_t{out_width_ - in_width_} * shape_.height * kLanes;
    std::ptrdiff_t read = 0;
    for (std::ptrdiff_t y = 0; y < shape_.height; ++y) {
      Wanted wanted{result + y * out_width_ * rows, result + (y + 1) * out_width_ * rows};
      for (const std::ptrdiff_t end = std::min(in_floats, (y + 1) * in_width_); read < end; read += kLanes) {
        read_square({in.data + read, in.pitch}, rows, samples + read * kLanes);
        wanted.fetch_some();
      }
      transform_line(samples + y * in_width_ * kLanes, {spectrum + y * out_width_ * kLanes}, wanted);
      wanted.fetch_rest();
    }
    if (shape_.height == 1) return;
    for (int x = 0; x < out_width_ / 2; ++x) {
      const Points column = Points{spectrum}.slice(x, out_width_ / 2);
      along_y_.run(column, column);
    }
  }

  static SPECTRAL_INLINE void read_square(RowSpan<const float> in, int rows, float* to) {
    if (rows == kLanes) return transpose(in.data, in.pitch, to, kLanes);
    for (int row = 0; row < kLanes; ++row)
      store(row < rows ? load(in[row]) : splat(0), to + std::ptrdiff_t{row} * kLanes);
    transpose(to, kLanes, to, kLanes);
  }

  SPECTRAL_INLINE void transform_line(float* samples, const Points& bins, Wanted& wanted) const {
    if (shape_.iq) return static_cast<void>(wanted = along_x_.run({samples}, bins, wanted));
    if (!is_packed(shape_)) {
      const Points line{line_.get()};
      for (std::ptrdiff_t n = 0; n < points_; ++n) line[n] = {load(samples + n * kLanes), splat(0)};
      wanted = along_x_.run(line, line, wanted);
      for (int k = 0; k <= points_ / 2; ++k) bins[k] = line.get(k);
      return;
    }
    wanted = along_x_.run({samples}, bins, wanted);
    const int points = points_;
    const Complex<float>* roots = split_roots_.data();
    const Point ends = bins.get(0);
    bins[0] = {ends.re + ends.im, splat(0)};
    bins[points] = {ends.re - ends.im, splat(0)};
    for (int k = 1; 2 * k < points; ++k) {
      wanted.fetch_some();
      Point low = bins[k];
      Point high = bins[points - k];
      split_real(low, high, splat(roots[k]));
      bins[k] = low;
      bins[points - k] = high;
    }
    if (points % 2 == 0) bins[points / 2] = conjugate(bins[points / 2]);
  }

  void write(RowSpan<float> out, int rows) const {
    const std::ptrdiff_t floats = std::ptrdiff_t{out_width_} * shape_.height;
    const float* const spectrum = work_.get();
    if (rows == kLanes && floats >= kLanes) {
      for (std::ptrdiff_t at = 0; at < floats; at += kLanes) {
        const std::ptrdiff_t first = std::min(at, floats - kLanes);
        transpose(spectrum + first * kLanes, kLanes, out.data + first, out.pitch);
      }
      return;
    }
    for (int row = 0; row < rows; ++row) {
      for (std::ptrdiff_t at = 0; at < floats; ++at) out[row][at] = spectrum[at * kLanes + row];
    }
  }

  TransformShape shape_;
  int points_;
  int in_width_;  // Floats in a line.
  int out_width_;
  LaneFft along_x_;
  LaneFft along_y_;
  std::vector<Complex<float>> split_roots_;
  Floats work_;
  Floats line_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
