#include <spectral/mel_scale.h>

#include <algorithm>
#include <bit>

#include "common/layout_caps.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"

namespace spectral::gst {

enum class MelOutput { power, db, log10, ln };
SPECTRAL_CHOICES(MelOutput, "power", "db", "log10", "ln");
SPECTRAL_CHOICES(MelNorm, "slaney", "none");

namespace {

struct MelSettings : Mel, Wish {
  MelOutput unit = MelOutput::power;
};

// What to tell the user about bands that have no bin of `input` between their outer corners. Empty if there are none.
std::string empty_bands_warning(const Layout& input, const Layout& mel) {
  const double lowest = to_mel(mel.min_frequency, mel.mel_scale);
  const double range = to_mel(mel.max_frequency, mel.mel_scale) - lowest;
  const auto corner = [&](int index) { return from_mel(lowest + index * (range / (mel.bins + 1)), mel.mel_scale); };
  const double hz_per_bin = static_cast<double>(input.rate) / input.x.fft_size;
  const double first_hz = input.first_bin * hz_per_bin;
  const double last_hz = (input.first_bin + input.bins - 1) * hz_per_bin;
  int outside = 0;
  int between = 0;
  for (int band = 0; band < mel.bins; ++band) {
    const double left = corner(band);
    const double right = corner(band + 2);
    if (right <= first_hz || left >= last_hz) {
      ++outside;
    } else if ((std::floor(left / hz_per_bin) + 1) * hz_per_bin >= right) {
      ++between;
    }
  }
  if (outside + between == 0) return "";
  std::string warning = text(outside + between, " of ", mel.bins, " mel bands are empty");
  if (between > 0) {
    // The first band is the narrowest, and one that is wider than the bins' spacing holds a bin.
    const double points = std::min(input.rate / (corner(2) - corner(0)) + 1, 0x1p24);
    const double bands = std::ceil(2 * range / (to_mel(mel.min_frequency + hz_per_bin, mel.mel_scale) - lowest)) - 2;
    warning += text(". ", between, " of them lie between two bins: raise fft-size on cudaframer from ",
                    input.x.fft_size, " to ", std::bit_ceil(static_cast<unsigned>(points)),
                    bands >= 1 ? text(", or use fewer bands, such as bands=", bands) : "");
  }
  if (outside > 0) {
    warning +=
        text(". ", outside, " of them lie outside the input's bins: keep min-frequency and max-frequency within ",
             input.center_frequency + first_hz, " to ", input.center_frequency + last_hz, " Hz");
  }
  return warning;
}

class MelElement final : public Computing<MelSettings, StepElement> {
 public:
  static Description description() {
    return {"cudamel", "Mel filter bank", "Filter/Analyzer/Audio", "Folds spectra into mel bands of their power",
            kBinsCaps, kBinsCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("bands", "The number of mel bands", &Mel::bands);
    properties.add("min-frequency", "Where the first band starts, in Hz", &Mel::min_frequency);
    properties.add("max-frequency", "Where the last band ends, in Hz", &Mel::max_frequency);
    properties.add("mel-scale", "The frequency warping", &Mel::scale);
    properties.add("norm", "Whether bands have equal areas, or tops of 1", &Mel::norm);
    properties.add("output", "What each band holds", &Settings::unit);
    properties.add("floor", "The least power that a logarithm is taken of", &Mel::floor);
  }

 private:
  Step step() const override {
    Mel mel = settings();
    mel.output =
        std::array{Output::power, Output::db, Output::log10, Output::ln}.at(static_cast<std::size_t>(settings().unit));
    return mel;
  }

  void configure(const GstCaps* input) override {
    StepElement::configure(input);
    const std::string warning = empty_bands_warning(input_layout(), output_layout());
    if (std::exchange(warning_, warning) != warning && !warning.empty()) post_warning(element(), warning);
  }

  void stop() override {
    StepElement::stop();
    warning_.clear();
  }

  std::string warning_;  // Of the present settings.
};

}  // namespace

bool register_mel(GstPlugin* plugin) { return register_element<MelElement>(plugin); }

}  // namespace spectral::gst
