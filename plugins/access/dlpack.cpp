#include <dlfcn.h>
#include <gst/spectral/spectral.h>

#include <cstdint>

#include "access/reporting.h"
#include "stream/consumers.h"

namespace spectral::gst {
namespace {

// The types and constants of dlpack.h, version 1.0.
constexpr int kDlCpu = 1;
constexpr int kDlCuda = 2;
constexpr std::uint8_t kDlFloat = 2;
constexpr std::uint8_t kDlComplex = 5;
constexpr std::uint64_t kDlReadOnly = 1;
constexpr std::uint64_t kDlIsCopied = 2;
constexpr const char* kCapsuleName = "dltensor";
constexpr const char* kVersionedCapsuleName = "dltensor_versioned";

struct DlTensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t ndim;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  gint64* shape;
  gint64* strides;
  std::uint64_t byte_offset;
};

struct DlManagedTensor {
  DlTensor dl_tensor;
  const void* manager_ctx;
  void (*deleter)(DlManagedTensor* self);
};

struct DlManagedTensorVersioned {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager_ctx;
  void (*deleter)(DlManagedTensorVersioned* self);
  std::uint64_t flags;
  DlTensor dl_tensor;
};

// A consumer gets it in one of its two forms, and either deleter frees it.
struct ExportedTensor : DlManagedTensor {
  Block block;
  std::size_t bytes = 0;
  std::vector<gint64> shape;
  std::vector<gint64> strides;
  bool is_copy = false;
  ConsumerStreams streams = ConsumerStreams::legacy_default;
  DlManagedTensorVersioned versioned{};

  void point_at(Block place) {
    block = std::move(place);
    dl_tensor.data = const_cast<std::byte*>(block.data.get());
    dl_tensor.device_type = block.gpu ? kDlCuda : kDlCpu;
    dl_tensor.device_id = block.gpu ? block.gpu->device() : 0;
  }
};

// The memory is reused next.
void delete_tensor(DlManagedTensor* managed) {
  const std::unique_ptr<ExportedTensor> tensor(static_cast<ExportedTensor*>(managed));
  await_consumers(tensor->block, tensor->streams);
}

void delete_versioned(DlManagedTensorVersioned* versioned) {
  delete_tensor(static_cast<ExportedTensor*>(versioned->manager_ctx));
}

// `device` is -1 for the host.
Block copy_to_device(const Block& block, std::size_t bytes, int device) {
  if (device == (block.gpu ? block.gpu->device() : -1)) return duplicate(block, bytes);
  Block host = download({block}, bytes);
  if (device < 0) return host;
  // A copy on a GPU may come from either side.
  return duplicate({host.data, Gpu::open(device)}, bytes);
}

gboolean replace_with_copy(DlManagedTensor* managed, int device, GError** error) {
  auto& tensor = *static_cast<ExportedTensor*>(managed);
  return reporting(error, [&] {
    tensor.point_at(copy_to_device(tensor.block, tensor.bytes, device));
    tensor.is_copy = true;
  });
}

// A function of Python's C API. Only Python calls what uses this, so the plugin need not link to it.
template <class Result, class... Arguments>
Result call_python(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

// A consumer renames the capsule that it takes. This cannot be Python code, as it also runs while an exception is on
// its way and while the interpreter ends.
void destroy_capsule(void* capsule) {
  const auto untaken = [&](const char* name) {
    const bool has_name = call_python<int>("PyCapsule_IsValid", capsule, name) != 0;
    return has_name ? call_python<void*>("PyCapsule_GetPointer", capsule, name) : nullptr;
  };
  if (void* managed = untaken(kCapsuleName)) return delete_tensor(static_cast<DlManagedTensor*>(managed));
  if (void* versioned = untaken(kVersionedCapsuleName))
    delete_versioned(static_cast<DlManagedTensorVersioned*>(versioned));
}

void* to_capsule(DlManagedTensor* managed, gboolean is_versioned, gboolean names_a_stream) {
  auto& tensor = *static_cast<ExportedTensor*>(managed);
  // The consumer may destroy its stream before it lets go of the tensor, so the handle is of no use by then.
  if (names_a_stream != FALSE) tensor.streams = ConsumerStreams::all;
  if (is_versioned == FALSE) return call_python<void*>("PyCapsule_New", managed, kCapsuleName, destroy_capsule);
  tensor.versioned = {1, 0, &tensor, delete_versioned, tensor.is_copy ? kDlIsCopied : kDlReadOnly, tensor.dl_tensor};
  return call_python<void*>("PyCapsule_New", &tensor.versioned, kVersionedCapsuleName, destroy_capsule);
}

// python/cudaspectral/_tensor.py finds these through manager_ctx, which keeps them out of the public interface.
constexpr struct {
  decltype(&replace_with_copy) copy = replace_with_copy;
  decltype(&to_capsule) capsule = to_capsule;
} kPythonMethods;

DlManagedTensor* export_tensor(GstSpectralMap& map) {
  const std::unique_ptr<Block> block(static_cast<Block*>(map.reserved[0]));
  auto tensor = std::make_unique<ExportedTensor>();
  tensor->shape.assign(map.shape, map.shape + map.dimensions);
  tensor->strides.resize(map.dimensions);
  gint64 values = 1;
  for (int axis = map.dimensions - 1; axis >= 0; values *= map.shape[axis--]) tensor->strides[axis] = values;
  const std::uint8_t bits = map.is_complex != FALSE ? 64 : 32;
  tensor->bytes = values * bits / 8;
  tensor->dl_tensor = {.ndim = map.dimensions,
                       .code = map.is_complex != FALSE ? kDlComplex : kDlFloat,
                       .bits = bits,
                       .lanes = 1,
                       .shape = tensor->shape.data(),
                       .strides = tensor->strides.data()};
  tensor->manager_ctx = &kPythonMethods;
  tensor->deleter = delete_tensor;
  tensor->point_at(*block);
  return tensor.release();
}

}  // namespace
}  // namespace spectral::gst

void* gst_spectral_to_dlpack(GstBuffer* buffer, const GstCaps* caps, GError** error) {
  GstSpectralMap map{};
  void* tensor = nullptr;
  if (gst_spectral_map(buffer, caps, GST_MAP_READ, &map, error) != FALSE)
    spectral::gst::reporting(error, [&] { tensor = spectral::gst::export_tensor(map); });
  return tensor;
}
