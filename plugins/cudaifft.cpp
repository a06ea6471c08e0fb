#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

const Registration kIfft([] {
  return ElementClass{"cudaifft", "Inverse FFT", "Filter/Effect", kBinsCaps, kFramesCaps, create<StepElement>,
                      {},         Ifft{}};
});

}  // namespace spectral::gst
