// A patch on the CPU, with one tile in each lane. Columns that are a step apart lie together, so no value changes
// lanes.
#if defined(SPECTRAL_DENOISE_PATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_DENOISE_PATCH_INL
#undef SPECTRAL_DENOISE_PATCH_INL
#else
#define SPECTRAL_DENOISE_PATCH_INL
#endif

#include <algorithm>

#include "steps/denoise/patches.h"
#include "steps/fft/cpu_lanes-inl.h"

#define SPECTRAL_VECTOR_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

SPECTRAL_INLINE Real quotient(Real a, Real b) { return a / b; }
SPECTRAL_INLINE Real smaller(Real a, Real b) { return hn::Min(a, b); }
SPECTRAL_INLINE Real larger(Real a, Real b) { return hn::Max(a, b); }

#include "steps/denoise/lapped.inc"
#include "steps/denoise/rules.inc"

template <class Pass>
class LanePatch {
 public:
  static constexpr int kLines = Pass::kSide / 2;

  explicit LanePatch(const Pass& pass) : pass_(pass) {}

  void run(int x, int y) {
    left_ = x * pass_.width - Pass::kOverlap;
    first_line_ = y * pass_.height;
    const int width = std::min(pass_.width, pass_.to.width - x * pass_.width);
    places_ = round_up(divide_up(width + 2 * Pass::kOverlap, kStep), kLanes);
    const int end = std::min(first_line_ + pass_.height, pass_.to.height);
    for (int line = 0; line < kHalf; ++line) fetch(first_line_ - kHalf + line);
    for (top_ = first_line_ - kHalf; top_ < end; top_ += kHalf) {
      for (int line = kHalf; line < kSide; ++line) fetch(top_ + line);
      for (int input = 0; input < pass_.inputs; ++input) transform_columns(input);
      for (place_ = 0; place_ < places_; place_ += kLanes) filter_tile(pass_, *this);
      add_columns();
      for (int line = top_; line < std::min(top_ + kHalf, end) && top_ >= first_line_; ++line) give(line, width);
    }
  }

  static constexpr bool is_first(int line) { return line == 0; }

  SPECTRAL_INLINE void read(int input, int line, Point (&bins)[Pass::kSide]) const {
    const float* const parts = row(columns_, input * kSide + 2 * line) + place_;
    transform_line<kSide>(
        [&](int x) SPECTRAL_VECTOR_LAMBDA {
          const float* const re = parts + x % kStep * kPlaces + x / kStep;
          return Point{load(re), load(re + kPitch)};
        },
        bins);
  }

  SPECTRAL_INLINE void write(int line, const Point (&bins)[Pass::kSide], Real weight) const {
    float* const parts = row(tiles_, 2 * kCover * line) + place_;
    restore_line<kSide>(bins, [&](int x, Point value) SPECTRAL_VECTOR_LAMBDA {
      float* const re = parts + 2 * (x / kStep) * kPitch + x % kStep * kPlaces;
      store(value.re, re);
      store(value.im, re + kPitch);
    });
    store(weight, row(weights_, 0) + place_);
  }

  static SPECTRAL_INLINE Real sum(Real value) { return value; }

