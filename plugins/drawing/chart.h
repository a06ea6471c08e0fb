// The pictures of cudaspectrogram: a panel for each channel, with axes and a colour bar.
#pragma once

#include <spectral/recipe.h>

#include "drawing/canvas.h"
#include "drawing/level_range.h"
#include "drawing/strips.h"

namespace spectral::gst {

enum class View { waterfall, bars, whole };
enum class FrequencyScale { linear, log };

struct ChartStyle {
  View view = View::waterfall;
  Colormap colormap = Colormap::ember;
  double min_db = -100;  // An infinite end follows the data.
  double max_db = 0;
  FrequencyScale frequency_scale = FrequencyScale::linear;
  bool axes = true;
  bool keep_aspect = false;
  GstClockTime history = 10 * GST_SECOND;

  bool operator==(const ChartStyle&) const = default;
};

class Chart {
 public:
  // Throws if the style does not suit the bins or the size.
  Chart(const Layout& bins, const ChartStyle& style, int width, int height);

  // The bins of each pixel along the frequency axis, so that no narrow tone falls between two.
  MaxPool pool() const;
  // A range that follows the data starts afresh.
  void forget_levels() { range_ = {style_.min_db, style_.max_db}; }
  // Room for as much time as is shown.
  Strips make_strips() const;

  // Of pooled levels up to `now`, or for `bars` those from `before` on.
  void draw(const Canvas& canvas, const Strips& strips, double before, double now);
  // The spectra of a picture's tiles, each in its tile's place and with DC in the middle.
  void draw_mosaic(const Canvas& canvas, const float* bins);

 private:
  int pixels() const { return style_.view == View::whole ? panels_[0].height : panels_[0].width; }
  double seconds() const { return static_cast<double>(style_.history) / GST_SECOND; }
  float share_of(float db) const { return static_cast<float>((db - levels_.low) / (levels_.high - levels_.low)); }
  void arrange(int count);
  void fit_levels(std::span<const float> shown);
  // The level of each pixel of a panel, for the rows of one component.
  void add_mosaic(std::vector<float>& levels, const Grid& grid, const float* rows) const;
  void annotate(const Canvas& canvas, const Scale& across, const Scale& up,
                const std::vector<std::string>& names) const;

  Layout bins_;
  ChartStyle style_;
  Palette palette_;
  Box picture_;
  Box plot_;
  std::vector<Box> panels_;
  Scale frequencies_;
  Scale levels_;
  LevelRange range_;
};

}  // namespace spectral::gst
