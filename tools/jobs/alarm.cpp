#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_alarm(Plan& plan, Output& output) {
  plan.end_in_peaks(Chain{plan.source()} + plan.elements({"cudafft", "cudaaverage", "cudapeak"}), output);
}

const JobRegistration kAlarm(
    {.name = "alarm",
     .summary = "Each second in which a channel has a tone over a level",
     .details = "The level is --threshold. A tone counts even if it lasts for one frame.",
     .examples = {{"--threshold -30 array.wav", "Tones over -30 dBFS"},
                  {"--min-frequency 2k --max-frequency 4k --interval 250ms array.wav",
                   "In one band, four times a second"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + kArrays,
     .elements = {{"cudaframer", {{"frame-size", "4096"}, {"center", "false"}}},
                  {"cudafft"},
                  {"cudaaverage", {{"mode", "max"}, {"interval", "1000000000"}}},
                  {"cudapeak", {{"threshold", "-20"}, {"min-frequency", "10"}, {"post-messages", "false"}}},
                  {"peakenc"}},
     .owners = {"cudaaverage", "cudapeak"},
     .plan = plan_alarm});

}  // namespace
}  // namespace spectral::tool
