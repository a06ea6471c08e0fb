#include "filter/npy_taps.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <regex>

#include "spectral/require.h"

namespace spectral::gst {
namespace {

template <class T>
T read(std::string_view bytes, bool is_big_endian = false) {
  char copy[sizeof(T)];
  std::memcpy(copy, bytes.data(), sizeof copy);
  if (is_big_endian) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

}  // namespace

std::vector<std::vector<float>> npy_taps(std::string_view file) {
  require(file.size() >= 12 && file.starts_with("\x93NUMPY"), "it is no .npy file");
  const std::size_t start = file[6] == 1 ? 10 : 12;
  const std::size_t length = start == 10 ? read<std::uint16_t>(file.substr(8)) : read<std::uint32_t>(file.substr(8));
  require(length <= std::min<std::size_t>(file.size() - start, 1024), "its header is damaged");
  const std::string header(file.substr(start, length));
  static const std::regex kType(R"('descr': *'([<>])f([48])')");
  static const std::regex kShape(R"('shape': *\( *(\d{1,9}) *, *(\d{0,4}) *,? *\))");
  static const std::regex kFortran("'fortran_order': *True");
  std::smatch type;
  std::smatch shape;
  require(std::regex_search(header, type, kType), "it holds neither float32 nor float64: save it with astype(float)");
  require(std::regex_search(header, shape, kShape), "its shape is neither (taps,) nor (taps, channels)");
  const std::size_t bytes = type[2] == "4" ? 4 : 8;
  const std::size_t count = std::stoul(shape[1]);
  const std::size_t channels = shape.length(2) > 0 ? std::stoul(shape[2]) : 1;
  const std::string_view data = file.substr(start + length);
  require(data.size() >= count * channels * bytes, "it ends before its ", count, " taps do");
  const bool by_column = std::regex_search(header, kFortran);
  const bool is_big_endian = type[1] == ">";
  std::vector<std::vector<float>> taps(channels);
  for (std::size_t at = 0; at < count * channels; ++at) {
    const std::string_view tap = data.substr(at * bytes);
    taps[by_column ? at / count : at % channels].push_back(
        bytes == 4 ? read<float>(tap, is_big_endian) : static_cast<float>(read<double>(tap, is_big_endian)));
  }
  // A row vector is one filter.
  if (count != 1) return taps;
  for (std::size_t channel = 1; channel < channels; ++channel) taps[0].push_back(taps[channel][0]);
  taps.resize(std::min<std::size_t>(channels, 1));
  return taps;
}

}  // namespace spectral::gst
