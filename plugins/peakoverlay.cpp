#include "drawing/painter.h"
#include "drawing/vector_plot.h"
#include "element/registration.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "source/receiver.h"
#include "timing/frame_times.h"
#include "video/colour_coding.h"
#include "video/cuda_memory.h"
#include "video/description.h"

namespace spectral::gst {
namespace {

constexpr const char* kNoPicture = "peakoverlay has no picture to draw on: it must follow cudatile2d in one pipeline";

// All that the source's caps say holds, but for how its pixels are coded.
Caps drawn_caps(const GstCaps* source, GstVideoColorimetry colours) {
  Caps caps(gst_caps_copy(source));
  gst_caps_set_features_simple(caps.get(), nullptr);
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_remove_fields(fields, "colorimetry", "chroma-site", nullptr);
  gst_structure_set(fields, "format", G_TYPE_STRING, "BGRx", nullptr);
  // The conversion keeps the primaries and the transfer function. Ordinary ones pass for sRGB's.
  if (colours.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) {
    colours.range = GST_VIDEO_COLOR_RANGE_0_255;
    colours.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
    g_autofree char* name = gst_video_colorimetry_to_string(&colours);
    gst_structure_set(fields, "colorimetry", G_TYPE_STRING, name, nullptr);
  }
  return caps;
}

class Overlay final : public Element {
  std::optional<Format> check(const Format& input) override {
    require(to_layout(input.caps.get()).dimensions == 2,
            "peakoverlay draws the peaks of tiles: for audio, use cudaspectrogram or peakenc");
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    layout_ = to_layout(input);
    plot_.emplace(layout_, own<VectorStyle>());
  }

  // The output's caps come with the first picture, and its segment has to wait for them.
  void take_source(const SourceData& source) {
    if (source.picture() != nullptr && std::exchange(source_caps_, source.caps) != source.caps) {
      const Caps caps = drawn_caps(source.caps.get(), source.info.colorimetry);
      require_stream(gst_video_info_from_caps(&info_, caps.get()) != FALSE, "a picture of ", source.info.width, " x ",
                     source.info.height, " is too large to draw on");
      converter_.reset(gst_video_converter_new(&source.info, &info_, nullptr));
      painter_.reset();
      cuda_output_.reset();
      if (source.cuda_context &&
          gst_caps_can_intersect(Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get(), caps.get()) == FALSE) {
        gst_caps_set_features_simple(caps.get(), gst_caps_features_from_string("memory:CUDAMemory"));
        cuda_output_.emplace(source.cuda_context, caps.get());
      }
      set_output_caps(caps);
    }
    if (source_caps_ && held_segment_) Element::sink_event(std::move(held_segment_));
  }

  Buffer background(const SourceData& source) {
    // The flags say whether the chroma is that of two fields.
    const Buffer pixels = make_buffer(source.picture()->pixels, source.info.size);
    gst_buffer_copy_into(pixels.get(), source.description.get(), GST_BUFFER_COPY_FLAGS, 0, -1);
    Buffer picture(gst_buffer_new_allocate(nullptr, info_.size, nullptr));
    GstVideoFrame from{};
    GstVideoFrame to{};
    require_stream(gst_video_frame_map(&from, &source.info, pixels.get(), GST_MAP_READ) != FALSE,
                   "the source picture cannot be read");
    gst_video_frame_map(&to, &info_, picture.get(), GST_MAP_WRITE);
    gst_video_converter_frame(converter_.get(), &from, &to);
    gst_video_frame_unmap(&to);
    gst_video_frame_unmap(&from);
    return picture;
  }

  // On the GPU that has the picture, unless its chroma may be that of two fields.
  Buffer draw(const SourceData& source, const Drawing& drawing) {
    const PictureCopy& copy = *source.picture();
    if (copy.pixels.gpu && !GST_VIDEO_INFO_IS_INTERLACED(&source.info)) {
      if (!painter_ || painter_->gpu() != copy.pixels.gpu) painter_.emplace(copy, colour_coding(source.info));
      return make_buffer(painter_->paint(copy, drawing), nullptr, nullptr);
    }
    Buffer picture = background(source);
    Canvas(picture.get(), info_.width, info_.height).draw(drawing);
    return picture;
  }

