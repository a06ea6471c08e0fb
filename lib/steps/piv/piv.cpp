#include <algorithm>
#include <charconv>

#include "steps/correlate/correlate.h"
#include "steps/piv/velocimeter.h"
#include "steps/rasters/rasters.h"

namespace spectral {
namespace {

constexpr int kLeastPivSide = 8;
constexpr int kMostPivSide = 1024;
constexpr std::size_t kMostPivPasses = 16;

std::string passes_text(const Piv& piv) {
  std::string list;
  for (const int side : piv.passes) list += text(list.empty() ? "" : ",", side);
  return list;
}

void check_passes(const Piv& piv, const std::string& list) {
  const auto is_side = [](int side) { return side >= kLeastPivSide && side <= kMostPivSide; };
  require(!piv.passes.empty() && piv.passes.size() <= kMostPivPasses && std::ranges::all_of(piv.passes, is_side),
          "passes=", list, " cannot be used: list 1 to ", kMostPivPasses, " sides of ", kLeastPivSide, " to ",
          kMostPivSide, " pixels, such as 64,32,16,16");
}

void set_passes(void* step, const SettingValue& value) {
  Piv read{.passes = {}};
  for (const std::string& item : split_list(std::get<std::string>(value))) {
    int& side = read.passes.emplace_back();
    if (std::from_chars(item.data(), item.data() + item.size(), side).ptr != item.data() + item.size()) side = 0;
  }
  check_passes(read, std::get<std::string>(value));
  static_cast<Piv*>(step)->passes = read.passes;
}

Description describe_piv() {
  constexpr Range kUnit{1e-15, 1e15};
  const auto choice = [](const char* name, const char* help, Reference value) {
    return Choice{name, help, static_cast<int>(value)};
  };
  return {"velocimeter",
          "Particle image velocimetry, in passes that deform the pictures",
          {{.name = "passes",
            .help = "The side of the tiles in each pass; the last gives the grid",
            .unit = "pixels",
            .get = [](const void* step) { return passes_text(*static_cast<const Piv*>(step)); },
            .set = set_passes},
           bound(&Piv::overlap, {.name = "overlap",
                                 .help = "The share of a tile that the next one repeats",
                                 .range = {0, 1, false, true}}),
           bound(&Piv::reference, {.name = "reference",
                                   .help = "What each picture is compared with",
                                   .choices = {"PictureReference",
                                               {choice("pair", "Picture 2k, for picture 2k + 1", Reference::pair),
                                                choice("previous", "The picture before", Reference::previous),
                                                choice("first", "The first picture", Reference::first)}}}),
           bound(&Piv::median_threshold,
                 {.name = "median-threshold",
                  .help = "A vector whose normalised residual is higher is invalid, and is replaced",
                  .range = {0}}),
           bound(&Piv::mask_location, {.name = "mask-location",
                                       .help = "A picture or a .npy file that is white or true where the flow is not"}),
           bound(&Piv::pixel_size,
                 {.name = "pixel-size", .help = "The factor on x, y, dx and dy", .unit = "m", .range = kUnit}),
           bound(&Piv::dt, {.name = "dt",
                            .help = "The time between the two pictures, which divides dx and dy",
                            .unit = "s",
                            .range = kUnit})},
          {table_setting<&Piv::mask>("mask", "True where the flow is not")}};
}

Tiles last_tiles(const Piv& piv, const Picture& picture) {
  check_passes(piv, passes_text(piv));
  const Component& size = picture.components[0];
  require(piv.passes.back() <= std::min(size.width, size.height), "passes=", passes_text(piv),
          " ends in tiles that do not fit in a picture of ", size.width, " x ", size.height);
  return piv_tiles(piv, picture, piv.passes.back());
}

Layout vectors_layout(const Piv& piv, const Layout& input) {
  Layout layout = input;
  layout.content = Content::peaks;
  layout.domain = Domain::correlation;
  layout.output = Output::magnitude;
  layout.bins = input.x.fft_size;
  layout.max_peaks = 1;
  layout.peak_extras = {PeakExtra::ratio, PeakExtra::valid};
  layout.pixel_size = piv.pixel_size;
  layout.dt = piv.dt;
  return layout;
}

Layout streamed_vectors_layout(const Piv& piv, const Source& source, const Layout& input) {
  const Component& size = std::get<Tiles>(source).picture.components[0];
  if (piv.mask) require_size(*piv.mask, "the mask", size.width, size.height);
  return vectors_layout(piv, input);
}

}  // namespace

template <>
const StepDefinition<Piv>& step_definition() {
  static const auto& definition = *new StepDefinition<Piv>{
      .description = describe_piv(),
      .resolve = [](Piv& piv, const Layout&,
                    TableFile& file) { resolve_picture(piv.mask, piv.mask_location, file, "mask-location"); },
      .layout = vectors_layout,
      .neighbours = [](const Piv& piv) { return neighbours_for(piv.reference); },
      .streamed_layout = streamed_vectors_layout,
      .tiling = last_tiles,
      .routine = make_velocimeter};
  return definition;
}

}  // namespace spectral
