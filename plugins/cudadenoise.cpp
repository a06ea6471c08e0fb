#include "element/registration.h"
#include "video/routine_element.h"

namespace spectral::gst {

const Registration kDenoiser([] {
  return ElementClass{
      "cudadenoise", "Video denoiser", "Filter/Effect/Video", video_caps(), video_caps(), create<RoutineElement>, {},
      Denoise{}};
});

}  // namespace spectral::gst
