#include "drawing/canvas.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spectral::gst {

int Canvas::em_for(int width, int height) { return std::max(9, std::min(width / 64, height / 36)); }

Canvas::Canvas(GstBuffer* buffer, int width, int height, int em)
    : mapping_(buffer, GST_MAP_READWRITE), width_(width), height_(height), em_(em > 0 ? em : em_for(width, height)) {
  cairo_surface_t* surface = cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(mapping_.writable()),
                                                                 CAIRO_FORMAT_RGB24, width, height, 4 * width);
  cairo_.reset(cairo_create(surface));
  cairo_surface_destroy(surface);
  cairo_select_font_face(cairo(), "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo(), 0.9 * em_);
  cairo_set_antialias(cairo(), CAIRO_ANTIALIAS_GRAY);
}

void Canvas::set_colour(std::uint32_t colour, double alpha) const {
  cairo_set_source_rgba(cairo(), (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0, alpha);
}

void Canvas::fill(const Box& box, std::uint32_t colour, double alpha) const {
  set_colour(colour, alpha);
  cairo_rectangle(cairo(), box.x, box.y, box.width, box.height);
  cairo_fill(cairo());
}

void Canvas::stroke(std::span<const Stroke> strokes, const Pen& pen) const {
  const auto trace = [&](auto first, auto end, double width) {
    for (; first != end; ++first) {
      cairo_move_to(cairo(), first->from.re, first->from.im);
      cairo_line_to(cairo(), first->to.re, first->to.im);
    }
    cairo_set_line_width(cairo(), width);
    cairo_stroke(cairo());
  };
  cairo_set_line_cap(cairo(), CAIRO_LINE_CAP_ROUND);
  set_colour(0, pen.outline_opacity);
  trace(strokes.begin(), strokes.end(), pen.outline_width);
  for (auto first = strokes.begin(), end = first; first != strokes.end(); first = end) {
    end = std::find_if(first, strokes.end(), [&](const Stroke& other) { return other.ink != first->ink; });
    set_colour(pen.inks[first->ink]);
    trace(first, end, pen.width);
  }
}

void Canvas::draw(const Drawing& drawing) const {
  if (drawing.heat.colours != nullptr) {
    paint({0, 0, width_, height_}, [&](int x, int y) {
      const std::uint32_t own = pixel(x, y);
      const unsigned heat = drawing.heat.at(x, y);
      std::uint32_t tinted = 0;
      for (const int shift : {0, 8, 16})
        tinted |= std::lrint(HeatMap::tinted(static_cast<float>(own >> shift & 255), heat, shift)) << shift;
      return tinted;
    });
  }
  stroke({drawing.strokes, static_cast<std::size_t>(drawing.count)}, drawing.pen);
  const Inset& key = drawing.key;
  paint({0, height_ - key.height, key.width, key.height}, [&](int x, int y) { return key.pixels[y * key.width + x]; });
}

void Canvas::label(const std::string& words, double x, double y, double align, bool upright) const {
  cairo_text_extents_t extents{};
  cairo_text_extents(cairo(), words.c_str(), &extents);
  cairo_save(cairo());
  cairo_translate(cairo(), std::round(x), std::round(y));
  if (upright) cairo_rotate(cairo(), -std::numbers::pi / 2);
  cairo_move_to(cairo(), std::round(-align * extents.x_advance), std::round(0.33 * em_));
  set_colour(kInk);
  cairo_show_text(cairo(), words.c_str());
  cairo_restore(cairo());
}

void Canvas::bottom_axis(const Box& box, const Scale& scale) const {
  const int bottom = box.y + box.height;
  for (const Scale::Tick& tick : scale.ticks((scale.warp == Scale::Warp::linear ? 5.0 : 3.0) * em_ / box.width)) {
    const auto x = box.x + static_cast<int>(std::lround(tick.share * (box.width - 1)));
    fill({x, bottom, 1, em_ / 3}, kInk);
    label(tick.label, x, bottom + 1.1 * em_);
  }
  label(scale.title(), box.x + box.width / 2.0, bottom + 2.5 * em_);
}

void Canvas::side_axis(const Box& box, const Scale& scale, bool on_right) const {
  for (const Scale::Tick& tick : scale.ticks((box.height > 12 * em_ ? 2.2 : 1.6) * em_ / box.height)) {
    const auto y = box.y + static_cast<int>(std::lround((1 - tick.share) * (box.height - 1)));
    fill({on_right ? box.x + box.width : box.x - em_ / 3, y, em_ / 3, 1}, kInk);
    label(tick.label, on_right ? box.x + box.width + 0.6 * em_ : box.x - 0.6 * em_, y, on_right ? 0 : 1);
  }
}

void Canvas::colour_bar(const Box& box, const Scale& scale, const Palette& palette) const {
  paint(box,
        [&](int, int y) { return palette.at(1 - (static_cast<float>(y) + 0.5F) / static_cast<float>(box.height)); });
  side_axis(box, scale, true);
  label(scale.title(), box.x + box.width + 3.9 * em_, box.y + box.height / 2.0, 0.5, true);
}

}  // namespace spectral::gst
