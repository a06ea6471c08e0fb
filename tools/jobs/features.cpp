#include "files/npy_header.h"
#include "jobs/plan.h"
#include "output/array.h"

namespace spectral::tool {
namespace {

// Whisper's last steps need the maximum of the whole file, so they go over the array once it is written.
class WhisperWriter final : public ArrayWriter {
 public:
  using ArrayWriter::ArrayWriter;

  void finish() override {
    require_stream(frames() > 1, "it is too short for a frame of 10 ms");
    float most = -HUGE_VALF;
    each_piece([&](std::span<float> piece, std::int64_t) {
      for (const float level : piece) most = std::max(most, level);
    });
    each_piece([&](std::span<float> piece, std::int64_t offset) {
      for (float& level : piece) level = (std::max(level, most - 8) + 4) / 4;
      values().write_at(offset, as_text(piece));
    });
    ArrayType type = frame_type(layout());
    if (type.axes[0].size == 1) type.axes.erase(type.axes.begin());
    complete(type, frames() - 1, true);
  }

 private:
  // Whisper drops the last frame.
  template <class Visit>
  void each_piece(const Visit& visit) {
    const std::int64_t end = NpyHeader::kBytes + (frames() - 1) * layout().frame_bytes();
    std::vector<float> piece;
    for (std::int64_t offset = NpyHeader::kBytes; offset < end; offset += kPieceBytes) {
      piece.resize(std::min(kPieceBytes, end - offset) / sizeof(float));
      values().read_at(offset, std::as_writable_bytes(std::span(piece)));
      visit(piece, offset);
    }
  }
};

void read_for_features(const Arguments& arguments, Reading& reading) {
  reading.length = arguments.number("pad", 0);
  reading.as_speech = arguments.has("preset");
  if (reading.as_speech && reading.new_rate == 0) reading.new_rate = 16000;
}

void plan_features(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  if (!arguments.has("preset"))
    return plan.end_in_bins(
        Chain{plan.source()} + plan.elements({"cudafft", arguments.sets("cudabands") ? "cudabands" : "cudamel"}),
        output);
  require_usage(output.target().is_array(), "a preset gives an array: name a .npy or a .npz with -o");
  const Chain chain{
      plan.source({{"frame-size", "400"}, {"hop-size", "160"}, {"pad-mode", "reflect"}, {"channels", "mix"}}),
      plan.element("cudafft"),
      plan.element("cudamel", {{"bands", arguments.value("preset") == "whisper" ? "80" : "128"}, {"output", "log10"}})};
  plan.end_in_writer(chain, output, std::make_shared<WhisperWriter>(output),
                     "then drops the last frame, takes (maximum(x, x.max() - 8) + 4) / 4, and puts the bands first");
}

const JobRegistration kFeatures(
    {.name = "features",
     .summary = "Log-mel or other bands of a sound, for a model",
     .details = "The shape is (frames, channels, bands), and with a preset (bands, frames). --bank takes the place of "
                "the mel bands.",
     .examples = {{"--preset whisper --pad 30 speech.mp3 -o speech.npy", "What Whisper takes"},
                  {"--bands 128 --resample 22050 clips/ -o features/", "A .npy for each sound in a folder"},
                  {"--bank chroma song.mp3 -o chroma.npz", "Pitch classes, with their times"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kArrays + kTables,
     .elements = {{"cudaframer"}, {"cudafft"}, {"cudamel", {{"output", "db"}}}, {"cudabands", {{"output", "db"}}}},
     .owners = {"cudamel", "cudabands"},
     .options = {{{.name = "preset",
                   .help = "The features of a model, from sound that is mixed and resampled as its own loader does",
                   .choices = {nullptr, {{"whisper", ""}, {"whisper-v3", ""}}}},
                  G_TYPE_STRING},
                 {{"pad", "Fill the sound up with silence, or cut it, to this length", "s", {0, 1e6, true}},
                  G_TYPE_DOUBLE}},
     .adjust_reading = read_for_features,
     .plan = plan_features});

}  // namespace
}  // namespace spectral::tool
