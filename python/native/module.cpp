// The module, and runners on DLPack arrays.
#include "native/array_stream.h"
#include "native/bindings.h"
#include "native/without_gil.h"
#include "steps/frames/frames.h"
#include "stream/pictures.h"
#include "stream/placement.h"

namespace spectral::python {
namespace {

using Tensor = nb::ndarray<nb::ro>;

// CUDA's handle for its default stream, as DLPack names it too.
void* const kLegacyStream = reinterpret_cast<void*>(1);  // NOLINT(performance-no-int-to-ptr)

void* to_stream(std::uintptr_t handle) {
  return reinterpret_cast<void*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

// `device` is that of the arrays, or -1 for the host.
Place place_for(const Configured& wish, int device) {
  Placement placement = std::get<Placement>(wish.value);
  if (device < 0)
    return {nullptr, placement.backend == Backend::cuda ? open_gpu(placement) : nullptr, placement.threads};
  require(placement.backend != Backend::cpu, "backend=cpu takes arrays on the host, and this one is on GPU ", device);
  require(placement.device < 0 || placement.device == device, "cuda-device-id=", placement.device,
          " names another GPU than the array's, which is ", device);
  const std::shared_ptr<Gpu> gpu = Gpu::open(device);
  return {gpu, gpu};
}

Call call_on(std::uintptr_t stream, WithoutGil& released) {
  return {to_stream(stream), [&released] { released.handle_signals(); }};
}

// A runner, and the size of what it reads and writes, against which arrays are checked.
struct Bound {
  std::unique_ptr<Runner> runner;
  Int64 in_bytes;
  Int64 out_bytes;

  // The first axis counts the items if there are several. All others have no bytes between their elements.
  Array array_of(const Tensor& tensor, Int64 items, Int64 length, Int64 unit_bytes) const {
    const std::shared_ptr<Gpu>& home = runner->place().home;
    const bool is_on_gpu =
        tensor.device_type() == nb::device::cuda::value || tensor.device_type() == nb::device::cuda_managed::value;
    require(is_on_gpu == (home != nullptr) && (!home || tensor.device_id() == home->device()),
            "the array lies on another device than it says");
    const auto element = static_cast<Int64>(tensor.itemsize());
    require(static_cast<Int64>(tensor.size()) * element == items * length * unit_bytes,
            "the array has another size than it says");
    Array array{static_cast<std::byte*>(const_cast<void*>(tensor.data())), items, length, unit_bytes,
                length * unit_bytes};
    if (tensor.size() == 0) return array;
    Int64 dense = 1;
    for (std::size_t axis = tensor.ndim(); axis-- > 0; dense *= static_cast<Int64>(tensor.shape(axis))) {
      if (axis == 0 && items > 1 && std::cmp_equal(tensor.shape(0), items)) {
        array.item_stride = tensor.stride(0) * element;
      } else {
        require(tensor.shape(axis) == 1 || tensor.stride(axis) == dense, "the array has gaps along axis ", axis);
      }
    }
    return array;
  }

  void run(const Tensor& in, const Tensor& out, Int64 items, Int64 length, Int64 count, std::uintptr_t stream) const {
    const Array input = array_of(in, items, length, in_bytes);
    const Array output = array_of(out, items, count, out_bytes);
    WithoutGil released;
    runner->run(input, output, call_on(stream, released));
  }

  Int64 push(const std::optional<Tensor>& in, Int64 items, Int64 length, std::uintptr_t stream) const {
    const Array input = in ? array_of(*in, items, length, in_bytes) : Array{.items = items};
    WithoutGil released;
    return dynamic_cast<ArrayStream&>(*runner).push(input, !in, call_on(stream, released));
  }

  void take(const Tensor& out, Int64 items, Int64 count, std::uintptr_t stream) const {
    const Array output = array_of(out, items, count, out_bytes);
    WithoutGil released;
    dynamic_cast<ArrayStream&>(*runner).take(output, call_on(stream, released));
  }
};

// Of a sample of all channels, a picture or a frame of rows.
Int64 source_bytes(const StreamedRecipe& recipe) {
  if (const auto* frames = std::get_if<Frames>(&recipe.recipe.source)) return sample_stride(frames->signal);
  if (const auto* tiles = std::get_if<Tiles>(&recipe.recipe.source))
    return static_cast<Int64>(dense_arrangement(tiles->picture).bytes);
  return recipe.layouts[0].frame_bytes();
}

Bound make_runner(const StreamedRecipe& recipe, const Configured& wish, int device, bool is_live) {
  const Place place = place_for(wish, device);
  return {is_live || !is_row_by_row(recipe.recipe) ? std::make_unique<ArrayStream>(recipe, place)
                                                   : make_array_plan(recipe, place),
          source_bytes(recipe), recipe.layouts.back().frame_bytes()};
}

Bound make_inverse(const StreamedRecipe& recipe, const Configured& wish, int device, double least_share) {
  return {make_array_inverse(recipe, place_for(wish, device), least_share), recipe.layouts.back().frame_bytes(),
          source_bytes(recipe)};
}

// A result for a library that has no CUDA stream of the caller's. It is written on the default stream.
struct GpuMemory {
  GpuMemory(int device, std::size_t bytes) : gpu(Gpu::open(device)), data(gpu->allocate(bytes)) {}

  std::shared_ptr<Gpu> gpu;
  std::shared_ptr<std::byte> data;
};

nb::ndarray<> export_memory(nb::pointer_and_handle<GpuMemory> self, const std::vector<std::size_t>& shape,
                            std::uint8_t code, std::uint8_t bits, std::optional<std::uintptr_t> consumer) {
  const GpuMemory& memory = *self.p;
  if (consumer) {
    const std::unique_ptr<GpuEvent> written = cuda_module().make_event(memory.gpu);
    written->record(kLegacyStream);
    written->precede(to_stream(*consumer));
  }
  return {memory.data.get(),       shape.size(),        shape.data(), self.h, nullptr, {code, bits, 1},
          nb::device::cuda::value, memory.gpu->device()};
}

void bind_runners(nb::module_& module) {
  using namespace nb::literals;
  const nb::call_guard<WithoutGil> unlocked;
  nb::class_<Bound>(module, "Runner")
      .def("run", &Bound::run, "in"_a.noconvert(), "out"_a.noconvert(), "items"_a, "length"_a, "count"_a, "stream"_a)
      .def("push", &Bound::push, "in"_a.noconvert().none(), "items"_a, "length"_a, "stream"_a)
      .def("take", &Bound::take, "out"_a.noconvert(), "items"_a, "count"_a, "stream"_a)
      .def("take_warning", [](const Bound& self) {
        const std::shared_ptr<Gpu>& gpu = self.runner->place().gpu;
        return gpu ? gpu->take_warning() : "";
      });
  module.def("make_runner", make_runner, unlocked);
  module.def("make_inverse", make_inverse, unlocked);
  nb::class_<GpuMemory>(module, "GpuMemory")
      .def(nb::init<int, std::size_t>())
      .def("export", export_memory, "shape"_a, "code"_a, "bits"_a, "consumer"_a.none());
  module.def(
      "await_default_stream", [](int device) { Gpu::open(device)->synchronize(kLegacyStream); }, unlocked);
}

}  // namespace
}  // namespace spectral::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  // Chains that modules keep outlive this one at the interpreter's end.
  nanobind::set_leak_warnings(false);
  spectral::python::bind_steps(module);
  spectral::python::bind_recipes(module);
  spectral::python::bind_runners(module);
}
