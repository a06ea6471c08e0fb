// The pictures of cudaspectrogram: a panel for each channel, with axes and a colour bar.
#pragma once

#include <spectral/recipe.h>

#include "drawing/canvas.h"
#include "drawing/strips.h"

namespace spectral::gst {

enum class View { waterfall, bars, whole };
enum class FrequencyScale { linear, log };

struct ChartStyle {
  View view = View::waterfall;
  Colormap colormap = Colormap::ember;
  double min_db = -100;
  double max_db = 0;
  FrequencyScale frequency_scale = FrequencyScale::linear;
  bool axes = true;
  GstClockTime history = 10 * GST_SECOND;

  bool operator==(const ChartStyle&) const = default;
};

class Chart {
 public:
  // Throws if the style does not suit the bins or the size.
  Chart(const Layout& bins, const ChartStyle& style, int width, int height);

  // The bins of each pixel along the frequency axis, so that no narrow tone falls between two.
  MaxPool pool() const;
  // Room for as much time as is shown.
  Strips make_strips() const;

  // Of pooled levels up to `now`, or for `bars` those from `before` on.
  void draw(const Canvas& canvas, const Strips& strips, double before, double now) const;
  // The spectra of a picture's tiles, each in its tile's place and with DC in the middle.
  void draw_mosaic(const Canvas& canvas, const float* bins) const;

 private:
  int pixels() const { return style_.view == View::whole ? panels_[0].height : panels_[0].width; }
  double seconds() const { return static_cast<double>(style_.history) / GST_SECOND; }
  float share_of(float db) const { return static_cast<float>((db - style_.min_db) / (style_.max_db - style_.min_db)); }
  void arrange(int count);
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
};

}  // namespace spectral::gst
