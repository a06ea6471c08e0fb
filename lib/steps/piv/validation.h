// The grid passes that turn the peaks of one pass of PIV into a field without outliers. A point is a tile.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

// x, y, height, phase, ratio and valid.
constexpr int kVectorFloats = 6;

// The values of up to 24 neighbours.
class Neighbourhood {
 public:
  SPECTRAL_INLINE int count() const { return count_; }

  // Keeps them in order, with no branch that depends on them.
  SPECTRAL_INLINE void add(float value) {
    for (int at = 0; at < count_; ++at) {
      const float other = values_[at];
      values_[at] = lesser(other, value);
      value = greater(other, value);
    }
    values_[count_++] = value;
  }

  SPECTRAL_INLINE float median() const { return (values_[(count_ - 1) / 2] + values_[count_ / 2]) / 2; }

  // Westerweel and Scarano's: the distance from the median, over the neighbours' median distance and the noise.
  SPECTRAL_INLINE float normalised_residual(float value) const {
    constexpr float kNoise = 0.1F;
    const float middle = median();
    Neighbourhood distances;
    for (int at = 0; at < count_; ++at) distances.add(fabsf(values_[at] - middle));
    return fabsf(value - middle) / (distances.median() + kNoise);
  }

 private:
  float values_[24];
  int count_ = 0;
};

struct Vectors {
  static constexpr const char* kHeader = "steps/piv/validation.h";

  VectorField predictor;  // By which the pictures were deformed. It has no values in the first pass.
  float* peaks = nullptr;
  int peak_floats = 4;
  const Byte* is_masked = nullptr;  // For each tile. It may be null.
  float threshold = 2;

  // These have NaN where there is no vector: the peaks, those plus the predictor, and those less the outliers.
  Complex<float>* residuals = nullptr;
  Complex<float>* measured = nullptr;
  Complex<float>* accepted = nullptr;
  VectorField filled;

  constexpr int columns() const { return filled.columns; }
  constexpr int lines() const { return filled.rows; }

  static SPECTRAL_INLINE bool exists(Complex<float> vector) { return vector.re == vector.re; }
  static SPECTRAL_INLINE Complex<float> none() { return {not_a_number(), not_a_number()}; }
  SPECTRAL_INLINE Int64 index(int x, int y) const { return Int64{y} * filled.columns + x; }
  SPECTRAL_INLINE bool is_left_out(int x, int y) const { return is_masked != nullptr && is_masked[index(x, y)] != 0; }

  SPECTRAL_INLINE Complex<float> predicted(int x, int y) const {
    if (predictor.values == nullptr) return {0, 0};
    return predictor.at(filled.origin.re + static_cast<float>(x) / filled.density.re,
                        filled.origin.im + static_cast<float>(y) / filled.density.im);
  }

  SPECTRAL_INLINE bool has_point(int x, int y) const {
    return x >= 0 && x < filled.columns && y >= 0 && y < filled.rows;
  }

  // Past an edge the field goes on in a straight line, or the neighbours would all lie to one side in a steep flow.
  SPECTRAL_INLINE Complex<float> beside(const Complex<float>* field, int x, int y, int right, int below) const {
    if (has_point(x + right, y + below)) return field[index(x + right, y + below)];
    if (!has_point(x - 2 * right, y - 2 * below)) return none();
    const Complex<float> near = field[index(x - right, y - below)];
    return VectorField::blend(near, field[index(x - 2 * right, y - 2 * below)], -2);
  }

  SPECTRAL_INLINE void gather(const Complex<float>* field, int x, int y, int reach, Neighbourhood& across,
                              Neighbourhood& down) const {
    for (int below = -reach; below <= reach; ++below) {
      for (int right = -reach; right <= reach; ++right) {
        const Complex<float> other = beside(field, x, y, right, below);
        if (!exists(other) || (right == 0 && below == 0)) continue;
        across.add(other.re);
        down.add(other.im);
      }
    }
  }
};

