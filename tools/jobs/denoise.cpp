#include <numbers>

#include "core/geometry.h"
#include "jobs/picture_filter.h"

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

// One Wiener filter, on tiles that the user has a say in.
void plan_for_tiles(Plan& plan, Output& output, Values filter) {
  const PicturesInfo& pictures = plan.input().pictures;
  filter["sigma"] = number_text(std::ldexp(kSigma, -pictures.unused_bits));
  plan.end_in_pictures(Chain{plan.source({{"components", colours_of(pictures)}}), plan.element("cudafft"),
                             plan.element("cudafftfilter", filter)} +
                           plan.elements({"cudaifft", "cudaoverlapadd"}),
                       output, false);
}

void plan_denoise(Plan& plan, Output& output) {
  const Arguments& arguments = plan.arguments();
  const std::string depth = arguments.value("depth");
  require_usage(depth.empty() || (depth.size() > 1) == plan.input().is_sound, "--depth ", depth,
                plan.input().is_sound ? " is for pictures: use 16, 24, 32 or float" : " is for sound: use 1, 3 or 5");
  if (plan.input().is_sound) return plan_for_sound(plan, output);
  Values values = depth.empty() ? Values{} : Values{{"depth", depth}};
  if (arguments.sets("cudatile2d") || arguments.setting("cudafftfilter", "mode"))
    return plan_for_tiles(plan, output, values);
  // The element takes the noise of red, green and blue for independent. Gray has the same in all three.
  if (const double sigma = g_ascii_strtod(arguments.setting("cudadenoise", "sigma").value_or("").c_str(), nullptr);
      sigma > 0 && plan.input().pictures.is_gray_as_rgb) {
    plan.withhold("cudadenoise", "sigma");
    values["sigma"] = number_text(std::numbers::sqrt3 * sigma);
  }
  plan.end_in_pictures({plan.first("cudadenoise", values)}, output, false);
}

Option depth_option() {
  Option depth{
      {.name = "depth",
       .help = "The samples to write, if not as the input has them; or the pictures that are filtered together",
       .choices = sample_depths()},
      G_TYPE_STRING};
  for (const char* pictures : {"1", "3", "5"}) depth.setting.choices.list.push_back({pictures, ""});
  return depth;
}

const JobRegistration kDenoise(
    {.name = "denoise",
     .summary = "Removes noise from a sound, a picture or a video",
     .details =
         "In a sound, the noise is whatever stays in a bin for some seconds, so held notes suffer too. The output's "
         "format says whether a video's sound or its pictures are meant. The noise of pictures is measured, unless "
         "--sigma gives its deviation, with white at 1. Alpha is left alone. With --mode or any setting of the tiles, "
         "they go through one plain filter instead, which is not as good.",
     .examples = {{"speech.mp3 -o clean.wav", "Speech without its hiss, rumble or hum"},
                  {"fabric.png -o clean.png", "A photograph"},
                  {"--sigma 0.02 --depth 3 film.mp4 -o clean.mp4",
                   "A video with noise of 5 levels in 255, which keeps its sound"},
                  {"frames/ -o clean/", "Each picture in a folder"}},
     .takes_sound = true,
     .takes_pictures = true,
     .restores_input = true,
     .formats = kStills + kVideos + kSounds,
     .elements = {{"cudadenoise"},
                  {"cudatile2d",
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
     .owners = {"cudadenoise", "cudafftfilter"},
     .options = {depth_option()},
     .plan = plan_denoise});

}  // namespace
}  // namespace spectral::tool
