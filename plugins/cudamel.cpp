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
};

}  // namespace

bool register_mel(GstPlugin* plugin) { return register_element<MelElement>(plugin); }

}  // namespace spectral::gst
