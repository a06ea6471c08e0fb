#include "common/layout_caps.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"

namespace spectral::gst {
namespace {

struct FftSettings : Fft, Wish {};

class FftElement final : public Computing<FftSettings, StepElement> {
 public:
  static Description description() {
    return {"cudafft", "FFT", "Filter/Analyzer", "Transforms frames or tiles into spectra", kFramesCaps, kBinsCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("output", "What each bin holds", &Fft::output);
    properties.add("scaling", "How bins are scaled", &Fft::scaling);
    properties.add("min-db", "The floor of output=db", &Fft::min_db);
    properties.add("min-frequency", "Keep the bins from this frequency up, in Hz (1-D only)", &Fft::min_frequency);
    properties.add("max-frequency", "Keep the bins up to this frequency, in Hz (1-D only)", &Fft::max_frequency);
  }

 private:
  Step step() const override { return Fft(settings()); }
};

}  // namespace

bool register_fft(GstPlugin* plugin) { return register_element<FftElement>(plugin); }

}  // namespace spectral::gst
