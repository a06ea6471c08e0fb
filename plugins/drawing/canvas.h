// A picture in BGRx, which Cairo draws on.
#pragma once

#include <cairo.h>

#include <memory>
#include <span>
#include <string>

#include "common/handles.h"
#include "drawing/palette.h"
#include "drawing/scale.h"
#include "drawing/strokes.h"

namespace spectral::gst {

constexpr const char* kCanvasCaps =
    "video/x-raw, format=BGRx, width=(int)[ 1, 16384 ], height=(int)[ 1, 16384 ], framerate=(fraction)[ 0/1, max ]";

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

class Canvas {
 public:
  static constexpr std::uint32_t kPaper = 0x101014;
  static constexpr std::uint32_t kInk = 0xdcdce2;

  // The height of text in a picture of this size.
  static int em_for(int width, int height);

  // `buffer` has that size, and stays mapped for as long as this lives. An `em` of 0 suits that size.
  Canvas(GstBuffer* buffer, int width, int height, int em = 0);

  cairo_t* cairo() const { return cairo_.get(); }
  int em() const { return em_; }
  // As 0x??RRGGBB.
  std::uint32_t pixel(int x, int y) const {
    return reinterpret_cast<const std::uint32_t*>(mapping_.bytes().data())[std::ptrdiff_t{y} * width_ + x];
  }

  void set_colour(std::uint32_t colour, double alpha = 1) const;
  void fill(const Box& box, std::uint32_t colour, double alpha = 1) const;
  void stroke(std::span<const Stroke> strokes, const Pen& pen) const;
  // On the whole canvas.
  void draw(const Drawing& drawing) const;

  // Sets each pixel of `box` to `colour_at(x, y)`, counted from its top left.
  template <class ColourAt>
  void paint(const Box& box, const ColourAt& colour_at) const {
    cairo_surface_flush(cairo_get_target(cairo()));
    for (int y = 0; y < box.height; ++y) {
      auto* const line =
          reinterpret_cast<std::uint32_t*>(mapping_.writable()) + std::ptrdiff_t{box.y + y} * width_ + box.x;
      for (int x = 0; x < box.width; ++x) line[x] = 0xff000000 | colour_at(x, y);
    }
    cairo_surface_mark_dirty(cairo_get_target(cairo()));
  }

  // Centred on `y`, with the share `align` of its width before `x`; or upright, likewise.
  void label(const std::string& words, double x, double y, double align = 0.5, bool upright = false) const;
  void bottom_axis(const Box& box, const Scale& scale) const;
  // Low at the bottom.
  void side_axis(const Box& box, const Scale& scale, bool on_right = false) const;
  void colour_bar(const Box& box, const Scale& scale, const Palette& palette) const;

 private:
  Mapping mapping_;
  int width_;
  int height_;
  int em_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_{nullptr, cairo_destroy};
};

}  // namespace spectral::gst
