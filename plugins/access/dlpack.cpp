#include <gst/spectral/spectral.h>

#include <cstdint>

namespace {

constexpr int kHost = 1;
constexpr int kCuda = 2;
constexpr std::uint8_t kFloat = 2;
constexpr std::uint8_t kComplex = 5;

// Up to `release`, this is DLPack's DLManagedTensor.
struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device;
  std::int32_t dimensions;
  std::uint8_t type;
  std::uint8_t bits;
  std::uint16_t lanes;
  gint64* shape;
  gint64* strides;
  std::uint64_t offset;
  void* owner;
  void (*release)(Tensor* tensor);
  GstSpectralMap map;
};

}  // namespace

void* gst_spectral_to_dlpack(GstBuffer* buffer, const GstCaps* caps, GError** error) {
  GstSpectralMap map{};
  if (gst_spectral_map(buffer, caps, GST_MAP_READ, &map, error) == FALSE) return nullptr;
  auto* const tensor =
      new Tensor{.data = map.data,
                 .device_type = map.device < 0 ? kHost : kCuda,
                 .device = map.device < 0 ? 0 : map.device,
                 .dimensions = map.dimensions,
                 .type = map.is_complex != FALSE ? kComplex : kFloat,
                 .bits = static_cast<std::uint8_t>(map.is_complex != FALSE ? 64 : 32),
                 .lanes = 1,
                 // The memory is reused next, so this waits for the default stream, which is PyTorch's and CuPy's.
                 .release =
                     [](Tensor* own) {
                       gst_spectral_unmap(&own->map, nullptr, nullptr);
                       delete own;
                     },
                 .map = map};
  tensor->shape = tensor->map.shape;
  return tensor;
}
