#include "jobs/picture_filter.h"

namespace spectral::tool {
namespace {

void read_for_convolve(const Arguments& arguments, Reading& reading) {
  reading.as_rgb = true;
  require_usage(arguments.setting("cudaconvolve", "location") || arguments.setting("cudaconvolve", "taps"),
                "name the impulse response or the kernel with --taps-location");
}

// A file can wait for long blocks, which cost less.
void plan_convolve(Plan& plan, Output& output) {
  if (!plan.input().is_sound) {
    const std::optional<std::string> kernel = plan.withhold("cudaconvolve", "location");
    return plan_picture_filter(plan, output, kernel ? Values{{"taps-location", *kernel}} : Values{});
  }
  plan.end_in_sound({plan.first("cudaconvolve", plan.input().is_live ? Values{} : Values{{"block-size", "4096"}})},
                    output);
}

const JobRegistration kConvolve(
    {.name = "convolve",
     .summary = "Convolves a sound with an impulse response, or a picture with a kernel",
     .details =
         "The response may have any rate. It has one channel, one for each of the sound's, or one from each "
         "input to each output. A file is taken in blocks of 4096. A kernel is a .npy file, or a picture whose levels "
         "are made to add up to 1. Around the picture lie zeros, or with --edges reflect its mirror image.",
     .examples = {{"--taps-location hall.wav --depth float flute.wav -o wet.wav",
                   "A reverb, which rings out and cannot clip"},
                  {"--taps-location hall.wav --wet 0.1 --dry 0.8 flute.wav -o room.wav",
                   "A little of it, under the sound itself"},
                  {"--taps 0.25,0.5,0.25 --tail drop flute.wav -o smooth.wav", "A short filter, at the input's length"},
                  {"--taps-location lens.png --edges reflect fabric.png -o blurred.png", "A lens's blur"},
                  {"--taps-location lens.png --mode deconvolve fabric.png -o sharp.png", "That blur undone"}},
     .takes_sound = true,
     .takes_pictures = true,
     .restores_input = true,
     .formats = kSounds + kStills + kVideos,
     .elements = {{"cudaconvolve", {{"tail", "keep"}}},
                  {"cudatile2d"},
                  {"cudafft"},
                  {"cudafftfilter", {{"mode", "fir"}}},
                  {"cudaifft"},
                  {"cudaoverlapadd"}},
     .owners = {"cudaconvolve", "cudafftfilter"},
     .options = {other_name("taps-location", "cudaconvolve", {"location", "The same as --location"}, G_TYPE_STRING),
                 other_name("frame-size", "cudaconvolve", {"block-size", "The same as --block-size", "samples", {1}},
                            G_TYPE_INT)},
     .adjust_reading = read_for_convolve,
     .plan = plan_convolve});

}  // namespace
}  // namespace spectral::tool
