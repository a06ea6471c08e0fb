// Pictures in GStreamer's CUDA memory. Without libgstcuda at build time there are none.
#pragma once

#include <gst/video/video.h>

#include <spectral/recipe.h>
#include <array>
#include <optional>

#include "common/handles.h"
#include "stream/blocks.h"

namespace spectral::gst {

#ifdef SPECTRAL_GST_CUDA
constexpr bool kTakesCudaMemory = true;
#else
constexpr bool kTakesCudaMemory = false;
#endif

struct CudaPicture {
  Block block;  // In the memory's own context.
  std::size_t size = 0;
  std::array<std::size_t, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<int, GST_VIDEO_MAX_PLANES> strides{};

  // Throws unless the plane has `bytes` bytes.
  Block plane(guint index, std::size_t bytes) const;
};

// The picture in `buffer`, ready for any stream, if it is in CUDA memory.
std::optional<CudaPicture> map_cuda_picture(GstBuffer* buffer);

// The GstCudaContext of `buffer`, if it is in CUDA memory.
std::shared_ptr<void> cuda_context_of(GstBuffer* buffer);

bool is_in_cuda_memory(const GstCaps* caps);

// The caps with which `source_pad` gives a picture that came with `input`: in CUDA memory if it `may_stay_on_gpu` and
// downstream takes that.
Caps picture_caps_for(GstPad* source_pad, const GstCaps* input, bool may_stay_on_gpu);

// Makes buffers in CUDA memory.
class CudaOutput {
 public:
  CudaOutput(const std::shared_ptr<void>& context, GstCaps* caps);

  bool is_for(const std::shared_ptr<void>& context, const GstCaps* caps) const {
    return context == context_ && gst_caps_is_equal(caps, caps_.get()) != FALSE;
  }

  // `pixels` are arranged by `info`.
  Buffer copy(const Block& pixels, const GstVideoInfo& info, const Picture& picture) const;

 private:
  std::shared_ptr<void> context_;
  Caps caps_;
  std::shared_ptr<GstBufferPool> pool_;
};

}  // namespace spectral::gst
