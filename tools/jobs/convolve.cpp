#include <algorithm>
#include <bit>

#include "core/steps.h"
#include "files/table.h"
#include "jobs/plan.h"

namespace spectral::tool {
namespace {

// As the element will read them.
std::int64_t count_taps(const Plan& plan) {
  const std::optional<std::string> file = plan.arguments().setting("cudafftfilter", "taps-location");
  if (!file) return std::ranges::count(*plan.arguments().setting("cudafftfilter", "taps"), ',') + 1;
  const SoundInfo& sound = plan.input().sound;
  const Frames frames{.signal = {.channels = sound.channels, .rate = sound.rate}, .iq = sound.iq};
  TableFile table;
  const Step step =
      resolved(Filter{.mode = FilterMode::fir, .taps_location = *file}, layout_of({frames, {Fft{}}}), table);
  return std::ssize(std::get<Filter>(step).taps.at(0));
}

void read_for_convolve(const Arguments& arguments, Reading& /*reading*/) {
  require_usage(arguments.setting("cudafftfilter", "taps-location") || arguments.setting("cudafftfilter", "taps"),
                "name the impulse response with --taps-location");
}

// A file takes the frames that cost least, and live sound short ones.
void plan_convolve(Plan& plan, Output& output) {
  const std::int64_t taps = count_taps(plan);
  const std::optional<std::string> given = plan.arguments().setting("cudaframer", "frame-size");
  const std::int64_t least = given                  ? std::stoll(*given)
                             : plan.input().is_live ? 8192
                                                    : std::clamp<std::int64_t>(taps, 2048, 1 << 20);
  const std::optional<std::string> given_fft = plan.arguments().setting("cudaframer", "fft-size");
  const auto fft_size =
      given_fft ? std::stoll(*given_fft) : static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(least + taps - 1));
  const std::int64_t frame_size = plan.input().is_live ? least : std::max<std::int64_t>(fft_size - taps + 1, 1);
  plan.end_in_sound(Chain{plan.source({{"frame-size", text(frame_size)}, {"fft-size", text(fft_size)}})} +
                        plan.elements({"cudafft", "cudafftfilter", "cudaifft", "cudaoverlapadd"}),
                    output);
}

const JobRegistration kConvolve({.name = "convolve",
                                 .summary = "Convolves a sound with an impulse response",
                                 .details = "The response has the sound's rate, and one channel or as many as the "
                                            "sound. The sizes follow from its length.",
                                 .examples = {{"--taps-location hall.wav --depth float flute.wav -o wet.wav",
                                               "A reverb, which rings out and cannot clip"},
                                              {"--taps 0.25,0.5,0.25 --tail drop flute.wav -o smooth.wav",
                                               "A short filter, at the input's length"}},
                                 .takes_sound = true,
                                 .restores_input = true,
                                 .formats = kSounds,
                                 .elements = {{"cudaframer",
                                               {{"window", "rectangular"}, {"overlap", "0"}, {"tail", "pad"}}},
                                              {"cudafft"},
                                              {"cudafftfilter", {{"mode", "fir"}}},
                                              {"cudaifft"},
                                              {"cudaoverlapadd", {{"tail", "keep"}}}},
                                 .owners = {"cudafftfilter", "cudaoverlapadd"},
                                 .adjust_reading = read_for_convolve,
                                 .plan = plan_convolve});

}  // namespace
}  // namespace spectral::tool
