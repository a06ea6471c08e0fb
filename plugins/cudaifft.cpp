#include "common/layout_caps.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"

namespace spectral::gst {
namespace {

class IfftElement final : public Computing<Wish, StepElement> {
 public:
  static Description description() {
    return {"cudaifft", "Inverse FFT", "Filter/Effect", "Transforms complex spectra back into frames or tiles",
            kBinsCaps,  kFramesCaps};
  }

  static void list(Properties<Settings>& properties) { list_wish(properties); }

 private:
  Step step() const override { return Ifft{}; }
};

}  // namespace

bool register_ifft(GstPlugin* plugin) { return register_element<IfftElement>(plugin); }

}  // namespace spectral::gst
