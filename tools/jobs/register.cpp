#include "jobs/plan.h"

namespace spectral::tool {
namespace {

void plan_register(Plan& plan, Output& output) {
  require_usage(!plan.arguments().setting("cudaregister", "output"),
                "the format of -o says whether it gets shifts or pictures: leave --output out");
  if (output.target().is_table() || output.target().is_array())
    return plan.end_in_peaks({plan.first("cudaregister")}, output);
  plan.end_in_pictures({plan.first("cudaregister", {{"output", "picture"}})}, output, false);
}

const JobRegistration kRegister(
    {.name = "register",
     .summary = "How far each picture has moved against the first, or the pictures aligned with that",
     .details = "dx and dy are pixels to the right and down. The height is 1 for a perfect match, and near 0 for none. "
                "It finds shifts of up to half the picture, and no rotation or zoom.",
     .examples = {{"frames/", "The drift of a sequence"},
                  {"film.mp4 -o steady.mp4", "A video from a shaky tripod"},
                  {"--reference-file fabric.png frames/ -o shifts.csv -o aligned%04d.png",
                   "A stack, aligned with another picture"}},
     .takes_pictures = true,
     .spans_pictures = true,
     .prints_table = true,
     .formats = kTables + kArrays + kStills + kVideos,
     .elements = {{"cudaregister"}, {"peakenc"}},
     .options = {other_name("reference-file", "cudaregister",
                            {"reference-location", "The same as --reference-location"}, G_TYPE_STRING)},
     .adjust_reading = [](const Arguments&, Reading& reading) { reading.fills_range = false; },
     .plan = plan_register});

}  // namespace
}  // namespace spectral::tool
