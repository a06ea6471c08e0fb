#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_delay(Plan& plan, Output& output) {
  require_stream(plan.input().sound.channels > 1 || plan.arguments().setting("cudacorrelate", "reference"),
                 "it has one channel, and a delay lies between two");
  plan.end_in_peaks(Chain{plan.source()} + plan.elements({"cudafft", "cudacorrelate", "cudaaverage", "cudapeak"}),
                    output);
}

const JobRegistration kDelay({.name = "delay",
                              .summary = "How much later than the first channel the others hear a sound",
                              .details = "Delays are in seconds, once a second, and must lie well within half a frame.",
                              .examples = {{"array.wav", "Each second's delays"},
                                           {"--interval 0 --max-lag 2ms array.wav",
                                            "One for the whole file, of microphones under 70 cm apart"}},
                              .takes_sound = true,
                              .prints_table = true,
                              .formats = kTables + kArrays,
                              .elements = {{"cudaframer", {{"frame-size", "4096"}, {"center", "false"}}},
                                           {"cudafft"},
                                           {"cudacorrelate", {{"reference", "channel"}, {"weighting", "phase"}}},
                                           {"cudaaverage", {{"interval", "1000000000"}}},
                                           {"cudapeak", {{"post-messages", "false"}}},
                                           {"peakenc"}},
                              .plan = plan_delay});

}  // namespace
}  // namespace spectral::tool
