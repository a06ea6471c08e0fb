#include "jobs/picture_filter.h"

#include <algorithm>

#include "core/geometry.h"
#include "core/steps.h"

namespace spectral::tool {
namespace {

// Its width and height.
std::pair<int, int> kernel_size(const Values& filter) {
  if (!filter.contains("taps-location"))
    return {filter.contains("taps") ? static_cast<int>(std::ranges::count(filter.at("taps"), ',')) + 1 : 1, 1};
  TableFile file;
  const auto read =
      std::get<Filter>(resolved(Filter{.taps_location = filter.at("taps-location")}, {.dimensions = 2}, file));
  return {static_cast<int>(std::ssize(read.taps.at(0))), static_cast<int>(std::ssize(read.taps))};
}

// Tiles that overlap by `overlap` pixels along an axis of `length`. Small ones stay in the cache, and large ones waste
// less.
void set_axis(Values& tiles, const char* size_name, const char* step_name, int overlap, int length) {
  const int wanted = quick_fft_size(round_up(3 * overlap + 1, 128));
  const int size = std::min({wanted, quick_fft_size(length + 2 * overlap), kMaxTileSide});
  require(overlap < size, "the kernel is too large for tiles of ", kMaxTileSide, " pixels");
  tiles[size_name] = text(size);
  tiles[step_name] = text(size - overlap);
}

}  // namespace

std::string colours_of(const PicturesInfo& pictures) {
  return !GST_VIDEO_INFO_HAS_ALPHA(&pictures.video) ? "all"
         : GST_VIDEO_INFO_IS_RGB(&pictures.video)   ? "r,g,b"
                                                    : "y,u,v";
}

void plan_picture_filter(Plan& plan, Output& output, const Values& values) {
  const Element filter = plan.element("cudafftfilter", values);
  Values chosen = filter.properties;
  for (const char* name : {"mode", "taps", "taps-location"}) {
    if (const auto given = plan.arguments().setting("cudafftfilter", name)) chosen[name] = *given;
  }
  const std::string mode = chosen["mode"];
  const GstVideoInfo& video = plan.input().pictures.video;
  Values tiles{{"components", colours_of(plan.input().pictures)}, {"tile-width", "0"}};
  if (mode == "fir" || mode == "deconvolve") {
    // The inverse of a kernel is several times as long.
    const auto overlap = [&](int taps) {
      return mode == "fir" || taps == 1 ? taps - 1 : std::clamp(12 * taps, 64, 4096);
    };
    const auto [width, height] = kernel_size(chosen);
    set_axis(tiles, "tile-width", "step-x", overlap(width), video.width);
    set_axis(tiles, "tile-height", "step-y", overlap(height), video.height);
    tiles["edges"] = mode == "fir" ? "zero" : "reflect";
  } else if (mode != "mask") {
    // Without its mean, half of a picture would be under black.
    tiles["remove-mean"] = "true";
  }
  plan.end_in_pictures(
      Chain{plan.source(tiles), plan.element("cudafft"), filter} + plan.elements({"cudaifft", "cudaoverlapadd"}),
      output, false);
}

}  // namespace spectral::tool
