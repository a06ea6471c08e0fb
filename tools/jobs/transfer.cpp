#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_transfer(Plan& plan, Output& output) {
  const SoundInfo& sound = plan.input().sound;
  require_stream(sound.channels > (sound.iq ? 2 : 1), "it has one channel, and a transfer function lies between two");
  const Arguments& arguments = plan.arguments();
  const bool is_plot = output.target().is_still();
  require_usage(!is_plot || !plan.has_periods(), "a plot shows one average: leave out --interval and --frames");
  require_usage(arguments.setting("cudacorrelate", "reference").value_or("channel") == "channel" &&
                    arguments.setting("cudacorrelate", "weighting").value_or("none") == "none" &&
                    arguments.setting("cudacorrelate", "output") != "correlation",
                "a transfer function is of plain cross spectra with the first channel: --channels changes their order");
  const std::shared_ptr<Writer> writer = is_plot ? bode_writer(picture_writer(output, plan.encoding(output, true)),
                                                               plot_style(arguments, 800, sound.iq ? "linear" : "log"))
                                                 : transfer_table_writer(output, plan.has_periods());
  // A coherence of few frames is near 1 whatever the signals are.
  const Chain spectra{plan.source(plan.frames_to_fit(4096, 8)), plan.element("cudafft")};
  plan.end_in_writer(spectra + plan.elements({"cudaaverage"}), output, writer, "");
  plan.end_in_writer(spectra + plan.elements({"cudacorrelate", "cudaaverage"}), output, writer,
                     "then divides the cross spectra by the powers", "cross");
}

const JobRegistration kTransfer(
    {.name = "transfer",
     .summary = "The gain, phase and coherence of each channel against the first",
     .details = "The gain is in dB and the phase in radians, of the cross spectrum over the first channel's power. A "
                "picture is a Bode plot, in degrees. A delay between the channels must be far shorter than a frame.",
     .examples = {{"array.wav -o bode.png", "A Bode plot"},
                  {"--channels 1,0 --frame-size 1024 array.wav -o transfer.csv",
                   "A table, with the second channel as the input"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + kStills,
     .elements = {{"cudaframer",
                   {{"frame-size", "4096"}, {"overlap", "0.5"}, {"center", "false"}, {"remove-mean", "true"}}},
                  {"cudafft", {{"scaling", "density"}}},
                  {"cudacorrelate", {{"reference", "channel"}, {"output", "cross-spectrum"}}},
                  {"cudaaverage"}},
     .options = plot_options("log"),
     .plan = plan_transfer});

}  // namespace
}  // namespace spectral::tool
