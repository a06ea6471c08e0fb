#include <algorithm>
#include <cmath>

#include "audio/audio_format.h"
#include "audio/signal_material.h"
#include "audio/spectrum_means.h"
#include "common/computing.h"
#include "common/executor.h"
#include "common/message_budget.h"
#include "common/registration.h"
#include "common/segments.h"
#include "elements.h"

namespace spectral::gst {
namespace {

struct SpectrumSettings : Wish {
  bool post_messages = true;
  bool magnitude = true;
  bool phase = false;
  GstClockTime interval = 100 * GST_MSECOND;
  guint bands = 128;
  int threshold = -60;
  bool multi_channel = false;
};

// Each interval has one FFT for every n samples from its start, or if it is shorter one of the last n samples.
class Spectrum final : public Computing<SpectrumSettings> {
 public:
  static Description description() {
    return {"cudaspectrum",
            "Spectrum analyzer",
            "Filter/Analyzer/Audio",
            "Passes audio on, and posts the messages of the spectrum element",
            audio_caps(),
            audio_caps()};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("post-messages", "Post a spectrum message for each interval", &Settings::post_messages);
    properties.add("message-magnitude", "Put the field magnitude in it", &Settings::magnitude);
    properties.add("message-phase", "Put the field phase in it", &Settings::phase);
    properties.add("interval", "Nanoseconds between messages", &Settings::interval);
    properties.add("bands", "The number of frequency bands", &Settings::bands);
    properties.add("threshold", "The floor of the magnitudes, in dB", &Settings::threshold);
    properties.add("multi-channel", "Give each channel's spectrum, and not that of their mean",
                   &Settings::multi_channel);
  }

 private:
  struct Field {
    const char* name;
    Fft fft;
    double offset;
    SpectrumMeans means;
    std::shared_ptr<Executor> executor;
    std::shared_ptr<const Run> run;
  };
  struct State {
    AudioFormat format;
    std::shared_ptr<const Frames> frames;
    GstClockTime interval;
    std::vector<Field> fields;
    ByteHistory history;      // It starts with a frame of silence.
    std::int64_t start = 0;   // The interval's first sample,
    std::int64_t length = 0;  // its length,
    std::int64_t done = 0;    // and how far it is transformed.
    GstClockTime time = 0;
    guint64 lag = 0;  // What rounding the lengths down has added up to, in billionths of a sample.
  };

  std::int64_t received() const { return state_->history.size() / state_->format.stride(); }
  std::int64_t usual_length() const {
    return static_cast<std::int64_t>(std::clamp<guint64>(
        gst_util_uint64_scale(state_->interval, state_->format.signal().rate, GST_SECOND), 1, G_MAXINT64 / 2));
  }

  Frames frames_of(const AudioFormat& format) const {
    return {.signal = format.signal(),
            .frame_size = 2 * static_cast<int>(settings().bands) - 2,
            .overlap = 0,
            .window = {WindowKind::optimal_hamming},
            .center = false,
            .mix = !settings().multi_channel};
  }

  Fft magnitude_fft(int size) const {
    return {.output = Output::db, .min_db = settings().threshold + 20 * std::log10(size)};
  }

  std::optional<Format> check(const Format& input) override {
    check_wish();
    require(settings().bands >= 2 && settings().bands <= (1 << 23) + 1, "bands=", settings().bands,
            " is out of range: use 2 to ", (1 << 23) + 1);
    require(settings().interval > 0, "interval=0 is too short: use 1 or more");
    const Frames frames = frames_of(AudioFormat(input.caps.get()));
    layout_of({frames, {magnitude_fft(frames.frame_size)}});
    return input;
  }

  void configure(const GstCaps* input) override {
    const AudioFormat format(input);
    const Frames frames = frames_of(format);
    const int size = frames.frame_size;
    const auto channels = static_cast<int>(layout_of({frames, {}}).rows_per_frame());
    State state{format, std::make_shared<const Frames>(frames), settings().interval};
    if (settings().magnitude)
      state.fields.push_back({"magnitude", magnitude_fft(size), -20 * std::log10(size), {channels, size / 2 + 1}});
    if (settings().phase) state.fields.push_back({"phase", {.output = Output::phase}, 0, {channels, size / 2 + 1}});
    std::ranges::fill(state.history.grow(size * format.stride()), format.silence());
    state_.emplace(std::move(state));
    reset();
    resolve_wish();
    set_output_caps(Caps(gst_caps_copy(input)));
  }

