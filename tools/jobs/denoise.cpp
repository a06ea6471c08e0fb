#include "core/geometry.h"
#include "jobs/plan.h"

namespace spectral::tool {
namespace {

constexpr double kSigma = 0.04;

// Frames of 40 ms follow speech, and still keep its harmonics apart from those of the mains.
void plan_for_sound(Plan& plan, Output& output) {
  const int size = quick_fft_size(std::clamp(plan.input().sound.rate / 25, 64, 1 << 16));
  plan.end_in_sound(Chain{plan.source({{"frame-size", text(size)}}), plan.element("cudafft"),
                          plan.element("cudafftfilter", {{"sigma", "-1"}})} +
                        plan.elements({"cudaifft", "cudaoverlapadd"}),
                    output);
}

void plan_denoise(Plan& plan, Output& output) {
  if (plan.input().is_sound) return plan_for_sound(plan, output);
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
     .summary = "Removes noise from a sound, a picture or a video",
     .details =
         "In a sound, the noise is whatever stays in a bin for some seconds, so held notes suffer too. The output's "
         "format says whether a video's sound or its pictures are meant. For pictures, --sigma is the noise's "
         "deviation, with white at 1. For 12-bit data in a 16-bit picture, its default shrinks "
         "to match. Alpha is left alone.",
     .examples = {{"speech.mp3 -o clean.wav", "Speech without its hiss, rumble or hum"},
                  {"--sigma 0.02 fabric.png -o clean.png", "Noise of 5 levels in 255"},
                  {"film.mp4 -o clean.mp4", "A video, which keeps its sound"},
                  {"frames/ -o clean/", "Each picture in a folder"}},
     .takes_sound = true,
     .takes_pictures = true,
     .restores_input = true,
     .formats = kStills + kVideos + kSounds,
     .elements = {{"cudatile2d",
                   {{"overlap", "0.5"},
                    {"window", "sine"},
                    {"edges", "reflect"},
                    {"components", "all"},
                    {"remove-mean", "true"}}},
                  {"cudaframer", {{"tail", "pad"}}},
                  {"cudafft"},
                  {"cudafftfilter", {{"mode", "wiener"}, {"sigma", number_text(kSigma)}}},
                  {"cudaifft"},
                  {"cudaoverlapadd"}},
     .owners = {"cudafftfilter"},
     .plan = plan_denoise});

}  // namespace
}  // namespace spectral::tool
