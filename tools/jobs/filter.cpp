#include "jobs/picture_filter.h"

namespace spectral::tool {
namespace {

void plan_filter(Plan& plan, Output& output) {
  require_usage(plan.arguments().sets("cudafftfilter"), "give a band to keep, such as --max-frequency 3k");
  Values filter;
  if (plan.arguments().setting("cudafftfilter", "mask-location")) filter["mode"] = "mask";
  if (!plan.input().is_sound) return plan_picture_filter(plan, output, filter);
  plan.end_in_sound(Chain{plan.source(), plan.element("cudafft"), plan.element("cudafftfilter", filter)} +
                        plan.elements({"cudaifft", "cudaoverlapadd"}),
                    output);
}

const JobRegistration kFilter(
    {.name = "filter",
     .summary = "Keeps or removes a band of a sound or a picture, or applies a mask",
     .details = "Channels that --channels leaves out stay as they are, bit for bit. A picture is transformed whole, so "
                "its edges wrap around. A band keeps its mean. A mask for it has zero frequency in the middle, and is "
                "black where it removes.",
     .examples = {{"--max-frequency 3k song.mp3 -o dull.wav", "A low-pass filter"},
                  {"--min-frequency 45 --max-frequency 55 --invert --frame-size 16384 flute.wav -o clean.wav",
                   "Without mains hum"},
                  {"--max-frequency 0.1 fabric.png -o soft.png", "Only what is coarser than 10 pixels"},
                  {"--mask-location notches.png fabric.png -o plain.png", "Without a halftone or a sensor's pattern"}},
     .takes_sound = true,
     .takes_pictures = true,
     .restores_input = true,
     .formats = kSounds + kStills + kVideos,
     .elements = {{"cudaframer", {{"tail", "pad"}}},
                  {"cudatile2d"},
                  {"cudafft"},
                  {"cudafftfilter"},
                  {"cudaifft"},
                  {"cudaoverlapadd"}},
     .owners = {"cudafftfilter"},
     .adjust_reading = [](const Arguments&, Reading& reading) { reading.as_rgb = true; },
     .plan = plan_filter});

}  // namespace
}  // namespace spectral::tool
