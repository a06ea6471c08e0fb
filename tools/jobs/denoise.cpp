#include "jobs/plan.h"

namespace spectral::tool {
namespace {

constexpr double kSigma = 0.04;

void plan_denoise(Plan& plan, Output& output) {
  const PicturesInfo& pictures = plan.input().pictures;
  Values colours;
  if (GST_VIDEO_INFO_HAS_ALPHA(&pictures.video))
    colours["components"] = GST_VIDEO_INFO_IS_RGB(&pictures.video) ? "r,g,b" : "y,u,v";
  const Element filter =
      plan.element("cudafftfilter", {{"sigma", number_text(std::ldexp(kSigma, -pictures.unused_bits))}});
  plan.end_in_pictures(
      Chain{plan.source(colours), plan.element("cudafft"), filter} + plan.elements({"cudaifft", "cudaoverlapadd"}),
      output, false);
}

const JobRegistration kDenoise(
    {.name = "denoise",
     .summary = "Removes noise from a picture or a video",
     .details =
         "--sigma is the noise's deviation, with white at 1. For 12-bit data in a 16-bit picture, its default shrinks "
         "to match. Alpha is left alone.",
     .examples = {{"--sigma 0.02 fabric.png -o clean.png", "Noise of 5 levels in 255"},
                  {"film.mp4 -o clean.mp4", "A video, which keeps its sound"},
                  {"frames/ -o clean/", "Each picture in a folder"}},
     .takes_pictures = true,
     .restores_input = true,
     .formats = kStills + kVideos,
     .elements = {{"cudatile2d",
                   {{"overlap", "0.5"},
                    {"window", "sine"},
                    {"edges", "reflect"},
                    {"components", "all"},
                    {"remove-mean", "true"}}},
                  {"cudafft"},
                  {"cudafftfilter", {{"mode", "wiener"}, {"sigma", number_text(kSigma)}}},
                  {"cudaifft"},
                  {"cudaoverlapadd"}},
     .owners = {"cudafftfilter"},
     .plan = plan_denoise});

}  // namespace
}  // namespace spectral::tool
