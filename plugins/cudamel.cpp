#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

const Registration kMel([] {
  return ElementClass{
      "cudamel", "Mel filter bank", "Filter/Analyzer/Audio", kBinsCaps, kBinsCaps, create<StepElement>, {}, Mel{}};
});

}  // namespace spectral::gst
