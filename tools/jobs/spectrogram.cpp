#include <algorithm>

#include "jobs/plan.h"

namespace spectral::tool {
namespace {

// A picture's frames last about 35 ms, and have a bin for each line of pixels. Those of a short sound
// lie closer, for a frame in each column.
Values framing_to_draw(const Plan& plan) {
  const Arguments& arguments = plan.arguments();
  if (!plan.input().is_sound || arguments.setting("cudaframer", "frame-size") ||
      arguments.setting("cudaframer", "fft-size"))
    return {};
  const InputInfo& input = plan.input();
  const auto power_of_two = [](double near) { return std::exp2(std::round(std::log2(near))); };
  const bool is_log = arguments.setting("cudaspectrogram", "frequency-scale") == "log";
  const double size = std::clamp(power_of_two(0.035 * input.sound.rate), 256.0, 2048.0) * (is_log ? 4 : 1);
  const double column =
      input.end > input.start ? power_of_two((input.end - input.start) * input.sound.rate / 1000) : size;
  return {{"frame-size", text(size)},
          {"hop-size", text(std::clamp(column, size / 32, size / 4))},
          {"fft-size", text(is_log ? 8192 : std::max(size, 1024.0))}};
}

// Many channels get more height, and a mosaic about the shape of its picture.
Element picture_size(const Plan& plan, bool is_whole) {
  const GstVideoInfo& video = plan.input().pictures.video;
  const int panels = plan.arguments().setting("cudaframer", "channels") ? 1 : plan.input().sound.channels;
  const double width = plan.arguments().number("width", is_whole ? 1200 : 960);
  const double height = plan.input().is_sound
                            ? std::clamp(100.0 * panels, is_whole ? 500.0 : 540.0, 4000.0)
                            : std::clamp(0.8 * width * video.height / video.width + 0.07 * width, width / 4, 2 * width);
  return caps_filter(
      text("video/x-raw,width=", width, ",height=", plan.arguments().number("height", 2 * std::ceil(height / 2))));
}

void plan_spectrogram(Plan& plan, Output& output) {
  const Target& target = output.target();
  const bool lists_carriers = plan.arguments().has("carriers");
  const Chain average = lists_carriers ? Chain{} : plan.optional("cudaaverage");
  if (target.is_array() || (target.is_table() && !(lists_carriers && target.name == "-")))
    return plan.end_in_bins(Chain{plan.source(), plan.element("cudafft")} + average, output);
  const Chain powers{plan.source(framing_to_draw(plan)), plan.element("cudafft", {{"output", "power"}})};
  if (target.is_table())
    return plan.end_in_peaks(
        powers + Chain{plan.element("cudaaverage", {{"interval", "1000000000"}}), plan.element("cudapeak")}, output);
  const bool is_whole = target.is_still() && !target.numbering;
  Values style =
      plan.input().is_sound ? Values{{"view", is_whole ? "whole" : "waterfall"}} : Values{{"keep-aspect", "true"}};
  // A short recording fills the waterfall by its end.
  if (const double seconds = plan.input().end - plan.input().start;
      plan.input().is_sound && !is_whole && seconds > 1e-3 && seconds < 10)
    style["history"] = text(to_clock_time(seconds));
  plan.end_in_pictures(powers + average + Chain{plan.element("cudaspectrogram", style), picture_size(plan, is_whole)},
                       output, true);
}

std::vector<Option> spectrogram_options() {
  std::vector<Option> options = size_options();
  options.push_back({{"carriers", "Also print the peaks of each second's average, or of each --interval's"}});
  return options;
}

const JobRegistration kSpectrogram(
    {.name = "spectrogram",
     .summary = "A sound's spectra over time, or a picture's tile by tile",
     .details =
         "A picture shows all of a sound, and a video is a waterfall. Both take their dB range from the data, and "
         "frames of about 35 ms unless a size is given. Arrays are in dB, as (frames, channels, bins).",
     .examples = {{"song.mp3 -o song.png", "All of a song"},
                  {"--max-frequency 4k --start 1 --duration 2 speech.mp3 -o detail.png", "A closer look"},
                  {"--rate 250k --center-frequency 433.92M --carriers capture.cu8 -o waterfall.mp4", "Radio"},
                  {"--output complex flute.wav -o stft.npz", "The STFT, with its times and frequencies"},
                  {"--tile-width 0 fabric.png -o spectrum.png", "The spectrum of a whole picture"}},
     .takes_sound = true,
     .takes_pictures = true,
     .formats = kStills + kVideos + kArrays + kTables,
     .elements = {{"cudaframer"},
                  {"cudatile2d", {{"window", "hann"}, {"remove-mean", "true"}}},
                  {"cudafft", {{"output", "db"}}},
                  {"cudaaverage"},
                  {"cudaspectrogram", {{"min-db", "-inf"}, {"max-db", "inf"}}},
                  {"cudapeak",
                   {{"max-peaks", "16"},
                    {"threshold", "-70"},
                    {"prominence", "20"},
                    {"min-distance", "16"},
                    {"post-messages", "false"}}},
                  {"peakenc"}},
     .owners = {"cudaspectrogram"},
     .options = spectrogram_options(),
     .plan = plan_spectrogram});

}  // namespace
}  // namespace spectral::tool
