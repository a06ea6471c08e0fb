#include "filter/taps_file.h"

#include <glib.h>

#include "filter/npy_taps.h"
#include "filter/sound_taps.h"
#include "spectral/require.h"

namespace spectral::gst {
namespace {

TapTable any_taps(const std::string& path, int rate) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path.c_str(), FALSE, &error);
  if (file == nullptr) throw SettingsError(error->message);
  const std::string_view bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
  require(!bytes.empty(), "it is empty");
  require(!bytes.starts_with("PK\3\4"), "it is an archive, such as a .npz file: save the taps alone with numpy.save");
  return bytes.starts_with("\x93NUMPY") ? npy_taps(bytes) : sound_taps(path, bytes, rate);
}

}  // namespace

TapTable read_taps(const std::string& path, int rate) {
  try {
    return any_taps(path, rate);
  } catch (const SettingsError& error) {
    throw SettingsError(text("taps-location=", path, " cannot be used: ", error.what()));
  }
}

Filter with_taps(Filter filter, const TapTable& table, std::size_t channels) {
  if (table.values.empty()) return filter;
  const std::size_t rows = table.values.size() / table.columns;
  // An array is (channels, taps) only where it cannot be (taps, channels), and its taps outnumber its channels.
  const bool is_transposed = table.may_be_transposed && table.columns != channels && rows < table.columns;
  const std::size_t sets = is_transposed ? rows : table.columns;
  filter.taps.resize(sets);
  filter.imaginary_taps.resize(table.is_complex ? sets : 0);
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    const std::size_t set = is_transposed ? at / table.columns : at % table.columns;
    filter.taps[set].push_back(table.values[at].real());
    if (table.is_complex) filter.imaginary_taps[set].push_back(table.values[at].imag());
  }
  return filter;
}

}  // namespace spectral::gst