  template <class ValueAt>
  SPECTRAL_INLINE Real gather(const ValueAt& value_at) const {
    float values[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = value_at(left_ + (place_ + lane) * kStep, top_);
    return load(values);
  }

  template <class WriteAt>
  SPECTRAL_INLINE void scatter(Real value, const WriteAt& write_at) const {
    float values[kLanes];
    store(value, values);
    for (int lane = 0; lane < kLanes && top_ >= first_line_; ++lane) {
      const int column = (place_ + lane) * kStep - Pass::kOverlap;
      if (column >= 0 && column < pass_.width && left_ + Pass::kOverlap + column < pass_.to.width)
        write_at(left_ + Pass::kOverlap + column, top_, values[lane]);
    }
  }

 private:
  static constexpr int kSide = Pass::kSide;
  static constexpr int kHalf = Pass::kHalf;
  static constexpr int kStep = Pass::kStep;
  static constexpr int kCover = kSide / kStep;  // The tiles of a row that lie over a column.
  // A row has the columns that start a tile, then those after them, and so on.
  static constexpr std::ptrdiff_t kPlaces = Pass::kCpuColumns / kStep;
  static constexpr std::ptrdiff_t kPitch = odd_lines(Pass::kCpuColumns + kCover);

  // The lanes at both ends read a little past their row, and give nothing that is used.
  static Floats rows(int count) { return Floats(kMaxLanes + count * kPitch); }
  static SPECTRAL_INLINE float* row(const Floats& rows, int index) { return rows.get() + kMaxLanes + index * kPitch; }
  static constexpr int in_ring(int line) { return line & (kSide - 1); }

  template <class Visit>
  SPECTRAL_INLINE void each_vector(const Visit& visit) const {
    for (int phase = 0; phase < kStep; ++phase) {
      for (int place = 0; place < places_; place += kLanes) visit(phase, phase * kPlaces + place);
    }
  }

  void fetch(int line) const {
    const int width = pass_.to.width;
    for (int input = 0; input < pass_.inputs; ++input) {
      const float* from = pass_.from[input].line(reflect(line, pass_.to.height));
      float edged[Pass::kCpuColumns];
      if (left_ >= 0 && left_ + places_ * kStep <= width) {
        from += left_;
      } else {
        for (int x = left_; x < left_ + places_ * kStep; ++x)
          edged[x - left_] = from[x >= 0 && x < width ? x : reflect(x, width)];
        from = edged;
      }
      deal(from, row(pixels_, input * kSide + in_ring(line)), places_);
    }
  }

  static void deal(const float* __restrict from, float* __restrict to, std::ptrdiff_t places) {
    for (std::ptrdiff_t place = 0; place < places; ++place) {
      SPECTRAL_UNROLL
      for (int phase = 0; phase < kStep; ++phase) to[phase * kPlaces + place] = from[place * kStep + phase];
    }
  }

  void transform_columns(int input) const {
    const float* lines[kSide];
    for (int y = 0; y < kSide; ++y) lines[y] = row(pixels_, input * kSide + in_ring(top_ + y));
    float* const columns = row(columns_, input * kSide);
    each_vector([&](int /*phase*/, std::ptrdiff_t at) SPECTRAL_VECTOR_LAMBDA {
      transform_column<kSide>([&](int y) SPECTRAL_VECTOR_LAMBDA { return load(lines[y] + at); },
                              Points{columns + at, 2 * kPitch, kPitch});
    });
  }

  void add_columns() const {
    static constexpr Lapping<kSide> kLapping;
    float* lines[kSide];
    for (int y = 0; y < kSide; ++y) lines[y] = row(sums_, 2 * in_ring(top_ + y));
    const float* const tiles = row(tiles_, 0);
    const float* const weights = row(weights_, 0);
    each_vector([&](int phase, std::ptrdiff_t at) SPECTRAL_VECTOR_LAMBDA {
      Point spectrum[kLines];
      Real weight = splat(0);
      SPECTRAL_UNROLL
      for (int back = 0; back < kCover; ++back) {
        weight =
            mul_add(load(weights + at - phase * kPlaces - back), splat(kLapping.squares[phase + back * kStep]), weight);
        SPECTRAL_UNROLL
        for (int line = 0; line < kLines; ++line) {
          const float* const re = tiles + 2 * (line * kCover + back) * kPitch + at - back;
          const Point value{load(re), load(re + kPitch)};
          spectrum[line] = back == 0 ? value : spectrum[line] + value;
        }
      }
      restore_column<kSide>(spectrum, [&](int y, Real value) SPECTRAL_VECTOR_LAMBDA {
        float* const sum = lines[y] + at;
        const Real share = weight * splat(kLapping.squares[y] * (kSide * kSide / 2.0F));
        store(y < kHalf ? value + load(sum) : value, sum);
        store(y < kHalf ? share + load(sum + kPitch) : share, sum + kPitch);
      });
    });
  }

  void give(int line, int width) const {
    const float* const sums = row(sums_, 2 * in_ring(line));
    float means[Pass::kCpuColumns];
    float pixels[Pass::kCpuColumns];
    each_vector([&](int /*phase*/, std::ptrdiff_t at)
                    SPECTRAL_VECTOR_LAMBDA { store(load(sums + at) / load(sums + kPitch + at), means + at); });
    for (std::ptrdiff_t place = 0; place < places_; ++place) {
      SPECTRAL_UNROLL
      for (int phase = 0; phase < kStep; ++phase) pixels[place * kStep + phase] = means[phase * kPlaces + place];
    }
    std::copy_n(pixels + Pass::kOverlap, width, pass_.to.line(line) + (left_ + Pass::kOverlap));
  }

  const Pass& pass_;
  Floats pixels_ = rows(pass_.inputs * kSide);   // For each input, a ring of lines,
  Floats columns_ = rows(pass_.inputs * kSide);  // and their transform along y: real and imaginary parts.
  Floats tiles_ = rows(kSide * kCover);          // The filtered tiles, a step of columns at a time.
  Floats weights_ = rows(1);
  Floats sums_ = rows(2 * kSide);  // A ring of lines, each followed by its weights.
  int left_ = 0;
  int first_line_ = 0;
  int places_ = 0;  // That are in use.
  int top_ = 0;     // Of the row of tiles,
  int place_ = 0;   // and the first lane's in that.
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
