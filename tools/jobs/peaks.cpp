#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_peaks(Plan& plan, Output& output) {
  plan.end_in_peaks(
      Chain{plan.source(), plan.element("cudafft")} + plan.optional("cudaaverage") + plan.elements({"cudapeak"}),
      output);
}

const JobRegistration kPeaks(
    {.name = "peaks",
     .summary = "The strongest frequencies of each frame of a sound, or of each tile of a picture",
     .details = "With --interval or --frames, they are those of averaged spectra. A picture shows each tile's stripes.",
     .examples = {{"flute.wav", "The strongest frequency of each frame"},
                  {"--frame-size 400 --max-peaks 3 speech.mp3 -o peaks.jsonl", "Three peaks of short frames"},
                  {"--rate 250k --center-frequency 433.92M --interval 1s capture.cu8",
                   "Each second's strongest carrier"},
                  {"--tile-width 64 fabric.png -o stripes.png", "The direction of a texture"}},
     .takes_sound = true,
     .takes_pictures = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills + kVideos,
     .elements = {{"cudaframer"},
                  {"cudatile2d", {{"window", "hann"}, {"remove-mean", "true"}}},
                  {"cudafft"},
                  {"cudaaverage"},
                  {"cudapeak", {{"post-messages", "false"}}},
                  {"peakenc"},
                  {"peakoverlay", {{"heat-map", "level"}, {"key", "true"}}}},
     .owners = {"cudaaverage", "cudapeak"},
     .plan = plan_peaks});

}  // namespace
}  // namespace spectral::tool
