#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_piv(Plan& plan, Output& output) {
  if (plan.input().pictures.stills % 2 != 0 &&
      plan.arguments().setting("cudacorrelate", "reference").value_or("pair") == "pair")
    plan.warn("the last picture has no partner: --reference previous compares each with the one before");
  plan.end_in_peaks(Chain{plan.source()} + plan.elements({"cudafft", "cudacorrelate", "cudapeak"}), output);
}

const JobRegistration kPiv(
    {.name = "piv",
     .summary = "Particle image velocimetry: how each tile moves within a pair of pictures",
     .details = "Pictures pair up as the first and second, the third and fourth, and so on. dx and dy are pixels to "
                "the right and down.",
     .examples = {{"frames/1.png frames/2.png -o vectors.csv -o vectors.png", "One pair, as a table and as arrows"},
                  {"--reference previous --tile-width 64 frames/", "Each picture of a folder against the one before"}},
     .takes_pictures = true,
     .spans_pictures = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills + kVideos,
     .elements = {{"cudatile2d", {{"overlap", "0.5"}, {"remove-mean", "true"}}},
                  {"cudafft"},
                  {"cudacorrelate", {{"reference", "pair"}}},
                  {"cudapeak", {{"post-messages", "false"}}},
                  {"peakenc"},
                  {"peakoverlay", {{"scale", "2.5"}}}},
     .plan = plan_piv});

}  // namespace
}  // namespace spectral::tool
