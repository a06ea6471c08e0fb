#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_bursts(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  require_usage(output.target().is_table() || !arguments.has("resample"),
                "SigMF counts the input's own samples: leave out --resample");
  require_usage(arguments.setting("cudapeak", "snr") != "-inf", "a burst lies over the floor: give --snr a number");
  const BurstRules rules{arguments.number("max-gap", -1), arguments.number("max-spacing", -1),
                         arguments.number("min-duration", -1)};
  plan.end_in_writer(Chain{plan.source(plan.frames_to_fit(512, 4)), plan.element("cudafft")} +
                         plan.optional("cudaaverage") + plan.elements({"cudapeak"}),
                     output, burst_writer(output, plan.input(), rules),
                     "then joins peaks that are near in time and frequency");
}

const JobRegistration kBursts(
    {.name = "bursts",
     .summary = "The signals that stand out of the noise, each with its start, end, centre, bandwidth and SNR",
     .details =
         "Times are good to half a frame. The bandwidth holds 99% of the power of a burst's peaks, and its SNR is "
         "the highest of theirs. A burst must fill less than half of the band.",
     .examples = {{"--rate 250k --center-frequency 433.92M capture.cu8", "Each transmission"},
                  {"--rate 250k --max-gap 20ms capture.cu8 -o capture.sigmf-meta",
                   "As SigMF's annotations, with pulses joined to packets"},
                  {"--frames 8 --snr 8 call.wav", "Fainter signals, in averaged spectra"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + Names{"sigmf-meta"},
     .elements = {{"cudaframer", {{"frame-size", "512"}, {"overlap", "0.5"}, {"center", "false"}}},
                  {"cudafft"},
                  {"cudaaverage"},
                  {"cudapeak",
                   {{"snr", "15"}, {"floor-bins", "256"}, {"max-peaks", "128"}, {"post-messages", "false"}}}},
     .owners = {"cudaaverage", "cudapeak"},
     .options =
         {{{"max-gap", "The longest pause within a burst, if not three spectra", "s", {0, 1e9}}, G_TYPE_DOUBLE},
          {{"max-spacing", "The furthest that a peak of a burst lies from its others, if not 8 bins", "Hz", {0, 1e12}},
           G_TYPE_DOUBLE},
          {{"min-duration", "The shortest burst, if not two frames' hops", "s", {0, 1e9}}, G_TYPE_DOUBLE}},
     .plan = plan_bursts});

}  // namespace
}  // namespace spectral::tool
