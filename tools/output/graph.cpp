#include "output/graph.h"

namespace spectral::tool {
namespace {

using gst::Box;
using gst::Canvas;
using gst::Scale;

constexpr std::uint32_t kLineColours[] = {0xffb03c, 0x4cc2ff, 0x7ddc6e, 0xff6e8a,
                                          0xb898ff, 0xf2e85c, 0x4fe0c8, 0xc8c8d0};

std::uint32_t colour_of(std::size_t index) { return kLineColours[index % std::size(kLineColours)]; }

}  // namespace

void write_plot(Writer& picture, const PlotStyle& style, const std::function<void(const Canvas& canvas)>& draw) {
  const Buffer pixels(gst_buffer_new_allocate(nullptr, std::size_t{4} * style.width * style.height, nullptr));
  {
    const Canvas canvas(pixels.get(), style.width, style.height);
    canvas.fill({0, 0, style.width, style.height}, Canvas::kPaper);
    draw(canvas);
  }
  const Caps caps(
      gst_caps_from_string(text("video/x-raw, format=BGRx, width=", style.width, ", height=", style.height).c_str()));
  picture.take(Sample(gst_sample_new(pixels.get(), caps.get(), nullptr, nullptr)).get());
  picture.finish();
}

std::int64_t first_shown(const NamedAxis& axis, const PlotStyle& style) {
  return style.is_log && axis.at(0) == 0 && axis.size > 2 ? 1 : 0;
}

Scale frequency_scale(const NamedAxis& axis, const PlotStyle& style) {
  require_usage(axis.size > 1, "a plot needs two bins or more");
  require_usage(!style.is_log || axis.at(0) >= 0, "--frequency-scale log has no place for negative frequencies");
  const double low = axis.at(first_shown(axis, style));
  return {low, axis.at(axis.size - 1), "Frequency", "Hz",
          style.is_log && low > 0 ? Scale::Warp::log : Scale::Warp::linear};
}

Graph::Graph(const Canvas& canvas, const PlotStyle& style, Scale across, Scale up, int panel, int panels)
    : canvas_(canvas), across_(std::move(across)), up_(std::move(up)) {
  const int em = canvas.em();
  const int pitch = (style.height - 3 * em) / panels;
  box_ = {6 * em, em + panel * pitch, style.width - 8 * em, pitch - 3 * em / 2};
  require_usage(box_.width > 0 && box_.height > 0, "a plot of ", style.width, " x ", style.height,
                " has no room for axes");
  canvas.fill(box_, Canvas::kInk, 0.04);
  for (const Scale::Tick& tick : up_.ticks(2.2 * em / box_.height)) {
    const auto y = static_cast<int>(std::lround((1 - tick.share) * (box_.height - 1)));
    canvas.fill({box_.x, box_.y + y, box_.width, 1}, Canvas::kInk, 0.1);
  }
  if (panel + 1 == panels) canvas.bottom_axis(box_, across_);
  canvas.side_axis(box_, up_);
  canvas.label(up_.title(), 1.5 * em, box_.y + box_.height / 2.0, 0.5, true);
}

double Graph::y_of(double value) const {
  const double share = up_.share_of(value);
  return box_.y + 0.5 + (1 - (share > 0 ? std::min(share, 1.0) : 0)) * (box_.height - 1);
}

// Of the points in one column of pixels, the line goes through the lowest and the highest.
std::vector<Box> Graph::draw_line(std::size_t index, std::span<const Point> points) const {
  std::vector<Box> under;
  cairo_new_path(canvas_.cairo());
  for (auto point = points.begin(); point != points.end();) {
    const double x = x_of(point->across);
    const double first = y_of(point->up);
    double top = first;
    double bottom = first;
    while (++point != points.end() && x_of(point->across) < x + 0.5) {
      top = std::min(top, y_of(point->up));
      bottom = std::max(bottom, y_of(point->up));
    }
    for (const double y : {first, top, bottom, y_of(point[-1].up)}) cairo_line_to(canvas_.cairo(), x, y);
    under.push_back({static_cast<int>(x), static_cast<int>(top), 1, box_.height});
  }
  canvas_.set_colour(colour_of(index));
  cairo_set_line_width(canvas_.cairo(), canvas_.em() / 10.0);
  cairo_set_line_join(canvas_.cairo(), CAIRO_LINE_JOIN_ROUND);
  cairo_stroke(canvas_.cairo());
  return under;
}

Box Graph::draw_key(const std::vector<int>& channels) const {
  if (channels.size() == 1 || channels.size() > std::size(kLineColours)) return {};
  const int em = canvas_.em();
  const Box key{box_.x + box_.width - 9 * em, box_.y + em / 2, 17 * em / 2,
                3 * em / 2 * static_cast<int>(channels.size())};
  canvas_.fill(key, Canvas::kPaper, 0.7);
  for (int index = 0; const int channel : channels) {
    const int y = key.y + (6 * index + 3) * em / 4;
    canvas_.fill({key.x + em / 2, y - 1, 3 * em / 2, 3}, colour_of(index++));
    canvas_.label(text("Channel ", channel), key.x + 2.5 * em, y, 0);
  }
  return key;
}

}  // namespace spectral::tool
