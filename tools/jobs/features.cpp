#include "files/npy_header.h"
#include "jobs/plan.h"
#include "output/array.h"
#include "steps/mel/dct.h"

namespace spectral::tool {
namespace {

// An array as a model takes it, with no axis for a lone channel.
class ModelWriter : public ArrayWriter {
 public:
  using ArrayWriter::ArrayWriter;

  void finish() override { complete(model_type(), frames(), false); }

 protected:
  ArrayType model_type() const {
    ArrayType type = frame_type(layout());
    if (type.axes[0].size == 1) type.axes.erase(type.axes.begin());
    return type;
  }

  // Goes over the first `count` frames twice, as it needs their maximum. `change` takes a row of bands, clamped to
  // `range` under that, and fills a row of `width` values, which is no longer.
  template <class Change>
  void rewrite(std::int64_t count, float range, std::size_t width, const Change& change) {
    const std::size_t bands = layout().bins;
    float most = -HUGE_VALF;
    each_piece(count, [&](std::span<float> piece) {
      for (const float level : piece) most = std::max(most, level);
    });
    std::int64_t offset = NpyHeader::kBytes;
    std::vector<float> changed;
    each_piece(count, [&](std::span<float> piece) {
      for (float& level : piece) level = std::max(level, most - range);
      changed.assign(piece.size() / bands * width, 0);
      for (std::size_t row = 0; row < piece.size() / bands; ++row)
        change(piece.subspan(row * bands, bands), std::span(changed).subspan(row * width, width));
      values().write_at(std::exchange(offset, offset + std::ssize(changed) * 4), as_text(std::span(changed)));
    });
  }

 private:
  template <class Visit>
  void each_piece(std::int64_t count, const Visit& visit) {
    const std::int64_t end = NpyHeader::kBytes + count * layout().frame_bytes();
    const std::int64_t most = divide_up(kPieceBytes, layout().row_bytes()) * layout().row_bytes();
    std::vector<float> piece;
    for (std::int64_t offset = NpyHeader::kBytes; offset < end; offset += most) {
      piece.resize(std::min(most, end - offset) / sizeof(float));
      values().read_at(offset, std::as_writable_bytes(std::span(piece)));
      visit(piece);
    }
  }
};

// Whisper drops the last frame.
class WhisperWriter final : public ModelWriter {
 public:
  using ModelWriter::ModelWriter;

  void finish() override {
    require_stream(frames() > 1, "it is too short for a frame of 10 ms");
    rewrite(frames() - 1, 8, layout().bins, [](std::span<const float> levels, std::span<float> scaled) {
      std::ranges::transform(levels, scaled.begin(), [](float level) { return (level + 4) / 4; });
    });
    complete(model_type(), frames() - 1, true);
  }
};

class MfccWriter final : public ModelWriter {
 public:
  MfccWriter(Output& output, int count) : ModelWriter(output), count_(count) {}

  void finish() override {
    std::vector<float> cosines;
    for (int band = 0; band < layout().bins; ++band) {
      for (int order = 0; order < count_; ++order) cosines.push_back(dct_weight(order, band, layout().bins));
    }
    rewrite(frames(), 80, count_, [&](std::span<const float> levels, std::span<float> coefficients) {
      for (const float* cosine = cosines.data(); const float level : levels) {
        for (float& coefficient : coefficients) coefficient += level * *cosine++;
      }
    });
    ArrayType type = model_type();
    type.axes.back() = {"coefficient", count_};
    complete(type, frames(), true);
  }

