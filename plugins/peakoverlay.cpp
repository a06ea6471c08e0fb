#include <algorithm>
#include <complex>

#include "common/frame_times.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/registration.h"
#include "drawing/canvas.h"
#include "elements.h"
#include "origin/origin.h"
#include "peaks/peak_table.h"

namespace spectral::gst {
namespace {

struct OverlaySettings {
  double scale = 1;
};

class Overlay final : public With<OverlaySettings> {
 public:
  static Description description() {
    return {"peakoverlay",
            "Peak overlay",
            "Filter/Effect/Video",
            "Draws each tile's motion or orientation on the source picture",
            kPeaksCaps,
            kCanvasCaps};
  }

  static void list(Properties<Settings>& properties) {
    properties.add("scale", "Pixels of arrow for each pixel of motion", &Settings::scale);
  }

 private:
  std::optional<Format> check(const Format& input) override {
    require(to_layout(input.caps.get()).dimensions == 2,
            "peakoverlay draws the peaks of tiles: for audio, use cudaspectrogram or peakenc");
    require(settings().scale > 0 && settings().scale <= 1000, "scale=", settings().scale,
            " is out of range: use more than 0, up to 1000");
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    layout_ = to_layout(input);
    const Caps caps(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "BGRx", nullptr));
    for (const char* name : {"width", "height", "framerate"}) {
      if (const GValue* value = gst_structure_get_value(gst_caps_get_structure(input, 0), name))
        gst_caps_set_value(caps.get(), name, value);
    }
    require_stream(gst_video_info_from_caps(&info_, caps.get()) != FALSE,
                   "the input's caps have no width and height of a picture");
    set_output_caps(caps);
  }

  Buffer background(const PictureOrigin& origin) {
    require_stream(origin.info.width == info_.width && origin.info.height == info_.height,
                   "the peaks are not those of the last picture");
    if (!converter_ || gst_video_info_is_equal(&converts_, &origin.info) == FALSE) {
      converts_ = origin.info;
      converter_.reset(gst_video_converter_new(&converts_, &info_, nullptr));
    }
    const Buffer source = make_buffer(origin.pixels, origin.info.size);
    Buffer picture(gst_buffer_new_allocate(nullptr, info_.size, nullptr));
    GstVideoFrame from{};
    GstVideoFrame to{};
    require_stream(gst_video_frame_map(&from, &converts_, source.get(), GST_MAP_READ) != FALSE,
                   "the source picture cannot be read");
    gst_video_frame_map(&to, &info_, picture.get(), GST_MAP_WRITE);
    gst_video_converter_frame(converter_.get(), &from, &to);
    gst_video_frame_unmap(&to);
    gst_video_frame_unmap(&from);
    return picture;
  }

  // An arrow for a displacement, and for a grating a stroke along its stripes.
  void trace(cairo_t* cairo, std::complex<double> center, std::complex<double> vector, double room) const {
    const auto line = [&](std::complex<double> from, std::complex<double> to) {
      cairo_move_to(cairo, from.real(), from.imag());
      cairo_line_to(cairo, to.real(), to.imag());
    };
    const std::complex<double> direction = std::polar(1.0, std::arg(vector));
    if (layout_.domain == Domain::spectrum)
      return line(center - direction * std::complex(0.0, 0.38 * room),
                  center + direction * std::complex(0.0, 0.38 * room));
    const std::complex<double> tip = center + vector * settings().scale;
    line(center, tip);
    for (const double turn : {-0.45, 0.45})
      line(tip, tip - direction * std::polar(std::min(std::abs(tip - center) / 2.5, room / 3), turn));
  }

  void draw(const Canvas& canvas, const Picture& picture, const float* slots) const {
    cairo_t* const cairo = canvas.cairo();
    const double room = std::min({layout_.x.step, layout_.y.step, info_.height / 4});
    each_peak(
        layout_, slots, [](std::size_t) { return FrameLabel{}; },
        [&](std::span<const double> peak) {
          const Component& component = picture.components.at(static_cast<std::size_t>(peak[4]));
          const double wider = 1.0 * info_.width / component.width;
          const double taller = 1.0 * info_.height / component.height;
          const bool is_motion = layout_.domain == Domain::correlation;
          trace(cairo, {peak[2] * wider + 0.5, peak[3] * taller + 0.5},
                {peak[6] * (is_motion ? wider : taller), peak[7] * (is_motion ? taller : wider)}, room);
        });
    const double width = std::clamp(room / 14, 1.4, 3.0);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    canvas.set_colour(0, 0.7);
    cairo_set_line_width(cairo, width + 2);
    cairo_stroke_preserve(cairo);
    canvas.set_colour(0xffd23c);
    cairo_set_line_width(cairo, width);
    cairo_stroke(cairo);
  }

  void process(Buffer buffer) override {
    const auto* origin = origin_ ? std::get_if<PictureOrigin>(&origin_->part) : nullptr;
    require_stream(origin != nullptr,
                   "peakoverlay has no picture to draw on: it must follow cudatile2d in one pipeline");
    if (FrameTimes(layout_, buffer.get(), {}).count() == 0) return;
    Buffer picture = background(*origin);
    draw(Canvas(picture.get(), info_.width, info_.height), origin->tiles.picture,
         reinterpret_cast<const float*>(host_bytes(buffer.get()).get()));
    gst_buffer_copy_into(picture.get(), buffer.get(), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    push(std::move(picture));
  }

  bool forward(Event event) override {
    std::shared_ptr<const Origin> origin = origin_in(event.get());
    if (!origin) return Element::forward(std::move(event));
    origin_ = std::move(origin);
    return true;
  }

  void observe_query(GstQuery* query) override {
    if (is_origin_query(query)) want_origin(query, Caps(gst_caps_new_any()).get());
  }

  void rewind() override { origin_.reset(); }

  Layout layout_;
  GstVideoInfo info_{};
  std::shared_ptr<const Origin> origin_;
  GstVideoInfo converts_{};
  std::unique_ptr<GstVideoConverter, decltype(&gst_video_converter_free)> converter_{nullptr, gst_video_converter_free};
};

}  // namespace

bool register_overlay(GstPlugin* plugin) { return register_element<Overlay>(plugin); }

}  // namespace spectral::gst
