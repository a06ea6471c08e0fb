// What peakoverlay draws for the peaks of one picture's tiles.
#pragma once

#include <spectral/recipe.h>

#include <complex>
#include <vector>

#include "drawing/canvas.h"
#include "drawing/level_range.h"

namespace spectral::gst {

enum class VectorColor { fixed, size };
enum class HeatMapOf { none, level };

struct VectorStyle {
  double scale = 1;
  VectorColor color = VectorColor::fixed;
  bool key = false;
  HeatMapOf heat_map = HeatMapOf::none;
  int spacing = 0;
};

// Its ranges follow the data. They only ever widen, so that a video does not flicker.
class VectorPlot {
 public:
  VectorPlot(Layout layout, const VectorStyle& style);

  // For a picture whose first component has its full size. It lasts until the next call.
  const Drawing& draw(const Picture& picture, const float* slots);

 private:
  using Place = std::complex<double>;

  // In the pixels of the picture.
  struct Vector {
    Place center;
    Place value;
    bool is_valid;
    bool is_shown;  // Or else the spacing leaves it out.
  };

  bool is_motion() const { return layout_.domain != Domain::spectrum; }
  int every() const;
  double room() const;
  double scale() const;
  int ink_for(double size) const;

  void read_vectors(const Picture& picture, const float* slots);
  void fit_sizes();
  void line(std::vector<Stroke>& strokes, Place from, Place to, int ink) const;
  void arrow(std::vector<Stroke>& strokes, Place center, Place value, int ink) const;
  void cross(std::vector<Stroke>& strokes, Place center) const;
  void map_levels(const Picture& picture, const float* slots);
  void draw_key();

  Layout layout_;
  VectorStyle style_;
  int width_ = 0;
  int height_ = 0;
  Palette heat_palette_{Colormap::ember};
  double top_size_ = 0;
  LevelRange levels_{-HUGE_VAL, HUGE_VAL, 60};
  std::vector<Vector> vectors_;
  std::vector<Stroke> strokes_;
  std::vector<unsigned> heat_;
  std::vector<unsigned> key_;
  Drawing drawing_;
};

}  // namespace spectral::gst
