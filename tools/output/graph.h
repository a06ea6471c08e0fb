// The parts of line plots.
#pragma once

#include <functional>

#include "drawing/canvas.h"
#include "output/writers.h"

namespace spectral::tool {

// Has `draw` fill an empty picture, and gives that to `picture`.
void write_plot(Writer& picture, const PlotStyle& style, const std::function<void(const gst::Canvas& canvas)>& draw);

// The bins that a plot shows of `axis` start with this one.
std::int64_t first_shown(const NamedAxis& axis, const PlotStyle& style);
gst::Scale frequency_scale(const NamedAxis& axis, const PlotStyle& style);

// A box with two scales, in which each channel has a line. It draws its grid and its side axis at once.
class Graph {
 public:
  // It is number `panel` of `panels`, from the top. The last has the bottom axis.
  Graph(const gst::Canvas& canvas, const PlotStyle& style, gst::Scale across, gst::Scale up, int panel = 0,
        int panels = 1);

  const gst::Box& box() const { return box_; }
  double x_of(double value) const { return box_.x + 0.5 + across_.share_of(value) * (box_.width - 1); }
  // What is out of range lies on the edge.
  double y_of(double value) const;

  struct Point {
    double across;
    double up;
  };

  // From left to right. It returns what lies under the line.
  std::vector<gst::Box> draw_line(std::size_t index, std::span<const Point> points) const;
  // Nothing is drawn for one channel, or for more than there are colours. It returns what it has covered.
  gst::Box draw_key(const std::vector<int>& channels) const;

 private:
  const gst::Canvas& canvas_;
  gst::Scale across_;
  gst::Scale up_;
  gst::Box box_;
};

}  // namespace spectral::tool
