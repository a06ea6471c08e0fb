// Reads .npy files.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>

#include "files/table.h"
#include "spectral/require.h"

namespace spectral {
namespace {

constexpr const char* kDamagedHeader = "its header is damaged";

template <class T>
T read(std::string_view bytes, bool is_big_endian = false) {
  char copy[sizeof(T)];
  std::memcpy(copy, bytes.data(), sizeof copy);
  if (is_big_endian) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

// A number, or one part of a complex one. The name ends in its bytes.
struct PartType {
  std::string_view name;
  float (*read)(std::string_view bytes, bool is_big_endian);
};

template <class T>
float read_float(std::string_view bytes, bool is_big_endian) {
  return static_cast<float>(read<T>(bytes, is_big_endian));
}

constexpr PartType kPartTypes[] = {
    {"f4", read_float<float>},         {"f8", read_float<double>},        {"b1", read_float<std::uint8_t>},
    {"u1", read_float<std::uint8_t>},  {"u2", read_float<std::uint16_t>}, {"u4", read_float<std::uint32_t>},
    {"u8", read_float<std::uint64_t>}, {"i1", read_float<std::int8_t>},   {"i2", read_float<std::int16_t>},
    {"i4", read_float<std::int32_t>},  {"i8", read_float<std::int64_t>}};

// What follows `key` in a dictionary that has neither spaces nor quotes.
std::string_view header_value(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  require(at != std::string_view::npos, kDamagedHeader);
  return header.substr(at + key.size());
}

// The lengths other than 1 in the tuple that starts `tuple`, in a file that holds `held` values.
std::vector<std::size_t> squeezed_shape(std::string_view tuple, std::size_t held, const TableWords& words) {
  const char* const value = words.value;
  const std::size_t end = tuple.find(')');
  require(tuple.starts_with('(') && end != std::string_view::npos, kDamagedHeader);
  const std::string_view whole = tuple.substr(0, end + 1);
  const bool is_open = tuple.starts_with("(-1,");
  std::vector<std::size_t> shape;
  std::size_t values = 1;
  for (tuple = whole.substr(is_open ? 4 : 1); tuple != ")"; tuple.remove_prefix(tuple.starts_with(',') ? 1 : 0)) {
    std::size_t& length = shape.emplace_back();
    const auto [next, fault] = std::from_chars(tuple.data(), tuple.data() + tuple.size(), length);
    require(fault == std::errc{}, kDamagedHeader);
    require(length > 0 && (held > 0 || !is_open), "it is empty of ", value, "s");
    require(length <= held / values, "it is cut short: it ends before the ", value, "s of its shape ", whole, " do");
    values *= length;
    tuple.remove_prefix(next - tuple.data());
  }
  require(held > 0, is_open ? "it is empty of " : "it is cut short: it ends before its ", value,
          is_open ? "s" : " does");
  require(!is_open || held % values == 0, "it is cut short: it ends before its last row does");
  if (is_open) shape.insert(shape.begin(), held / values);
  if (!words.is_picture || shape.size() > 2) std::erase(shape, 1);
  require(shape.size() <= 2, "its shape ", whole, " is ", words.shapes);
  shape.insert(words.is_picture ? shape.begin() : shape.end(), 2 - shape.size(), 1);
  return shape;
}

}  // namespace

Table npy_table(std::string_view file, const TableWords& words) {
  require(file.starts_with("\x93NUMPY"), "it is no .npy file");
  require(file.size() >= 12, "it is cut short: it ends before its header does");
  const std::size_t start = file[6] == 1 ? 10 : 12;
  const std::size_t length = start == 10 ? read<std::uint16_t>(file.substr(8)) : read<std::uint32_t>(file.substr(8));
  require(length <= file.size() - start, "it is cut short: it ends before its header does");
  std::string header(file.substr(start, length));
  std::erase_if(header, [](char each) { return each <= ' ' || each == '\'' || each == '"'; });

  std::string_view type = header_value(header, "descr:");
  type = type.substr(0, type.find_first_of(",}"));
  const bool is_big_endian = type.starts_with('>');
  if (is_big_endian || type.starts_with('<') || type.starts_with('|')) type.remove_prefix(1);
  const bool is_complex = type == "c8" || type == "c16";
  const auto* const part_type = std::ranges::find(kPartTypes,
                                                  type == "c8"    ? "f4"
                                                  : type == "c16" ? "f8"
                                                                  : type,
                                                  &PartType::name);
  require(part_type != std::end(kPartTypes) && (words.takes_integers || part_type->name.starts_with('f')),
          "it holds neither float32 nor float64, nor complex64 or complex128: save it with astype(",
          type.starts_with('c') ? "complex" : "float", ")");
  const std::size_t part_bytes = part_type->name[1] - '0';
  const std::size_t value_bytes = part_bytes * (is_complex ? 2 : 1);

  const std::string_view data = file.substr(start + length);
  const std::string_view tuple = header_value(header, "shape:");
  require(!tuple.starts_with("(-1") || data.size() % value_bytes == 0, "it is cut short: it ends before its last ",
          words.value, " does");
  const std::vector<std::size_t> shape = squeezed_shape(tuple, data.size() / value_bytes, words);
  require(std::ranges::max(shape) <= kMaxTableSide, "it has ", std::ranges::max(shape), " ", words.value,
          "s, and the limit is ", kMaxTableSide);
  const bool by_column = header_value(header, "fortran_order:").starts_with("True");
  const auto part = [&](std::size_t byte) { return part_type->read(data.substr(byte), is_big_endian); };
  Table table{std::vector<std::complex<float>>(shape[0] * shape[1]), shape[1], is_complex, true};
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    const std::size_t byte = value_bytes * (by_column ? at % shape[1] * shape[0] + at / shape[1] : at);
    table.values[at] = {part(byte), is_complex ? part(byte + part_bytes) : 0};
  }
  return table;
}

}  // namespace spectral
