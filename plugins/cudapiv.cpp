#include "element/registration.h"
#include "negotiation/layout_caps.h"
#include "video/routine_element.h"

namespace spectral::gst {

const Registration kVelocimeter([] {
  return ElementClass{"cudapiv",
                      "Particle image velocimeter",
                      "Filter/Analyzer/Video",
                      video_caps(),
                      kPeaksCaps,
                      create<RoutineElement>,
                      {},
                      Piv{}};
});

}  // namespace spectral::gst
