#include "element/registration.h"
#include "negotiation/layout_caps.h"
#include "video/routine_element.h"

namespace spectral::gst {

const Registration kRegistration([] {
  return ElementClass{"cudaregister",
                      "Picture registration",
                      "Filter/Analyzer/Effect/Video",
                      video_caps(),
                      text(kPeaksCaps, "; ", video_caps()),
                      create<RoutineElement>,
                      {},
                      Register{}};
});

}  // namespace spectral::gst
