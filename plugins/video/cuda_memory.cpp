#include "video/cuda_memory.h"

#include <algorithm>

#include "common/handles.h"

#ifdef SPECTRAL_GST_CUDA
#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudamemory.h>
#endif

namespace spectral::gst {

Block CudaPicture::plane(guint index, std::size_t bytes) const {
  require_stream(offsets.at(index) + bytes <= size, "a buffer of ", size,
                 " bytes of CUDA memory is too small for its picture");
  return {{block.data, block.data.get() + offsets.at(index)}, block.gpu};
}

std::optional<CudaPicture> map_cuda_picture([[maybe_unused]] GstBuffer* buffer) {
#ifdef SPECTRAL_GST_CUDA
  GstMemory* memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
  // By name, as gst_is_cuda_memory() would start libgstcuda's allocator on machines without a driver.
  if (memory == nullptr || gst_memory_is_type(memory, GST_CUDA_MEMORY_TYPE_NAME) == FALSE) return std::nullopt;
  GstCudaMemory* cuda = GST_CUDA_MEMORY_CAST(memory);
  const std::shared_ptr<void> context(gst_object_ref(cuda->context), gst_object_unref);
  const std::shared_ptr<Gpu> gpu = Gpu::adopt({context, gst_cuda_context_get_handle(cuda->context)});
  const auto mapping = std::make_shared<Mapping>(buffer, GST_MAP_READ | GST_MAP_CUDA);
#if GST_CHECK_VERSION(1, 24, 0)
  gst_cuda_memory_sync(cuda);
#endif
  CudaPicture picture{{{mapping, mapping->bytes().data()}, gpu}, mapping->bytes().size()};
  std::ranges::copy(cuda->info.offset, picture.offsets.begin());
  std::ranges::copy(cuda->info.stride, picture.strides.begin());
  return picture;
#else
  return std::nullopt;
#endif
}

}  // namespace spectral::gst
