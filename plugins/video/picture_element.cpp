#include "video/picture_element.h"

#include "core/steps.h"
#include "negotiation/layout_caps.h"
#include "timing/segments.h"
#include "video/buffer_pixels.h"
#include "video/cuda_memory.h"
#include "video/description.h"

namespace spectral::gst {

void PictureElement::Arrival::stamp(GstBuffer* output, std::uint64_t offset) const {
  GST_BUFFER_PTS(output) = time;
  GST_BUFFER_DURATION(output) = duration > 0 ? duration : GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET(output) = offset;
  GST_BUFFER_OFFSET_END(output) = offset + 1;
}

Caps PictureElement::caps_of(const Layout& output, const GstCaps* input) const { return to_caps(output, input); }

// Of the picture that is tiled. Under the present caps, it is the last crop's.
std::pair<int, int> PictureElement::size_for(const GstCaps* input, const VideoFormat& format) const {
  if (state_ && state_->input.get() == input) return {state_->width, state_->height};
  return {format.info().width, format.info().height};
}

std::optional<Format> PictureElement::check(const Format& input) {
  const VideoFormat format(input.caps.get());
  const auto [width, height] = size_for(input.caps.get(), format);
  TableFile file = file_;
  const Recipe recipe = recipe_for(format.picture(width, height), file);
  Layout output = layout_of({recipe.source, {}});
  for (const Step& step : recipe.steps) output = streamed_layout(step, recipe.source, output);
  const bool is_current = state_ && state_->input.get() == input.caps.get();
  return Format{caps_of(output, is_current ? state_->caps.get() : input.caps.get())};
}

void PictureElement::configure(const GstCaps* input) {
  if (state_ && gst_caps_is_strictly_equal(state_->input.get(), input) == FALSE) drain();
  const VideoFormat format(input);
  const auto [width, height] = size_for(input, format);
  state_.emplace(State{format, Caps(gst_caps_ref(const_cast<GstCaps*>(input))), Caps(gst_caps_copy(input)), 0, 0});
  resize(width, height);
}

void PictureElement::resize(int width, int height) {
  const Recipe recipe = recipe_for(state_->format.picture(width, height), file_);
  run(recipe);
  gst_caps_set_simple(state_->caps.get(), "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, nullptr);
  announce(state_->caps.get(), caps_of(stream().layout(), state_->caps.get()));
  state_->tiles = std::get<Tiles>(recipe.source);
  state_->width = width;
  state_->height = height;
}

void PictureElement::process(Buffer buffer) {
  follow_gpu();
  const std::uint64_t number = pictures_++;
  const GstClockTime duration = GST_BUFFER_DURATION_IS_VALID(buffer.get()) ? GST_BUFFER_DURATION(buffer.get())
                                                                           : time_of(number + 1) - time_of(number);
  const bool is_timed = GST_BUFFER_PTS_IS_VALID(buffer.get()) && segment().format == GST_FORMAT_TIME;
  const GstClockTime time = is_timed ? GST_BUFFER_PTS(buffer.get()) : next_time_;
  next_time_ = time + duration;
  if (drops(buffer.get())) return;
  if (const Crop crop = crop_of(state_->format, buffer.get());
      crop.width != state_->width || crop.height != state_->height) {
    drain();
    resize(crop.width, crop.height);
    refresh();
  }
  take_picture(std::move(buffer), {number, time, duration});
}

// Upstream makes the next picture while the GPU works on this one.
void PictureElement::catch_up() { set_batching((gpu() || !takes_host_memory()) && !is_live()); }

void PictureElement::push_components(GstBuffer* picture) {
  stream().push(components_of(state_->format, picture, state_->tiles));
}

SourceData PictureElement::push_whole(GstBuffer* picture, const Arrival& arrival) {
  SourceData source{
      .cuda_context = cuda_context_of(picture), .number = arrival.number, .description = description_of(picture)};
  gst_video_info_from_caps(&source.info, state_->caps.get());
  StreamAccess::push_copy(stream(), planes_of(state_->format, picture), arrangement_of(source.info));
  return source;
}

GstClockTime PictureElement::time_of(std::uint64_t picture) const {
  const GstVideoInfo& info = state_->format.info();
  if (info.fps_n <= 0 || GST_VIDEO_INFO_FLAG_IS_SET(&info, GST_VIDEO_FLAG_VARIABLE_FPS)) return 0;
  return gst_util_uint64_scale(picture, GST_SECOND * info.fps_d, info.fps_n);
}

bool PictureElement::sink_event(Event event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT && segment().format != GST_FORMAT_TIME)
    event = segment_event(in_time(segment()), gst_event_get_seqnum(event.get()));
  return Element::sink_event(std::move(event));
}

void PictureElement::propose(GstQuery* allocation) const {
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

bool PictureElement::query(GstPad* pad, GstQuery* query) {
  if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) propose(query);
  return SourceElement::query(pad, query);
}

void PictureElement::reset(Reset reason) {
  if (reason == Reset::gap) return;
  SourceElement::reset(reason);
  pictures_ = next_time_ = 0;
  if (reason != Reset::stop) return;
  state_.reset();
  file_ = {};
}

}  // namespace spectral::gst