struct MeasurePass : Vectors {
  static constexpr const char* kName = "MeasurePass";

  SPECTRAL_INLINE void run(int x, int y) const {
    const float* const peak = peaks + index(x, y) * peak_floats;
    const Complex<float> residual = is_left_out(x, y) ? none() : Complex<float>{peak[0], peak[1]};
    const Complex<float> earlier = predicted(x, y);
    residuals[index(x, y)] = residual;
    measured[index(x, y)] = {earlier.re + residual.re, earlier.im + residual.im};
  }
};

// The normalised median test. Beside a mask or at the top of a jet, a true vector can fail it. So one
// also passes if what it adds to the predictor does.
struct MedianTestPass : Vectors {
  static constexpr const char* kName = "MedianTestPass";

  SPECTRAL_INLINE bool passes(const Complex<float>* field, int x, int y) const {
    Neighbourhood across;
    Neighbourhood down;
    gather(field, x, y, 1, across, down);
    const Complex<float> own = field[index(x, y)];
    return across.count() < 2 ||
           hypotf(across.normalised_residual(own.re), down.normalised_residual(own.im)) <= threshold;
  }

  SPECTRAL_INLINE void run(int x, int y) const {
    const Complex<float> own = measured[index(x, y)];
    const bool is_valid =
        exists(own) && (passes(measured, x, y) || (predictor.values != nullptr && passes(residuals, x, y)));
    accepted[index(x, y)] = is_valid ? own : none();
  }
};

// Replaces what is missing by the median of the nearest vectors that were accepted. The last pass also writes the
// result.
struct FillPass : Vectors {
  static constexpr const char* kName = "FillPass";

  float* output = nullptr;
  float scale = 1;

  SPECTRAL_INLINE void run(int x, int y) const {
    const Complex<float> own = accepted[index(x, y)];
    Complex<float> vector = own;
    for (int reach = 1; reach <= 2 && !exists(vector); ++reach) {
      Neighbourhood across;
      Neighbourhood down;
      gather(accepted, x, y, reach, across, down);
      if (across.count() > 0) vector = {across.median(), down.median()};
    }
    filled.point(x, y) = exists(vector) ? vector : predicted(x, y);
    if (output == nullptr) return;
    const float* const peak = peaks + index(x, y) * peak_floats;
    const float shown = is_left_out(x, y) ? not_a_number() : 1;
    float* const slot = output + index(x, y) * kVectorFloats;
    slot[0] = shown * scale * vector.re;
    slot[1] = shown * scale * vector.im;
    slot[2] = shown * peak[2];
    slot[3] = not_a_number();
    slot[4] = shown * peak[4];
    slot[5] = exists(own) ? 1 : 0;
  }
};

// The next predictor. Without this, the deformation would feed the noise of each pass back into the next.
struct SmoothPass {
  static constexpr const char* kHeader = "steps/piv/validation.h";
  static constexpr const char* kName = "SmoothPass";

  VectorField from;
  VectorField to;

  constexpr int columns() const { return to.columns; }
  constexpr int lines() const { return to.rows; }

  // Across an edge nothing is smoothed, which keeps a slope as it is.
  SPECTRAL_INLINE void run(int x, int y) const {
    const int across = x > 0 && x < to.columns - 1 ? 1 : 0;
    const int down = y > 0 && y < to.rows - 1 ? 1 : 0;
    Complex<float> sum{0, 0};
    SPECTRAL_UNROLL
    for (int at = 0; at < 9; ++at) {
      const Complex<float> other = from.point(x + (at % 3 - 1) * across, y + (at / 3 - 1) * down);
      const float weight = (at % 3 == 1 ? 0.5F : 0.25F) * (at / 3 == 1 ? 0.5F : 0.25F);
      sum = {sum.re + weight * other.re, sum.im + weight * other.im};
    }
    to.point(x, y) = sum;
  }
};

}  // namespace spectral
