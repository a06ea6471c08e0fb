#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void read_for_convolve(const Arguments& arguments, Reading& /*reading*/) {
  require_usage(arguments.setting("cudaconvolve", "location") || arguments.setting("cudaconvolve", "taps"),
                "name the impulse response with --taps-location");
}

// A file can wait for long blocks, which cost less.
void plan_convolve(Plan& plan, Output& output) {
  plan.end_in_sound({plan.first("cudaconvolve", plan.input().is_live ? Values{} : Values{{"block-size", "4096"}})},
                    output);
}

Option other_name(const char* name, Setting setting, GType type) {
  return {.setting = std::move(setting), .type = type, .spellings = {name}, .elements = {"cudaconvolve"}};
}

const JobRegistration kConvolve(
    {.name = "convolve",
     .summary = "Convolves a sound with an impulse response",
     .details = "The response may have any rate. It has one channel, one for each of the sound's, or one from each "
                "input to each output. A file is taken in blocks of 4096.",
     .examples = {{"--taps-location hall.wav --depth float flute.wav -o wet.wav",
                   "A reverb, which rings out and cannot clip"},
                  {"--taps-location hall.wav --wet 0.1 --dry 0.8 flute.wav -o room.wav",
                   "A little of it, under the sound itself"},
                  {"--taps 0.25,0.5,0.25 --tail drop flute.wav -o smooth.wav",
                   "A short filter, at the input's length"}},
     .takes_sound = true,
     .restores_input = true,
     .formats = kSounds,
     .elements = {{"cudaconvolve", {{"tail", "keep"}}}},
     .options = {other_name("taps-location", {"location", "The same as --location"}, G_TYPE_STRING),
                 other_name("frame-size", {"block-size", "The same as --block-size", "samples", {1}}, G_TYPE_INT)},
     .adjust_reading = read_for_convolve,
     .plan = plan_convolve});

}  // namespace
}  // namespace spectral::tool
