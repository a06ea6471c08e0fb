// Removes the lower half of each spectrum with a CUDA kernel, in the application's own context and stream, and writes
// the sound that is left to standard output.
#include <cuda.h>
#include <gst/spectral/spectral.h>

__global__ void mask(float2* spectra, int bins) {
  for (int bin = threadIdx.x; bin < bins / 2; bin += blockDim.x) spectra[size_t{blockIdx.x} * bins + bin] = {0, 0};
}

struct Cuda {
  CUcontext context;
  cudaStream_t stream;
};

static GstPadProbeReturn edit(GstPad* pad, GstPadProbeInfo* info, void* own) {
  const Cuda& cuda = *static_cast<Cuda*>(own);
  GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
  info->data = buffer;
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  g_autoptr(GError) error = nullptr;
  GstSpectralMap map;  // [frame][channel][bin]
  if (!gst_spectral_map(buffer, caps, GST_MAP_READWRITE, &map, &error)) g_error("%s", error->message);
  CUcontext owner = nullptr;
  cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, reinterpret_cast<CUdeviceptr>(map.data));
  g_assert(owner == cuda.context);
  cuCtxSetCurrent(cuda.context);
  mask<<<map.shape[0] * map.shape[1], 256, 0, cuda.stream>>>(static_cast<float2*>(map.data), map.shape[2]);
  if (!gst_spectral_unmap(&map, cuda.stream, &error)) g_error("%s", error->message);
  return GST_PAD_PROBE_OK;
}

int main(int count, char** arguments) {
  gst_init(&count, &arguments);
  Cuda cuda{};
  if (cuInit(0) != CUDA_SUCCESS || cuCtxCreate_v4(&cuda.context, nullptr, 0, 0) != CUDA_SUCCESS) g_error("no GPU");
  cudaStreamCreateWithFlags(&cuda.stream, cudaStreamNonBlocking);

  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "audiotestsrc wave=white-noise num-buffers=40 ! audio/x-raw,format=F32LE,channels=1 ! cudaframer tail=pad ! "
      "cudafft name=fft backend=cuda ! cudaifft ! cudaoverlapadd ! fdsink sync=false",
      nullptr);
  g_autoptr(GstContext) context = gst_spectral_context_new(cuda.context);
  gst_element_set_context(pipeline, context);
  g_autoptr(GstElement) fft = gst_bin_get_by_name(GST_BIN(pipeline), "fft");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(fft, "src");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, edit, &cuda, nullptr);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS ? 0 : 1;
}
