// Kernels, masks and references, in any format that an input may have.
#include "input/readers.h"
#include "steps/tiles/pixels.h"

namespace spectral::tool {

spectral::Table read_picture_table(const std::string& path) {
  try {
    const Names names{path};
    const Reading reading{
        .takes_sound = false, .takes_pictures = true, .prefers_pictures = true, .warn = [](const std::string&) {}};
    const std::unique_ptr<Reader> reader = open_input(names, reading);
    GstVideoInfo info = reader->info().pictures.video;
    const Buffer picture = reader->read();
    GstVideoFrame pixels{};
    require_stream(picture && gst_video_frame_map(&pixels, &info, picture.get(), GST_MAP_READ) != FALSE,
                   "it holds no picture");
    // Each pixel unpacks to alpha and three components, of 8 or 16 bits.
    const bool is_deep = gst_video_format_get_info(info.finfo->unpack_format)->bits > 8;
    std::vector<std::uint16_t> line(std::size_t{4} * info.width);
    const auto level = [&](int at) {
      return is_deep ? line[at] / 65535.0 : reinterpret_cast<const std::uint8_t*>(line.data())[at] / 255.0;
    };
    spectral::Table table{.columns = static_cast<std::size_t>(info.width)};
    for (int y = 0; y < info.height; ++y) {
      info.finfo->unpack_func(info.finfo, GST_VIDEO_PACK_FLAG_NONE, line.data(), pixels.data, pixels.info.stride, 0, y,
                              info.width);
      for (int at = 1; at < 4 * info.width; at += 4) {
        const double luma =
            kLumaWeights[0] * level(at) + kLumaWeights[1] * level(at + 1) + kLumaWeights[2] * level(at + 2);
        table.values.emplace_back(GST_VIDEO_INFO_IS_RGB(&info) ? luma : level(at));
      }
    }
    gst_video_frame_unmap(&pixels);
    return table;
  } catch (const std::runtime_error& error) {
    throw SettingsError(error.what());
  }
}

}  // namespace spectral::tool
