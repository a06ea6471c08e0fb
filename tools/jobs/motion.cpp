#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_motion(Plan& plan, Output& output) {
  plan.end_in_peaks(Chain{plan.source()} + plan.elements({"cudafft", "cudacorrelate", "cudapeak"}), output);
}

const JobRegistration kMotion(
    {.name = "motion",
     .summary = "How each tile of a video has moved since the picture before",
     .details = "dx and dy are pixels to the right and down. A tile without a clear match has no line and no arrow.",
     .examples = {{"film.mp4 -o arrows.mp4", "Arrows on the video"},
                  {"--tile-width 0 film.mp4", "The camera's own motion"}},
     .takes_pictures = true,
     .spans_pictures = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills + kVideos,
     .elements = {{"cudatile2d", {{"window", "hann"}, {"remove-mean", "true"}}},
                  {"cudafft"},
                  {"cudacorrelate", {{"weighting", "phase"}}},
                  {"cudapeak", {{"threshold", "0.2"}, {"post-messages", "false"}}},
                  {"peakenc"},
                  {"peakoverlay", {{"scale", "3"}, {"color", "size"}, {"key", "true"}}}},
     .plan = plan_motion});

}  // namespace
}  // namespace spectral::tool
