#include <algorithm>
#include <cmath>

#include "audio/audio_format.h"
#include "audio/spectrum_means.h"
#include "common/message_budget.h"
#include "element/registration.h"
#include "negotiation/queries.h"
#include "timing/segments.h"

namespace spectral::gst {
namespace {

struct SpectrumSettings {
  bool post_messages = true;
  bool magnitude = true;
  bool phase = false;
  GstClockTime interval = 100 * GST_MSECOND;
  guint bands = 128;
  int threshold = -60;
  bool multi_channel = false;
};

// Each interval has one FFT for every n samples from its start, or if it is shorter one of the last n samples.
class Spectrum final : public Element {
  struct Field {
    const char* name;
    Stream stream;
    double offset;
    SpectrumMeans means;
  };
  struct State {
    AudioFormat format;
    int frame_size;
    GstClockTime interval;
    std::vector<Field> fields;
    std::vector<std::byte> history;  // The signal starts with a frame of silence.
    std::int64_t first = 0;          // The sample that the history starts with.
    std::int64_t start = 0;          // The interval's first sample,
    std::int64_t length = 0;         // its length,
    std::int64_t done = 0;           // and how far it is transformed.
    GstClockTime time = 0;
    guint64 lag = 0;  // What rounding the lengths down has added up to, in billionths of a sample.
  };

  const SpectrumSettings& options() const { return own<SpectrumSettings>(); }
  std::int64_t received() const { return state_->first + std::ssize(state_->history) / state_->format.stride(); }
  std::int64_t usual_length() const {
    return static_cast<std::int64_t>(std::clamp<guint64>(
        gst_util_uint64_scale(state_->interval, state_->format.signal().rate, GST_SECOND), 1, G_MAXINT64 / 2));
  }

  Frames frames_of(const AudioFormat& format) const {
    return {.signal = format.signal(),
            .frame_size = 2 * static_cast<int>(options().bands) - 2,
            .overlap = 0,
            .window = {WindowKind::optimal_hamming},
            .center = false,
            .mix = !options().multi_channel};
  }

  Fft magnitude_fft(int size) const {
    return {.output = Output::db, .min_db = options().threshold + 20 * std::log10(size)};
  }

  std::optional<Format> check(const Format& input) override {
    const Frames frames = frames_of(AudioFormat(input.caps.get()));
    layout_of({frames, {magnitude_fft(frames.frame_size)}});
    return input;
  }

  void configure(const GstCaps* input) override {
    const AudioFormat format(input);
    const Frames frames = frames_of(format);
    const int size = frames.frame_size;
    const auto channels = static_cast<int>(layout_of({frames, {}}).rows_per_frame());
    State state{format, size, options().interval};
    if (options().magnitude)
      state.fields.push_back(
          {"magnitude", Stream({frames, {magnitude_fft(size)}}), -20 * std::log10(size), {channels, size / 2 + 1}});
    if (options().phase)
      state.fields.push_back({"phase", Stream({frames, {Fft{.output = Output::phase}}}), 0, {channels, size / 2 + 1}});
    state.history.assign(size * format.stride(), format.silence());
    state_.emplace(std::move(state));
    reset(Reset::gap);
    resolve_placement();
    embed_streams();
    set_output_caps(Caps(gst_caps_copy(input)));
  }

  void negotiate() override {
    Element::negotiate();
    embed_streams();
  }

  void embed_streams() {
    for (Field& field : state_->fields) StreamAccess::embed(field.stream, embedding());
  }

  void process(Buffer buffer) override {
    State& state = *state_;
    if (state.start == received()) state.time = GST_BUFFER_PTS(buffer.get());
    const std::int64_t size = state.format.size_of(buffer.get());
    std::shared_ptr<const std::byte> data = share_bytes(buffer.get());
    const std::int64_t slice = std::max<std::int64_t>(1, (1 << 20) / state.format.stride()) * state.format.stride();
    for (std::int64_t done = 0; done < size; done += slice) {
      const std::size_t before = state.history.size();
      state.history.resize(before + std::min(slice, size - done));
      state.format.convert(buffer.get(), data.get(), done, std::span(state.history).subspan(before));
      analyse();
    }
    // So that the buffer is writable downstream.
    data.reset();
    push_as_is(std::move(buffer));
  }

