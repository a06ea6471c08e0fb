// Numbers that users keep in files: the taps of a filter, the weights of a bank, or a mask.
#pragma once

#include <spectral/error.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace spectral {

// No frame has room for more taps, or has more bins.
constexpr std::size_t kMaxTableSide = 1 << 24;
constexpr std::int64_t kMaxTableValues = 1 << 28;

// Row by row. A row of a sound file is one sample of every channel, and a vector is one column.
struct Table {
  std::vector<std::complex<float>> values;
  std::size_t columns = 1;
  bool is_complex = false;
  bool is_array = false;  // Unlike a sound file, an array does not say which axis counts the channels.
  int rate = 0;           // Of a sound file.

  std::size_t rows() const { return values.size() / columns; }
  bool operator==(const Table&) const = default;

  enum class Of : bool { rows, columns };
  // The real parts of each row or column, or the imaginary ones.
  std::vector<std::vector<float>> parts(Of each = Of::rows, bool imaginary = false) const {
    std::vector<std::vector<float>> all(each == Of::rows ? rows() : columns);
    for (std::size_t at = 0; at < values.size(); ++at)
      all[each == Of::rows ? at / columns : at % columns].push_back(imaginary ? values[at].imag() : values[at].real());
    return all;
  }
};

// How errors speak of a table, and what is none.
struct TableWords {
  const char* setting;     // That names the file.
  const char* value;       // Such as "tap".
  const char* shapes;      // Such as "neither (taps,) nor (taps, channels)".
  bool resamples = false;  // Whether a sound file of another rate will do.
  bool takes_integers = false;
  bool is_picture = false;  // Then a picture file will do, an array keeps its two axes, and a vector is one row.
};

// The file that was last read for a step. It is kept, so that other settings may change after the file is gone.
struct TableFile {
  std::string path;
  int rate = 0;
  std::shared_ptr<const Table> table;

  // Reads a .npy file, or a sound file at `wanted_rate` if that is not 0, unless that is the one here. An empty path
  // forgets the file and gives null.
  const Table* read(const std::string& wanted_path, int wanted_rate, const TableWords& words);
};

// For a kernel, a mask or a reference of pictures.
inline TableWords picture_words(const char* setting) {
  return {.setting = setting,
          .value = "value",
          .shapes = "not (height, width)",
          .takes_integers = true,
          .is_picture = true};
}

// Throws unless `table` has finite real numbers. `what` names it.
void require_real(const Table& table, const char* what);

// The table of a setting that is either a file or, in `given`, an array. `location` becomes empty.
void resolve_picture(std::shared_ptr<const Table>& given, std::string& location, TableFile& file, const char* setting);

inline namespace internal {
// For a program that knows more formats than picture_table(). It is set before any file is read.
using PictureReader = Table (*)(const std::string& path);
SPECTRAL_API void set_picture_reader(PictureReader reader);
}  // namespace internal

// The readers of each format. They throw SettingsError.
Table npy_table(std::string_view file, const TableWords& words);
// The luma of a PNG, JPEG or BMP file, with full scale 1.
Table picture_table(std::string_view bytes);
Table sound_table(const std::string& path, std::string_view bytes);

// The filters in the columns of `sound`, with the same gain at each frequency that both rates have.
Table resampled_taps(const Table& sound, int rate);

}  // namespace spectral
