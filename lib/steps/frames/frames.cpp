#include "steps/frames/frames.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"

namespace spectral {
namespace {

Setting channels_setting() {
  const auto get = [](const void* source) {
    const auto& frames = *static_cast<const Frames*>(source);
    std::string list;
    for (const int channel : frames.channels) list += text(list.empty() ? "" : ",", channel);
    return frames.mix ? "mix" : list.empty() ? "all" : list;
  };
  const auto set = [](void* source, const SettingValue& value) {
    select_channels(*static_cast<Frames*>(source), std::get<std::string>(value));
  };
  return {.name = "channels", .help = "all, mix for their mean, or a list such as 0,3", .get = get, .set = set};
}

void set_window(void* source, const Table& array) {
  require(array.rows() == 1 && !array.is_complex && array.columns <= kMaxFrameSize,
          "a window is one row of real values, at most ", kMaxFrameSize);
  auto& frames = *static_cast<Frames*>(source);
  frames.window = resolve(Window{WindowKind::custom, 0, array.parts()[0]});
  frames.frame_size = static_cast<int>(array.columns);
}

void read_window(Frames& frames, TableFile& file) {
  // Caps hold all of its values.
  constexpr std::size_t kMostValues = 1 << 20;
  const std::string path = std::exchange(frames.window_location, "");
  const Table* const table = file.read(path, 0, {"window-location", "value", "not (values,)"});
  if (table == nullptr) return;
  require(table->columns == 1 && !table->is_complex && table->rows() <= kMostValues, "window-location=", path, " has ",
          table->rows(), " x ", table->columns, table->is_complex ? " complex" : "",
          " values: save one vector of real ones, at most ", kMostValues);
  require(frames.window == Window{}, "window-location and another setting of the window are both set: keep one");
  frames.window = {WindowKind::custom, 0, table->parts(Table::Of::columns)[0]};
  if (frames.frame_size == Frames{}.frame_size) frames.frame_size = static_cast<int>(table->rows());
}

Description describe_frames() {
  return {
      "frames",
      "Cuts audio or IQ into overlapped, windowed and zero-padded frames",
      {bound(
           &Frames::frame_size,
           {.name = "frame-size", .help = "The length of the window", .unit = "samples", .range = {1, kMaxFrameSize}}),
       bound(
           &Frames::overlap,
           {.name = "overlap", .help = "The share of a frame that the next one repeats", .range = {0, 1, false, true}}),
       bound(&Frames::hop_size,
             {.name = "hop-size", .help = "From frame to frame; 0 follows overlap", .unit = "samples", .range = {0}}),
       bound(&Frames::fft_size,
             {.name = "fft-size",
              .help = "The zero-padded length, no less than frame-size; 0 is frame-size, and -1 the next power of two",
              .unit = "samples",
              .range = {-1, kMaxFrameSize}}),
       bound(&Frames::window, &Window::kind, window_kind_setting()),
       bound(&Frames::window, &Window::parameter, window_parameter_setting()),
       bound(&Frames::window_align, {.name = "window-align",
                                     .help = "Where the window lies in the padded frame",
                                     .choices = {"WindowAlign",
                                                 {{"start", "Zeros follow it, as in SciPy"},
                                                  {"center", "Zeros lie on both sides, as in librosa"}}}}),
       bound(&Frames::center, {.name = "center", .help = "Extend the signal by half a frame at both ends"}),
       bound(&Frames::pad_mode, {.name = "pad-mode",
                                 .help = "What extends the signal",
                                 .choices = {"PadMode", {{"zero", "Silence"}, {"reflect", "Its mirror image"}}}}),
       bound(&Frames::tail,
             {.name = "tail",
              .help = "What becomes of the last frames, which run past the end",
              .choices = {"Tail", {{"drop", "They are left out"}, {"pad", "They are filled with zeros"}}}}),
       channels_setting(), bound(&Frames::iq, {.name = "iq", .help = "Pairs of channels are complex samples"}),
       bound(&Frames::center_frequency,
             {.name = "center-frequency", .help = "Added to every frequency", .unit = "Hz", .range = kFinite}),
       bound(&Frames::remove_mean, {.name = "remove-mean", .help = "Subtract each frame's mean before the window"}),
       bound(&Frames::pre_emphasis,
             {.name = "pre-emphasis",
              .help = "The share of the sample before that is subtracted from each, within a frame as in Kaldi",
              .range = {0, 1}}),
       bound(&Frames::window, &Window::symmetric,
             {.name = "symmetric", .help = "The window is symmetric, and not periodic"}),
       bound(&Frames::window_location,
             {.name = "window-location",
              .help = "A .npy file with the window's values, whose count is then the default of frame-size"})},
      {{"window", "The window's values, whose count is then the default of frame-size", set_window}}};
}

struct Framing {
  Axis axis;
  int span;       // What a frame covers of the extended signal.
  int extension;  // Added at each end of the signal.
  int reflected;  // The extension, if it mirrors the signal.
};

Framing framing_of(const Frames& frames) {
  Axis axis = make_axis({"frame-size", frames.frame_size}, frames.overlap, {"hop-size", frames.hop_size},
                        {"fft-size", frames.fft_size}, kMaxFrameSize);
  const int span = frames.window_align == WindowAlign::center ? axis.fft_size : axis.size;
  const int extension = frames.center ? span / 2 : 0;
  axis.offset = (span - axis.size) / 2;
  axis.origin = axis.offset - extension;
  return {axis, span, extension, frames.pad_mode == PadMode::reflect ? extension : 0};
}

// Real channels, or pairs of I and Q.
int available_channels(const Frames& frames) {
  const int channels = frames.signal.channels;
  require(channels >= 1 && channels <= kMaxChannels, "the input has channels=", channels, ": use 1 to ", kMaxChannels);
  require(!frames.iq || channels % 2 == 0, "iq=true needs pairs of channels, and the input has ", channels,
          ": give it an even number, or set iq=false");
  return frames.iq ? channels / 2 : channels;
}

std::vector<int> row_channels(const Frames& frames) {
  const int available = available_channels(frames);
  require(!frames.mix || frames.channels.empty(), "channels cannot be both a mix and a list");
  require(frames.channels.size() <= kMaxChannels, "channels lists ", frames.channels.size(), " channels: list at most ",
          kMaxChannels);
  for (const int channel : frames.channels) {
    require(channel >= 0 && channel < available, "channels names ", channel, ", and the input has ", available,
            frames.iq ? " IQ pairs" : " channels", ": use 0 to ", available - 1);
  }
  if (!frames.channels.empty()) return frames.channels;
  std::vector<int> all(frames.mix ? 1 : available);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Layout frames_layout(const Frames& frames) {
  require(frames.signal.rate >= 1, "the input has rate=", frames.signal.rate, ": use 1 or more");
  check_window_size(frames.window, frames.frame_size);
  return {.x = framing_of(frames).axis,
          .window = resolve(frames.window),
          .grids = {Grid{.components = row_channels(frames)}},
          .rate = frames.signal.rate,
          .iq = frames.iq,
          .center_frequency = frames.center_frequency};
}

LoadCode frame_load(const FrameSource& source) {
  const FrameShape& shape = source.shape;
  // A real row's weights are read in pairs, which zeros make up at both ends.
  std::vector<float> window(shape.windowed && shape.parts == 1 ? shape.offset % 2 : 0);
  window.insert(window.end(), source.window.begin(), source.window.end());
  window.push_back(0);
  return {{"steps/frames/load.cuh", text("FrameLoad<", constant("FrameShape", shape), ">")},
          std::move(window),
          source.channels,
          shape.fft_size * shape.parts,
          shape.remove_mean ? std::optional(summing_survey(shape.size)) : std::nullopt};
}

Lowering lower_frames(const Frames& frames) {
  return {.sources = {row_source(frame_source(frames), [axis = framing_of(frames).axis, emphasis = frames.pre_emphasis](
                                                           const Input& input, Int64 frame) {
            const auto& view = std::get<SignalView>(input);
            const bool is_batch = view.signals > 1;
            return FrameArgs{static_cast<const Byte*>(view.data),
                             view.first_sample,
                             view.length,
                             view.plane_stride,
                             (view.first_frame + (is_batch ? 0 : frame)) * axis.step + axis.origin,
                             view.signal_stride,
                             is_batch ? static_cast<int>(view.frames) : 0,
                             static_cast<int>(frame),
                             static_cast<float>(emphasis)};
          })}};
}

Int64 frames_of_signal(const Frames& frames, const Input& input) {
  const auto& view = std::get<SignalView>(input);
  const std::int64_t count = frame_count(frames, view.length);
  require(view.first_frame >= 0 && view.frames >= 0 && view.frames <= count - view.first_frame, "a signal of ",
          view.length, " samples has ", count, " frames, not ", view.frames, " from ", view.first_frame, " on");
  const SampleRange read = samples_read(frames, view.first_frame, view.frames, view.length);
  require(read.begin == read.end || view.first_sample <= read.begin, "the view starts at sample ", view.first_sample,
          ", but its frames read from ", read.begin, " on");
  require(read.begin == read.end || view.data != nullptr, "the view's data is null, but its frames read samples");
  require(view.signals >= 0 && view.signals <= (Int64{1} << 62) / std::max<Int64>(view.frames, 1), "the view has ",
          view.signals, " signals of ", view.frames, " frames, and one run takes 0 to 2^30 rows");
  return view.frames * view.signals;
}

}  // namespace

void select_channels(Frames& frames, const std::string& list) {
  frames.mix = list == "mix";
  frames.channels.clear();
  if (frames.mix || list == "all") return;
  for (const std::string& item : split_list(list)) {
    const auto [end, fault] = std::from_chars(item.data(), item.data() + item.size(), frames.channels.emplace_back());
    require(fault == std::errc{} && *end == '\0' && item[0] != '-', "channels=", list,
            " is not understood: use all, mix, or numbers from 0 such as 0,3");
  }
}

RowSource row_source(const FrameSource& source, decltype(RowSource::bind) bind) {
  const auto own = std::make_shared<const FrameSource>(source);
  return {.row_bytes = Int64{4} * source.shape.fft_size * source.shape.parts,
          .bind = std::move(bind),
          .make_loader = [own] { return cpu::make_loader(*own); },
          .code = [own] { return frame_load(*own); },
          .nonzero_samples = source.shape.offset + source.shape.size};
}

FrameSource frame_source(const Frames& frames) {
  const Framing framing = framing_of(frames);
  std::vector<int> channels = row_channels(frames);
  const FrameShape shape{.format = frames.signal.format,
                         .source_channels = frames.signal.channels,
                         .planar = frames.signal.planar,
                         .parts = frames.iq ? 2 : 1,
                         .channels = static_cast<int>(channels.size()),
                         .listed = !frames.channels.empty(),
                         .mixed = frames.mix ? available_channels(frames) : 1,
                         .size = framing.axis.size,
                         .hop = framing.axis.step,
                         .fft_size = framing.axis.fft_size,
                         .offset = framing.axis.offset,
                         .reflected = framing.reflected,
                         .remove_mean = frames.remove_mean,
                         .windowed = frames.window.kind != WindowKind::rectangular,
                         .emphasized = frames.pre_emphasis != 0};
  const double gain = 1 / (double{full_scale(shape.format)} * shape.mixed);
  return {shape, window_table(resolve(frames.window), shape.windowed ? shape.size : 1, gain), std::move(channels)};
}

FrameSource dense_frame_source(const Layout& layout) {
  const int parts = layout.iq ? 2 : 1;
  const int size = layout.x.fft_size;
  return {{.source_channels = parts, .parts = parts, .size = size, .hop = size, .fft_size = size}, {1.0F}, {0}};
}

std::int64_t frame_count(const Frames& frames, std::int64_t length, bool ended) {
  const auto [axis, span, extension, reflected] = framing_of(frames);
  const std::int64_t hop = axis.step;
  const auto starts_up_to = [hop](std::int64_t last) { return last < 0 ? 0 : 1 + last / hop; };
  if (length <= 0) return 0;
  const std::int64_t whole = frames.tail == Tail::pad ? divide_up(length + extension, hop)
                                                      : starts_up_to(length + std::int64_t{2} * extension - span);
  if (ended) return whole;
  if (reflected > 0 && -axis.origin >= length) return 0;
  return std::min(whole, starts_up_to(length - axis.origin - axis.size));
}

SampleRange samples_read(const Frames& frames, std::int64_t first, std::int64_t count, std::int64_t length) {
  if (count <= 0) return {};
  const Framing framing = framing_of(frames);
  const std::int64_t low = first * framing.axis.step + framing.axis.origin;
  const std::int64_t high = low + (count - 1) * framing.axis.step + framing.axis.size;
  SampleRange range{low, high};
  if (framing.reflected > 0) {
    range = {std::min(low, 2 * length - 1 - std::min(high, length + framing.reflected)), std::max(high, 1 - low)};
  }
  return {std::clamp<std::int64_t>(range.begin, 0, length), std::clamp<std::int64_t>(range.end, 0, length)};
}

template <>
const SourceDefinition<Frames>& source_definition() {
  static const auto& definition = *new SourceDefinition<Frames>{.description = describe_frames(),
                                                                .resolve = read_window,
                                                                .layout = frames_layout,
                                                                .lower = lower_frames,
                                                                .frames_in = frames_of_signal};
  return definition;
}

}  // namespace spectral