 private:
  int count_;
};

void read_for_features(const Arguments& arguments, Reading& reading) {
  reading.length = arguments.number("pad", 0);
  reading.as_speech = arguments.value("preset").starts_with("whisper");
  if (reading.as_speech && reading.new_rate == 0) reading.new_rate = 16000;
}

void plan_whisper(Plan& plan, Output& output, const char* bands) {
  const Chain chain{
      plan.source({{"frame-size", "400"}, {"hop-size", "160"}, {"pad-mode", "reflect"}, {"channels", "mix"}}),
      plan.element("cudafft"), plan.element("cudamel", {{"bands", bands}, {"output", "log10"}})};
  plan.end_in_writer(chain, output, std::make_shared<WhisperWriter>(output),
                     "then drops the last frame, takes (maximum(x, x.max() - 8) + 4) / 4, and puts the bands first");
}

// Kaldi cuts its sizes down to whole samples, and takes the first channel at the scale of 16-bit integers.
void plan_kaldi(Plan& plan, Output& output) {
  const auto samples_in = [&](double ms) { return text(static_cast<int>(plan.input().sound.rate * 0.001 * ms)); };
  const Chain chain{plan.source({{"frame-size", samples_in(25)},
                                 {"hop-size", samples_in(10)},
                                 {"fft-size", "-1"},
                                 {"window", "povey"},
                                 {"center", "false"},
                                 {"remove-mean", "true"},
                                 {"pre-emphasis", "0.97"},
                                 {"channels", "0"}}),
                    plan.element("cudafft"),
                    plan.element("cudamel", {{"mel-scale", "kaldi"},
                                             {"norm", "none"},
                                             {"min-frequency", "20"},
                                             {"output", "ln"},
                                             {"floor", number_text(0x1p-23)},
                                             {"gain", text(1 << 30)}})};
  plan.end_in_writer(chain, output, std::make_shared<ModelWriter>(output), "then drops the axis of channels");
}

void plan_mfcc(Plan& plan, Output& output) {
  const int count = std::stoi(plan.withhold("cudamel", "cepstrum").value_or("20"));
  const int bands = std::stoi(plan.arguments().setting("cudamel", "bands").value_or("128"));
  require_usage(count >= 1 && count <= bands, "--cepstrum ", count, " does not suit ", bands,
                " bands: use 1 to that many");
  const Chain chain{plan.source({{"hop-size", "512"}, {"channels", "mix"}}), plan.element("cudafft"),
                    plan.element("cudamel", {{"bands", text(bands)}})};
  plan.end_in_writer(chain, output, std::make_shared<MfccWriter>(output, count),
                     "then takes maximum(x, x.max() - 80) and its DCT, and puts the coefficients first");
}

void plan_features(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  const std::string preset = arguments.value("preset");
  if (preset.empty())
    return plan.end_in_bins(
        Chain{plan.source()} + plan.elements({"cudafft", arguments.sets("cudabands") ? "cudabands" : "cudamel"}),
        output);
  require_usage(output.target().is_array(), "a preset gives an array: name a .npy or a .npz with -o");
  if (preset == "kaldi") return plan_kaldi(plan, output);
  if (preset == "mfcc") return plan_mfcc(plan, output);
  plan_whisper(plan, output, preset == "whisper" ? "80" : "128");
}

const JobRegistration kFeatures(
    {.name = "features",
     .summary = "Log-mel or other bands of a sound, for a model",
     .details = "The shape is (frames, channels, bands), with Kaldi's preset (frames, bands), and with the others "
                "(bands, frames). --bank takes the place of "
                "the mel bands.",
     .examples = {{"--preset whisper --pad 30 speech.mp3 -o speech.npy", "What Whisper takes"},
                  {"--preset kaldi speech.mp3 -o fbank.npy", "Kaldi's 80 filter banks, without dither"},
                  {"--preset mfcc --cepstrum 13 speech.mp3 -o mfcc.npy", "librosa's MFCCs"},
                  {"--bands 128 --resample 22050 clips/ -o features/", "A .npy for each sound in a folder"},
                  {"--bank chroma song.mp3 -o chroma.npz", "Pitch classes, with their times"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kArrays + kTables,
     .elements = {{"cudaframer"}, {"cudafft"}, {"cudamel", {{"output", "db"}}}, {"cudabands", {{"output", "db"}}}},
     .owners = {"cudamel", "cudabands"},
     .options = {{{.name = "preset",
                   .help = "The features of a model or a library. Whisper's resample as its loader does, and the "
                           "others keep the rate",
                   .choices = {nullptr, {{"whisper", ""}, {"whisper-v3", ""}, {"kaldi", ""}, {"mfcc", ""}}}},
                  G_TYPE_STRING},
                 {{"pad", "Fill the sound up with silence, or cut it, to this length", "s", {0, 1e6, true}},
                  G_TYPE_DOUBLE}},
     .adjust_reading = read_for_features,
     .plan = plan_features});

}  // namespace
}  // namespace spectral::tool
