#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

const Registration kFilter([] {
  return ElementClass{
      "cudafftfilter", "Spectral filter", "Filter/Effect", kBinsCaps, kBinsCaps, create<StepElement>, {}, Filter{}};
});

}  // namespace spectral::gst
