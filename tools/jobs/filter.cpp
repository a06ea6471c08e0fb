#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_filter(Plan& plan, Output& output) {
  require_usage(plan.arguments().sets("cudafftfilter"), "give a band to keep, such as --max-frequency 3k");
  plan.end_in_sound(Chain{plan.source()} + plan.elements({"cudafft", "cudafftfilter", "cudaifft", "cudaoverlapadd"}),
                    output);
}

const JobRegistration kFilter(
    {.name = "filter",
     .summary = "Keeps or removes a band of a sound",
     .details = "Channels that --channels leaves out stay as they are, bit for bit.",
     .examples = {{"--max-frequency 3k song.mp3 -o dull.wav", "A low-pass filter"},
                  {"--min-frequency 45 --max-frequency 55 --invert --frame-size 16384 flute.wav -o clean.wav",
                   "Without mains hum"}},
     .takes_sound = true,
     .restores_input = true,
     .formats = kSounds,
     .elements = {{"cudaframer", {{"tail", "pad"}}}, {"cudafft"}, {"cudafftfilter"}, {"cudaifft"}, {"cudaoverlapadd"}},
     .owners = {"cudafftfilter"},
     .plan = plan_filter});

}  // namespace
}  // namespace spectral::tool
