#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

const Registration kBands([] {
  return ElementClass{"cudabands", "Filter bank", "Filter/Analyzer/Audio", kBinsCaps, kBinsCaps, create<StepElement>,
                      {},          Bands{}};
});

}  // namespace spectral::gst