  void process(Buffer buffer) override {
    if (FrameTimes(layout_, buffer.get(), {}).count() == 0) return;
    const SourceData* source = sources_.source_of(buffer.get(), 1, sink_pad(), kNoPicture);
    if (source == nullptr) return;
    require_stream(source->picture() != nullptr, kNoPicture);
    const std::shared_ptr<const std::byte> slots = host_bytes(buffer.get());
    Buffer picture =
        draw(*source, plot_->draw(source->picture()->tiles.picture, reinterpret_cast<const float*>(slots.get())));
    if (cuda_output_) {
      const Picture bgrx{.components = {{info_.width, info_.height, 4}}};
      picture = cuda_output_->copy(bytes_of(picture.get()), info_, bgrx);
    }
    add_description(picture.get(), source->description.get());
    gst_buffer_copy_into(picture.get(), buffer.get(), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    push(std::move(picture));
  }

  bool sink_event(Event event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_SEGMENT) sources_.expire();
    if (type == GST_EVENT_EOS && sources_.has_starved()) post_warning(element(), kNoPicture);
    if (is_source_event(event.get())) {
      if (const SourceData* source = sources_.receive(event.get())) take_source(*source);
    } else if (source_caps_ || (type != GST_EVENT_SEGMENT && type != GST_EVENT_GAP)) {
      return Element::sink_event(std::move(event));
    } else if (type == GST_EVENT_SEGMENT) {
      held_segment_ = std::move(event);
    }
    return true;
  }

  bool query(GstPad* pad, GstQuery* query) override {
    if (is_custom_query(query, kSourceQuery)) want_source(query, Caps(gst_caps_new_any()).get());
    return Element::query(pad, query);
  }

  void reset(Reset reason) override {
    if (reason == Reset::gap) return;
    if (reason == Reset::stop) {
      source_caps_.reset();
      painter_.reset();
      cuda_output_.reset();
    }
    if (plot_) plot_.emplace(layout_, own<VectorStyle>());
    sources_ = {};
    held_segment_.reset();
  }

  Layout layout_;
  SourceReceiver sources_;
  std::shared_ptr<GstCaps> source_caps_;
  Event held_segment_;
  GstVideoInfo info_{};
  std::unique_ptr<GstVideoConverter, decltype(&gst_video_converter_free)> converter_{nullptr, gst_video_converter_free};
  std::optional<Painter> painter_;
  std::optional<CudaOutput> cuda_output_;  // If downstream takes nothing else.
  std::optional<VectorPlot> plot_;
};

OwnSettings style_settings() {
  return own_settings<VectorStyle>(
      {bound(&VectorStyle::scale,
             {"scale", "Pixels of arrow for each pixel of motion; 0 makes long ones reach the next", "", {0, 1000}}),
       bound(&VectorStyle::color,
             {.name = "color",
              .help = "That of arrows and strokes",
              .choices = {"VectorColor", {{"fixed", "Yellow"}, {"size", "Lighter for a longer vector"}}}}),
       bound(&VectorStyle::key, {"key", "Show what lengths and colours mean"}),
       bound(&VectorStyle::heat_map,
             {.name = "heat-map",
              .help = "What tints each tile",
              .choices = {"HeatMap", {{"none", "Nothing"}, {"level", "The level or height of its peak"}}}}),
       bound(&VectorStyle::spacing,
             {"spacing", "The least distance between arrows, for a dense grid", "pixels", {0, 16384}})});
}

const Registration kOverlay([] {
  return ElementClass{
      .name = "peakoverlay",
      .title = "Peak overlay",
      .classification = "Filter/Effect/Video",
      .takes = kPeaksCaps,
      .gives = text(kCanvasCaps, kTakesCudaMemory ? "; video/x-raw(memory:CUDAMemory), format=BGRx" : ""),
      .create = create<Overlay>,
      .own = style_settings(),
      .summary = "Draws each tile's motion or orientation on the source picture",
      .computes = false};
});

}  // namespace
}  // namespace spectral::gst
