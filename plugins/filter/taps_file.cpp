#include "filter/taps_file.h"

#include <glib.h>
#include <sndfile.h>

#include <memory>

#include "filter/npy_taps.h"
#include "spectral/require.h"

namespace spectral::gst {
namespace {

using Taps = std::vector<std::vector<float>>;

Taps sound_taps(const std::string& path, int rate) {
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  require(file != nullptr, "it is neither a WAV nor a .npy file (", sf_strerror(nullptr), ")");
  require(info.samplerate == rate, "its rate is ", info.samplerate, " Hz and the input's is ", rate,
          " Hz: resample one of them");
  require(info.frames <= 1 << 24, "it has ", info.frames, " taps, and the limit is 16777216");
  Taps taps(info.channels);
  for (std::vector<float> sample(info.channels); sf_readf_float(file.get(), sample.data(), 1) == 1;) {
    for (int channel = 0; channel < info.channels; ++channel) taps[channel].push_back(sample[channel]);
  }
  return taps;
}

Taps any_taps(const std::string& path, int rate) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path.c_str(), FALSE, &error);
  if (file == nullptr) throw SettingsError(error->message);
  const std::string_view bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
  require(!bytes.empty(), "it is empty");
  Taps taps = bytes.starts_with("\x93NUMPY") ? npy_taps(bytes) : sound_taps(path, rate);
  require(!taps.empty() && !taps[0].empty(), "it is empty of taps");
  return taps;
}

}  // namespace

Taps read_taps(const std::string& path, int rate) {
  try {
    return any_taps(path, rate);
  } catch (const SettingsError& error) {
    throw SettingsError(text("taps-location=", path, " cannot be used: ", error.what()));
  }
}

}  // namespace spectral::gst
