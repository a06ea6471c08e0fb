#include "video/cuda_memory.h"

#include <algorithm>

#include "stream/pictures.h"

#ifdef SPECTRAL_GST_CUDA
#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudamemory.h>

// From GStreamer 1.24 on, memory may have work pending on a stream of its own. As a weak symbol, this is looked up in
// the library that the plugin runs with, whichever it was built against.
extern "C" [[gnu::weak]] void gst_cuda_memory_sync(GstCudaMemory* memory);
#endif

namespace spectral::gst {

bool is_in_cuda_memory(const GstCaps* caps) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory") != FALSE;
}

Caps picture_caps_for(GstPad* source_pad, const GstCaps* input, bool may_stay_on_gpu) {
  Caps caps(gst_caps_copy(input));
  gst_caps_set_features_simple(caps.get(), gst_caps_features_from_string("memory:CUDAMemory"));
  if (!may_stay_on_gpu ||
      gst_caps_can_intersect(Caps(gst_pad_peer_query_caps(source_pad, nullptr)).get(), caps.get()) == FALSE)
    gst_caps_set_features_simple(caps.get(), nullptr);
  return caps;
}

Block CudaPicture::plane(guint index, std::size_t bytes) const {
  require_stream(offsets.at(index) + bytes <= size, "a buffer of ", size,
                 " bytes of CUDA memory is too small for its picture");
  return {{block.data, block.data.get() + offsets.at(index)}, block.gpu};
}

#ifdef SPECTRAL_GST_CUDA

namespace {

GstCudaMemory* cuda_memory_of(GstBuffer* buffer) {
  GstMemory* memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
  // By name, as gst_is_cuda_memory() would start libgstcuda's allocator on machines without a driver.
  return memory != nullptr && gst_memory_is_type(memory, GST_CUDA_MEMORY_TYPE_NAME) != FALSE
             ? GST_CUDA_MEMORY_CAST(memory)
             : nullptr;
}

CudaPicture map(GstBuffer* buffer, int access) {
  GstCudaMemory* cuda = cuda_memory_of(buffer);
  const std::shared_ptr<Gpu> gpu = Gpu::adopt({cuda_context_of(buffer), gst_cuda_context_get_handle(cuda->context)});
  const auto mapping = std::make_shared<Mapping>(buffer, access | GST_MAP_CUDA);
  // After the mapping, which may itself queue an upload. A writer waits too, or earlier work could land on its own.
  if (gst_cuda_memory_sync != nullptr) gst_cuda_memory_sync(cuda);
  CudaPicture picture{{{mapping, mapping->bytes().data()}, gpu}, mapping->bytes().size()};
  std::ranges::copy(cuda->info.offset, picture.offsets.begin());
  std::ranges::copy(cuda->info.stride, picture.strides.begin());
  return picture;
}

}  // namespace

std::shared_ptr<void> cuda_context_of(GstBuffer* buffer) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  return memory != nullptr ? std::shared_ptr<void>(gst_object_ref(memory->context), gst_object_unref) : nullptr;
}

std::optional<CudaPicture> map_cuda_picture(GstBuffer* buffer) {
  return cuda_memory_of(buffer) != nullptr ? std::optional(map(buffer, GST_MAP_READ)) : std::nullopt;
}

CudaOutput::CudaOutput(const std::shared_ptr<void>& context, GstCaps* caps)
    : context_(context),
      caps_(gst_caps_ref(caps)),
      pool_(gst_cuda_buffer_pool_new(static_cast<GstCudaContext*>(context.get())), [](GstBufferPool* pool) {
        gst_buffer_pool_set_active(pool, FALSE);
        gst_object_unref(pool);
      }) {
  GstStructure* config = gst_buffer_pool_get_config(pool_.get());
  gst_buffer_pool_config_set_params(config, caps, 0, 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config(pool_.get(), config) == FALSE ||
      gst_buffer_pool_set_active(pool_.get(), TRUE) == FALSE)
    throw GpuError("GStreamer cannot make a pool of CUDA memory for the output");
}

Buffer CudaOutput::copy(const Block& pixels, const GstVideoInfo& info, const Picture& picture) const {
  GstBuffer* acquired = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &acquired, nullptr) != GST_FLOW_OK)
    throw GpuError("GStreamer cannot allocate CUDA memory for the output");
  Buffer buffer(acquired);
  const CudaPicture target = map(acquired, GST_MAP_WRITE);
  for (int plane = 0; plane < static_cast<int>(info.finfo->n_planes); ++plane) {
    const Transfer extent = plane_extent(picture, plane);
    target.block.gpu->copy(
        {const_cast<std::byte*>(target.plane(plane, 0).data.get()), pixels.data.get() + info.offset[plane],
         extent.bytes, extent.rows, static_cast<std::size_t>(target.strides.at(plane)),
         static_cast<std::size_t>(info.stride[plane])},
        kThreadStream);
  }
  target.block.gpu->synchronize(kThreadStream);
  return buffer;
}

#else

std::shared_ptr<void> cuda_context_of(GstBuffer* /*buffer*/) { return nullptr; }
std::optional<CudaPicture> map_cuda_picture(GstBuffer* /*buffer*/) { return std::nullopt; }
CudaOutput::CudaOutput(const std::shared_ptr<void>& /*context*/, GstCaps* /*caps*/) {}
Buffer CudaOutput::copy(const Block& /*pixels*/, const GstVideoInfo& /*info*/, const Picture& /*picture*/) const {
  throw GpuError("this build has no support for CUDA memory");
}

#endif

}  // namespace spectral::gst