  void analyse() {
    State& state = *state_;
    const int size = state.frame_size;
    for (;;) {
      const std::int64_t have = std::min(received() - state.start, state.length);
      const std::int64_t frames = (have - state.done) / size;
      transform(state.start + std::exchange(state.done, state.done + frames * size), frames);
      if (have < state.length) break;
      if (state.done == 0) transform(state.start + state.length - size, 1);
      finish_interval();
    }
    const std::int64_t spent = std::max<std::int64_t>(state.start + state.done - size - state.first, 0);
    state.history.erase(state.history.begin(), state.history.begin() + spent * state.format.stride());
    state.first += spent;
  }

  void transform(std::int64_t first, std::int64_t frames) {
    State& state = *state_;
    if (frames == 0 || !options().post_messages) return;
    const std::int64_t stride = state.format.stride();
    for (Field& field : state.fields) {
      field.stream.push(
          std::span(state.history).subspan((first - state.first) * stride, frames * state.frame_size * stride));
      while (const std::optional<Batch> spectra = field.stream.take())
        field.means.add(reinterpret_cast<const float*>(spectra->on_host().data.get()), spectra->frames);
    }
  }

  void finish_interval() {
    State& state = *state_;
    if (options().post_messages) post();
    const int rate = state.format.signal().rate;
    if (GST_CLOCK_TIME_IS_VALID(state.time)) state.time += gst_util_uint64_scale(state.length, GST_SECOND, rate);
    state.start += state.length;
    state.done = 0;
    state.length = usual_length() + static_cast<std::int64_t>(state.lag / GST_SECOND);
    state.lag = state.lag % GST_SECOND + state.interval % GST_SECOND * rate % GST_SECOND;
  }

  void post() {
    const std::size_t channels = options().multi_channel ? state_->format.signal().channels : 1;
    const std::size_t bytes = MessageBudget::bytes_for(state_->fields.size() * channels, options().bands);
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
    for (Field& field : state_->fields) field.means.move_to(message, field.name, field.offset, options().multi_channel);
    budget_.post(element(), message, bytes);
  }

  void reset(Reset reason) override {
    if (reason == Reset::stop) state_.reset();
    if (!state_) return;
    state_->start = received();
    state_->length = usual_length();
    state_->done = 0;
    state_->lag = 0;
    for (Field& field : state_->fields) field.means.clear();
  }

  bool query(GstPad* pad, GstQuery* query) override {
    if (!Element::query(pad, query)) return false;
    if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
      restrict_caps(query, Caps(gst_pad_peer_query_caps(source_pad(), nullptr)));
    return true;
  }

  MessageBudget budget_;
  std::optional<State> state_;
};

OwnSettings spectrum_settings() {
  using Own = SpectrumSettings;
  return own_settings<Own>(
      {bound(&Own::post_messages, {"post-messages", "Post a spectrum message for each interval"}),
       bound(&Own::magnitude, {"message-magnitude", "Put the field magnitude in it"}),
       bound(&Own::phase, {"message-phase", "Put the field phase in it"}),
       bound(&Own::interval, {"interval", "The time between messages", "ns", {1}}),
       bound(&Own::bands, {"bands", "The number of frequency bands", "", {2, (1 << 23) + 1}}),
       bound(&Own::threshold, {"threshold", "The floor of the magnitudes", "dB"}),
       bound(&Own::multi_channel, {"multi-channel", "Give each channel's spectrum, and not that of their mean"})});
}

const Registration kSpectrum([] {
  return ElementClass{"cudaspectrum",
                      "Spectrum analyzer",
                      "Filter/Analyzer/Audio",
                      audio_caps(),
                      audio_caps(),
                      create<Spectrum>,
                      {},
                      {},
                      spectrum_settings(),
                      "Passes audio on, and posts the messages of the spectrum element"};
});

}  // namespace
}  // namespace spectral::gst
