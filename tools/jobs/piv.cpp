#include <algorithm>

#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_piv(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  if (plan.input().pictures.stills % 2 != 0 &&
      arguments.setting("cudacorrelate", "reference").value_or("pair") == "pair")
    plan.warn("the last picture has no partner: --reference previous compares each with the one before");
  const bool has_one_pass = std::ranges::any_of(Names{"cudatile2d", "cudafft", "cudacorrelate", "cudapeak"},
                                                [&](const std::string& element) { return arguments.sets(element); });
  plan.end_in_peaks(has_one_pass ? Chain{plan.source()} + plan.elements({"cudafft", "cudacorrelate", "cudapeak"})
                                 : Chain{plan.first("cudapiv")},
                    output);
}

const JobRegistration kPiv(
    {.name = "piv",
     .summary = "Particle image velocimetry: the flow within each pair of pictures",
     .details = "Pictures pair up as the first and second, the third and fourth, and so on. dx and dy are pixels to "
                "the right and down. A vector that is not valid comes from its neighbours. With --tile-width, or any "
                "other setting that cudapiv lacks, there is one plain pass and no validation.",
     .examples = {{"frames/1.png frames/2.png -o vectors.csv -o vectors.png", "One pair, as a table and as arrows"},
                  {"--reference previous --passes 64,32,32 frames/", "Each picture of a folder against the one before"},
                  {"--pixel-size 2e-5 --dt 1.5ms --mask-location wall.png frames/",
                   "In metres a second, around a body"}},
     .takes_pictures = true,
     .spans_pictures = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills + kVideos,
     .elements = {{"cudapiv"},
                  {"cudatile2d", {{"overlap", "0.5"}, {"remove-mean", "true"}}},
                  {"cudafft"},
                  {"cudacorrelate", {{"reference", "pair"}}},
                  {"cudapeak", {{"post-messages", "false"}}},
                  {"peakenc"},
                  {"peakoverlay", {{"scale", "0"}, {"color", "size"}, {"key", "true"}, {"spacing", "16"}}}},
     .plan = plan_piv});

}  // namespace
}  // namespace spectral::tool
