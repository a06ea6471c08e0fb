#include <bit>

#include "jobs/plan.h"

namespace spectral::tool {
namespace {

// As a sound level meter's. Frames of over half a second resolve the lowest third, and the gain turns a sum of
// densities into the power of a sine.
Chain band_levels(const Plan& plan) {
  const Arguments& arguments = plan.arguments();
  const int rate = plan.input().sound.rate;
  Values framing = plan.frames_to_fit(std::bit_ceil(static_cast<unsigned>(std::min(rate / 2, 1 << 24))));
  framing["overlap"] = "0.75";
  const int size = std::stoi(arguments.setting("cudaframer", "frame-size").value_or(framing["frame-size"]));
  const int padded = std::stoi(arguments.setting("cudaframer", "fft-size").value_or("0"));
  const double points = padded > 0 ? padded : padded == 0 ? size : std::bit_ceil(static_cast<unsigned>(size));
  require_usage(!arguments.setting("cudaframer", "window-location") || arguments.setting("cudaframer", "frame-size"),
                "bands need the window's length: give --frame-size too");
  const bool is_dbfs = !arguments.setting("cudafft", "scaling");
  return {plan.source(framing), plan.element("cudafft", {{"output", "power"}, {"scaling", "density"}}),
          plan.element("cudabands", is_dbfs ? Values{{"gain", number_text(2.0 * rate / points)}} : Values{}),
          plan.element("cudaaverage")};
}

void plan_spectrum(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  const std::string weighting = arguments.setting("cudabands", "frequency-weighting").value_or("");
  const bool has_bands = arguments.setting("cudabands", "bank") || !weighting.empty();
  const Chain average = has_bands
                            ? band_levels(plan)
                            : Chain{plan.source(plan.frames_to_fit(4096))} + plan.elements({"cudafft", "cudaaverage"});
  if (!output.target().is_still()) return plan.end_in_bins(average, output, plan.has_periods());
  require_usage(!plan.has_periods(), "a plot shows one average: the job spectrogram draws many");
  PlotStyle style = plot_style(arguments, 500, "linear");
  style.unit = text(arguments.setting("cudafft", "scaling") || arguments.setting("cudabands", "gain") ? "dB" : "dBFS",
                    weighting == "a"   ? ", A-weighted"
                    : weighting == "c" ? ", C-weighted"
                                       : "");
  const std::shared_ptr<Writer> plot = plot_writer(picture_writer(output, plan.encoding(output, true)), style);
  plan.end_in_writer(average, output, plot,
                     has_bands ? "then plots that array" : "then plots that array, and marks those peaks");
  if (!has_bands) plan.end_in_writer(average + plan.elements({"cudapeak"}), output, plot, "");
}

const JobRegistration kSpectrum(
    {.name = "spectrum",
     .summary = "The average spectrum of a sound",
     .details = "A full-scale sine reads 0 dB. A picture is a line plot with the peaks marked. --bank or "
                "--frequency-weighting gives the levels of bands, from frames of over half a second.",
     .examples = {{"flute.wav -o flute.png", "A plot"},
                  {"--frame-size 256 --remove-mean --scaling density --output power flute.wav -o welch.npy",
                   "As scipy.signal.welch"},
                  {"--bank third-octave --frequency-weighting a flute.wav", "The bands of a sound level meter"},
                  {"--mode max --rate 250k --center-frequency 433.92M capture.cu8", "The highest level of each bin"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills,
     .elements = {{"cudaframer", {{"frame-size", "4096"}, {"overlap", "0.5"}, {"center", "false"}}},
                  {"cudafft", {{"output", "db"}, {"scaling", "amplitude"}}},
                  {"cudabands", {{"output", "db"}, {"floor", "1e-20"}}},
                  {"cudaaverage"},
                  {"cudapeak",
                   {{"max-peaks", "8"}, {"prominence", "10"}, {"threshold", "-200"}, {"post-messages", "false"}}}},
     .owners = {"cudabands"},
     .options = plot_options("linear"),
     .plan = plan_spectrum});

}  // namespace
}  // namespace spectral::tool
