#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

const Registration kFft([] {
  return ElementClass{"cudafft", "FFT", "Filter/Analyzer", kFramesCaps, kBinsCaps, create<StepElement>, {}, Fft{}};
});

}  // namespace spectral::gst
