// Reads the luma of a picture file.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_NO_FAILURE_STRINGS
#define STBI_MAX_DIMENSIONS 16384
#include <stb_image.h>

#include <algorithm>
#include <memory>

#include "files/table.h"
#include "spectral/require.h"
#include "steps/tiles/pixels.h"

namespace spectral {

Table picture_table(std::string_view bytes) {
  // stb fills a BMP that is cut short with zeros, but it does ask for what is missing.
  struct Reader {
    std::string_view rest;
    bool is_cut_short = false;
  } reader{bytes};
  const stbi_io_callbacks access{
      .read =
          [](void* own, char* to, int count) {
            Reader& in = *static_cast<Reader*>(own);
            const std::size_t got = in.rest.copy(to, count);
            in.rest.remove_prefix(got);
            in.is_cut_short |= got == 0 && count > 0;
            return static_cast<int>(got);
          },
      .skip =
          [](void* own, int count) {
            std::string_view& rest = static_cast<Reader*>(own)->rest;
            rest.remove_prefix(std::min<std::size_t>(count, rest.size()));
          },
      .eof = [](void* own) { return static_cast<int>(static_cast<Reader*>(own)->rest.empty()); }};
  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<stbi_us[], void (*)(void*)> pixels(
      stbi_load_16_from_callbacks(&access, &reader, &width, &height, &channels, 3), stbi_image_free);
  require(pixels != nullptr && !reader.is_cut_short, "it is neither a .npy file nor a whole PNG, JPEG or BMP of up to ",
          STBI_MAX_DIMENSIONS, " pixels a side");
  Table table{std::vector<std::complex<float>>(std::size_t{1} * width * height), static_cast<std::size_t>(width)};
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    double luma = 0;
    for (std::size_t colour = 0; colour < 3; ++colour) luma += kLumaWeights[colour] * pixels[3 * at + colour];
    table.values[at] = static_cast<float>(luma / 65535);
  }
  return table;
}

}  // namespace spectral