  void forget_runs() override {
    for (Field& field : state_->fields) field.run.reset();
  }

  void process(Buffer buffer) override {
    State& state = *state_;
    if (state.start == received()) state.time = GST_BUFFER_PTS(buffer.get());
    const std::int64_t size = state.format.size_of(buffer.get());
    std::shared_ptr<const std::byte> data = share_bytes(buffer.get());
    const std::int64_t slice = std::max<std::int64_t>(1, (1 << 20) / state.format.stride()) * state.format.stride();
    for (std::int64_t done = 0; done < size; done += slice) {
      const std::span<std::byte> to = state.history.grow(std::min(slice, size - done));
      state.format.convert(buffer.get(), data.get(), done, to);
      analyse();
    }
    // So that the buffer is writable downstream.
    data.reset();
    push_as_is(std::move(buffer));
  }

  void analyse() {
    State& state = *state_;
    const int size = state.frames->frame_size;
    for (;;) {
      const std::int64_t have = std::min(received() - state.start, state.length);
      const std::int64_t frames = (have - state.done) / size;
      transform(state.start + std::exchange(state.done, state.done + frames * size), frames);
      if (have < state.length) break;
      if (state.done == 0) transform(state.start + state.length - size, 1);
      finish_interval();
    }
    state.history.trim((state.start + state.done - size) * state.format.stride());
  }

  void transform(std::int64_t first, std::int64_t frames) {
    State& state = *state_;
    if (frames == 0 || !settings().post_messages) return;
    const std::int64_t stride = state.format.stride();
    const std::int64_t length = frames * state.frames->frame_size;
    std::vector<Chunk> chunks = state.history.share(first * stride, (first + length) * stride);
    for (Chunk& chunk : chunks) chunk.begin -= first * stride, chunk.end -= first * stride;
    const auto material = std::make_shared<SignalMaterial>(state.frames, std::move(chunks), stride, length);
    for (Field& field : state.fields) {
      if (!field.run) field.run = make_run({*state.frames, {field.fft}}, nullptr, field.executor);
      const Work work{field.run, material, 0, frames};
      field.means.add(reinterpret_cast<const float*>(download(field.executor->execute(work), work.bytes()).data.get()),
                      frames);
    }
  }

  void finish_interval() {
    State& state = *state_;
    if (settings().post_messages) post();
    const int rate = state.format.signal().rate;
    if (GST_CLOCK_TIME_IS_VALID(state.time)) state.time += gst_util_uint64_scale(state.length, GST_SECOND, rate);
    state.start += state.length;
    state.done = 0;
    state.length = usual_length() + static_cast<std::int64_t>(state.lag / GST_SECOND);
    state.lag = state.lag % GST_SECOND + state.interval % GST_SECOND * rate % GST_SECOND;
  }

  void post() {
    const std::size_t channels = settings().multi_channel ? state_->format.signal().channels : 1;
    const std::size_t bytes = MessageBudget::bytes_for(state_->fields.size() * channels, settings().bands);
    if (!budget_.admits(element(), bytes)) {
      for (Field& field : state_->fields) field.means.clear();
      return;
    }
    const GstClockTime time = state_->time;
    const GstClockTime in_stream = stream_time(segment(), time);
    GstStructure* message =
        gst_structure_new("spectrum", "endtime", GST_TYPE_CLOCK_TIME, in_stream + state_->interval, "timestamp",
                          G_TYPE_UINT64, time, "stream-time", G_TYPE_UINT64, in_stream, "running-time", G_TYPE_UINT64,
                          running_time(segment(), time), "duration", G_TYPE_UINT64, state_->interval, nullptr);
    for (Field& field : state_->fields)
      field.means.move_to(message, field.name, field.offset, settings().multi_channel);
    budget_.post(element(), message, bytes);
  }

  void reset() override {
    if (!state_) return;
    state_->start = received();
    state_->length = usual_length();
    state_->done = 0;
    state_->lag = 0;
    for (Field& field : state_->fields) field.means.clear();
  }

  void stop() override { state_.reset(); }
  Caps allowed_input() override { return Caps(gst_pad_peer_query_caps(source_pad(), nullptr)); }

  MessageBudget budget_;
  std::optional<State> state_;
};

}  // namespace

bool register_spectrum(GstPlugin* plugin) { return register_element<Spectrum>(plugin); }

}  // namespace spectral::gst
