#include "common/head_element.h"
#include "common/layout_caps.h"
#include "common/queries.h"
#include "common/registration.h"
#include "common/segments.h"
#include "elements.h"
#include "video/buffer_pixels.h"
#include "video/cuda_memory.h"
#include "video/description.h"
#include "video/lateness.h"
#include "video/picture_copy.h"

namespace spectral::gst {
namespace {

struct TilerSettings : Tiles, Wish {
  std::string component_list = "luma";
  bool qos = true;
};

class Tiler final : public Computing<TilerSettings, HeadElement> {
 public:
  static Description description() {
    return {"cudatile2d",
            "Tiler",
            "Filter/Analyzer/Video",
            "Cuts pictures into overlapped, windowed and zero-padded tiles",
            video_caps(),
            kFramesCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("tile-width", "Pixels under the window; 0 makes the whole picture one tile", &Tiles::tile_width);
    properties.add("tile-height", "Lines under the window; 0 is tile-width", &Tiles::tile_height);
    properties.add("overlap", "The share of a tile that the next one repeats, from 0 to under 1", &Tiles::overlap);
    properties.add("step-x", "Pixels from tile to tile; 0 follows overlap", &Tiles::step_x);
    properties.add("step-y", "Lines from tile to tile; 0 follows overlap", &Tiles::step_y);
    properties.add("fft-width", "The zero-padded width; 0 is the tile's, and -1 the next power of two",
                   &Tiles::fft_width);
    properties.add("fft-height", "The zero-padded height; 0 is the tile's, and -1 the next power of two",
                   &Tiles::fft_height);
    properties.add_window();
    properties.add("edges", "Whether tiles may reach past the picture, and what they find there", &Tiles::edges);
    properties.add("components", "luma, all, or a list such as u,v or r,g,b", &Settings::component_list);
    properties.add("remove-mean", "Subtract each tile's mean before the window", &Tiles::remove_mean);
    properties.add("qos", "Drop pictures that the sink reports as too late", &Settings::qos);
  }

 private:
  struct State {
    VideoFormat format;
    Caps input;
    Caps caps;  // The same, with the size that is tiled.
    int width;  // Of the picture that is tiled, which a crop meta may change.
    int height;
    PictureCopier copier;
  };

  Tiles tiles_of(const VideoFormat& format, int width, int height) const {
    Tiles tiles = settings();
    tiles.picture = format.picture(width, height);
    tiles.components = format.components(settings().component_list);
    return tiles;
  }

  // Of the picture that is tiled. Under the present caps, it is the last crop's.
  std::pair<int, int> size_for(const GstCaps* input, const VideoFormat& format) const {
    if (state_ && state_->input.get() == input) return {state_->width, state_->height};
    return {format.info().width, format.info().height};
  }

  std::optional<Format> check(const Format& input) override {
    check_wish();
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
    layout_of({tiles, {}});
    gst_caps_set_simple(state_->caps.get(), "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, nullptr);
    set_source(tiles, state_->caps.get());
    state_->width = width;
    state_->height = height;
  }

  void process(Buffer buffer) override {
    follow_work();
    const std::uint64_t number = pictures_++;
    const GstClockTime duration = GST_BUFFER_DURATION_IS_VALID(buffer.get()) ? GST_BUFFER_DURATION(buffer.get())
                                                                             : time_of(number + 1) - time_of(number);
    const bool is_timed = GST_BUFFER_PTS_IS_VALID(buffer.get()) && segment().format == GST_FORMAT_TIME;
    const GstClockTime time = is_timed ? GST_BUFFER_PTS(buffer.get()) : next_time_;
    next_time_ = time + duration;
    if (settings().qos && lateness_.is_late(element(), segment(), buffer->pts, buffer->duration)) return;
    if (const Crop crop = crop_of(state_->format, buffer.get());
        crop.width != state_->width || crop.height != state_->height) {
      resize(crop.width, crop.height);
      refresh();
    }
    Buffer output = make_output({run(), material_for(buffer.get(), number)});
    buffer.reset();
    GST_BUFFER_PTS(output.get()) = time;
    GST_BUFFER_DURATION(output.get()) = duration > 0 ? duration : GST_CLOCK_TIME_NONE;
    GST_BUFFER_OFFSET(output.get()) = number;
    GST_BUFFER_OFFSET_END(output.get()) = number + 1;
    push(std::move(output));
  }

  std::shared_ptr<const Material> material_for(GstBuffer* buffer, std::uint64_t number) {
    const auto& tiles = std::get<Tiles>(run()->recipe.source);
    if (!sends_origin()) return material_of(state_->format, buffer, tiles);
    PictureOrigin origin{tiles, {}, {}, cuda_context_of(buffer), number, description_of(buffer)};
    gst_video_info_from_caps(&origin.info, state_->caps.get());
    origin.pixels = state_->copier.copy(state_->format, buffer, origin.info, gpu());
    send_origin(origin);
    return material_of(origin.pixels, origin.info, tiles.picture);
  }

  // By the frame rate, if there is one.
  GstClockTime time_of(std::uint64_t picture) const {
    const GstVideoInfo& info = state_->format.info();
    if (info.fps_n <= 0 || GST_VIDEO_INFO_FLAG_IS_SET(&info, GST_VIDEO_FLAG_VARIABLE_FPS)) return 0;
    return gst_util_uint64_scale(picture, GST_SECOND * info.fps_d, info.fps_n);
  }

  bool forward(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT && segment().format != GST_FORMAT_TIME)
      event = segment_event(in_time(segment()), gst_event_get_seqnum(event.get()));
    return Element::forward(std::move(event));
  }

  void propose(GstQuery* allocation) override {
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

  bool take_upstream_event(GstEvent* event) override {
    if (GST_EVENT_TYPE(event) != GST_EVENT_QOS) return false;
    // It may be from another branch of a tee. Decoders and converters upstream would drop pictures too.
    const bool keeps_all = any_peer_answers(source_pad(), kEveryPictureQuery);
    keeps_all ? lateness_.reset() : lateness_.observe(event);
    return keeps_all;
  }

  std::optional<bool> answer_query(GstQuery* query) override {
    if (is_custom_query(query, kMayDropQuery)) return published()->qos;
    return HeadElement::answer_query(query);
  }

  void rewind() override {
    lateness_.reset();
    pictures_ = next_time_ = 0;
  }

  void stop() override {
    state_.reset();
    HeadElement::stop();
  }

  std::optional<State> state_;
  Lateness lateness_;
  std::uint64_t pictures_ = 0;
  GstClockTime next_time_ = 0;
};

}  // namespace

bool register_tiler(GstPlugin* plugin) { return register_element<Tiler>(plugin); }

}  // namespace spectral::gst
