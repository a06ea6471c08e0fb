#include "core/steps.h"
#include "element/registration.h"
#include "element/source_element.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "timing/lateness.h"
#include "timing/segments.h"
#include "video/buffer_pixels.h"
#include "video/cuda_memory.h"
#include "video/description.h"

namespace spectral::gst {
namespace {

struct TilerSettings {
  bool qos = true;
};

class Tiler final : public SourceElement {
  struct State {
    VideoFormat format;
    Caps input;
    Caps caps;  // The same, with the size that is tiled.
    int width;  // Of the picture that is tiled, which a crop meta may change.
    int height;
    Tiles tiles{};
  };

  Tiles tiles_of(const VideoFormat& format, int width, int height) const {
    Tiles tiles = std::get<Tiles>(settings().source);
    tiles.picture = format.picture(width, height);
    return std::get<Tiles>(resolved(tiles));
  }

  // Of the picture that is tiled. Under the present caps, it is the last crop's.
  std::pair<int, int> size_for(const GstCaps* input, const VideoFormat& format) const {
    if (state_ && state_->input.get() == input) return {state_->width, state_->height};
    return {format.info().width, format.info().height};
  }

  std::optional<Format> check(const Format& input) override {
    const VideoFormat format(input.caps.get());
    const auto [width, height] = size_for(input.caps.get(), format);
    const bool is_current = state_ && state_->input.get() == input.caps.get();
    return Format{
        to_caps(layout_of({tiles_of(format, width, height), {}}), is_current ? state_->caps.get() : input.caps.get())};
  }

  void configure(const GstCaps* input) override {
    const VideoFormat format(input);
    const auto [width, height] = size_for(input, format);
    state_.emplace(State{format, Caps(gst_caps_ref(const_cast<GstCaps*>(input))), Caps(gst_caps_copy(input)), 0, 0});
    resize(width, height);
  }

  void resize(int width, int height) {
    const Tiles tiles = tiles_of(state_->format, width, height);
    run({tiles, {}});
    gst_caps_set_simple(state_->caps.get(), "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, nullptr);
    announce(state_->caps.get(), to_caps(stream().layout(), state_->caps.get()));
    state_->tiles = tiles;
    state_->width = width;
    state_->height = height;
  }

  void process(Buffer buffer) override {
    follow_gpu();
    const std::uint64_t number = pictures_++;
    const GstClockTime duration = GST_BUFFER_DURATION_IS_VALID(buffer.get()) ? GST_BUFFER_DURATION(buffer.get())
                                                                             : time_of(number + 1) - time_of(number);
    const bool is_timed = GST_BUFFER_PTS_IS_VALID(buffer.get()) && segment().format == GST_FORMAT_TIME;
    const GstClockTime time = is_timed ? GST_BUFFER_PTS(buffer.get()) : next_time_;
    next_time_ = time + duration;
    if (own<TilerSettings>().qos && lateness_.is_late(element(), segment(), buffer->pts, buffer->duration)) return;
    if (const Crop crop = crop_of(state_->format, buffer.get());
        crop.width != state_->width || crop.height != state_->height) {
      resize(crop.width, crop.height);
      refresh();
    }
    Batch tiles = cut(buffer.get(), number);
    buffer.reset();
    push_rows(std::move(tiles), [&](GstBuffer* output) {
      GST_BUFFER_PTS(output) = time;
      GST_BUFFER_DURATION(output) = duration > 0 ? duration : GST_CLOCK_TIME_NONE;
      GST_BUFFER_OFFSET(output) = number;
      GST_BUFFER_OFFSET_END(output) = number + 1;
    });
  }

  // Upstream makes the next picture while the GPU works on this one.
  void catch_up() override { set_batching((gpu() || !takes_host_memory()) && !is_live()); }

  Batch cut(GstBuffer* buffer, std::uint64_t number) {
    if (!sends_source()) {
      stream().push(components_of(state_->format, buffer, state_->tiles));
      return stream().take().value();
    }
    SourceData source{.cuda_context = cuda_context_of(buffer), .number = number, .description = description_of(buffer)};
    gst_video_info_from_caps(&source.info, state_->caps.get());
    StreamAccess::push_copy(stream(), planes_of(state_->format, buffer), arrangement_of(source.info));
    Batch tiles = stream().take().value();
    source.copy = std::move(tiles.source);
    send_source(std::move(source));
    return tiles;
  }

  // By the frame rate, if there is one.
  GstClockTime time_of(std::uint64_t picture) const {
    const GstVideoInfo& info = state_->format.info();
    if (info.fps_n <= 0 || GST_VIDEO_INFO_FLAG_IS_SET(&info, GST_VIDEO_FLAG_VARIABLE_FPS)) return 0;
    return gst_util_uint64_scale(picture, GST_SECOND * info.fps_d, info.fps_n);
  }

  bool sink_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT && segment().format != GST_FORMAT_TIME)
      event = segment_event(in_time(segment()), gst_event_get_seqnum(event.get()));
    return Element::sink_event(std::move(event));
  }

  void propose(GstQuery* allocation) const {
    gst_query_add_allocation_meta(allocation, GST_VIDEO_META_API_TYPE, nullptr);
    gst_query_add_allocation_meta(allocation, GST_VIDEO_CROP_META_API_TYPE, nullptr);
    GstCaps* caps = nullptr;
    gst_query_parse_allocation(allocation, &caps, nullptr);
    GstVideoInfo info{};
    const Object<GstAllocator> pinned = pinned_allocator();
    if (!pinned || caps == nullptr || gst_video_info_from_caps(&info, caps) == FALSE) return;
    const Object<GstBufferPool> pool(gst_video_buffer_pool_new());
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    gst_buffer_pool_config_set_params(config, caps, info.size, 0, 0);
    gst_buffer_pool_config_set_allocator(config, pinned.get(), nullptr);
    gst_buffer_pool_set_config(pool.get(), config);
    gst_query_add_allocation_pool(allocation, pool.get(), info.size, 0, 0);
    gst_query_add_allocation_param(allocation, pinned.get(), nullptr);
  }

  bool source_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_QOS) return Element::source_event(std::move(event));
    // It may be from another branch of a tee. Decoders and converters upstream would drop pictures too.
    const bool keeps_all = any_peer_answers(source_pad(), kEveryPictureQuery);
    keeps_all ? lateness_.reset() : lateness_.observe(event.get());
    return keeps_all || Element::source_event(std::move(event));
  }

  bool query(GstPad* pad, GstQuery* query) override {
    if (is_custom_query(query, kMayDropQuery)) return std::any_cast<TilerSettings>(published_settings()->own).qos;
    if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) propose(query);
    return SourceElement::query(pad, query);
  }

  void reset(Reset reason) override {
    if (reason == Reset::gap) return;
    SourceElement::reset(reason);
    lateness_.reset();
    pictures_ = next_time_ = 0;
    if (reason == Reset::stop) state_.reset();
  }

  std::optional<State> state_;
  Lateness lateness_;
  std::uint64_t pictures_ = 0;
  GstClockTime next_time_ = 0;
};

const Registration kTiler([] {
  return ElementClass{"cudatile2d",
                      "Tiler",
                      "Filter/Analyzer/Video",
                      video_caps(),
                      kFramesCaps,
                      create<Tiler>,
                      Tiles{},
                      {},
                      own_settings<TilerSettings>(
                          {bound(&TilerSettings::qos, {"qos", "Drop pictures that the sink reports as too late"})})};
});

}  // namespace
}  // namespace spectral::gst
