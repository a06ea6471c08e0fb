#include <bit>

#include "jobs/plan.h"

namespace spectral::tool {
namespace {

// A sound that is shorter than the usual frame gets a smaller one.
Values framing_to_fit(const Plan& plan) {
  const InputInfo& input = plan.input();
  const auto length =
      static_cast<std::uint64_t>(std::max<std::int64_t>(input.sound.samples_in(input.end - input.start), 0));
  return length >= 16 && length < 4096 ? Values{{"frame-size", text(std::bit_floor(length))}} : Values{};
}

void plan_spectrum(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  const Chain average = Chain{plan.source(framing_to_fit(plan))} + plan.elements({"cudafft", "cudaaverage"});
  const bool has_periods = arguments.setting("cudaaverage", "interval").value_or("0") != "0" ||
                           arguments.setting("cudaaverage", "frames").value_or("0") != "0";
  if (!output.target().is_still()) return plan.end_in_bins(average, output, has_periods);
  require_usage(!has_periods, "a plot shows one average: the job spectrogram draws many");
  const PlotStyle style{static_cast<int>(arguments.number("width", 1200)),
                        static_cast<int>(arguments.number("height", 500)), arguments.value("frequency-scale") == "log"};
  const std::shared_ptr<Writer> plot = plot_writer(picture_writer(output, plan.encoding(output, true)), style);
  plan.end_in_writer(average, output, plot, "then plots that array, and marks those peaks");
  plan.end_in_writer(average + plan.elements({"cudapeak"}), output, plot, "");
}

std::vector<Option> spectrum_options() {
  std::vector<Option> options = size_options();
  options.push_back({{.name = "frequency-scale",
                      .help = "The spacing of a plot's frequencies",
                      .choices = {nullptr, {{"linear", ""}, {"log", ""}}}},
                     G_TYPE_STRING,
                     "",
                     "linear"});
  return options;
}

const JobRegistration kSpectrum(
    {.name = "spectrum",
     .summary = "The average spectrum of a sound",
     .details = "A full-scale sine reads 0 dB. A picture is a line plot with the peaks marked.",
     .examples = {{"flute.wav -o flute.png", "A plot"},
                  {"--frame-size 256 --remove-mean --scaling density --output power flute.wav -o welch.npy",
                   "As scipy.signal.welch"},
                  {"--mode max --rate 250k --center-frequency 433.92M capture.cu8", "The highest level of each bin"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills,
     .elements = {{"cudaframer", {{"frame-size", "4096"}, {"overlap", "0.5"}, {"center", "false"}}},
                  {"cudafft", {{"output", "db"}, {"scaling", "amplitude"}}},
                  {"cudaaverage"},
                  {"cudapeak",
                   {{"max-peaks", "8"}, {"prominence", "10"}, {"threshold", "-200"}, {"post-messages", "false"}}}},
     .options = spectrum_options(),
     .plan = plan_spectrum});

}  // namespace
}  // namespace spectral::tool
