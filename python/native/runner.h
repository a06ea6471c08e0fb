// Runs a recipe on arrays that their caller owns, on the host or on a GPU. Nothing here knows Python.
#pragma once

#include <functional>
#include <memory>

#include "core/cuda_module.h"
#include "stream/streamed_recipe.h"

namespace spectral::python {

// A batch of items, each of `length` samples, pictures or frames with no bytes between them.
struct Array {
  std::byte* data = nullptr;
  Int64 items = 0;
  Int64 length = 0;
  Int64 unit_bytes = 0;   // Of one of those.
  Int64 item_stride = 0;  // In bytes.

  std::byte* at(Int64 item, Int64 index = 0) const { return data + item * item_stride + index * unit_bytes; }
};

struct Place {
  std::shared_ptr<Gpu> home;  // Where the arrays lie. Null is the host.
  std::shared_ptr<Gpu> gpu;   // What computes: that one, any for arrays on the host, or null for the CPU.
  int threads = 1;            // On the CPU.
};

struct Call {
  void* stream = nullptr;       // For arrays on a GPU. The work is only queued there.
  std::function<void()> pause;  // Comes between pieces of work, in the caller's thread. It may throw.
};

// One thread uses it at a time. After an exception it is of no more use.
class Runner {
 public:
  explicit Runner(Place place) : place_(std::move(place)) {}
  virtual ~Runner() = default;

  // `out` has room for all results of each item, and no bytes between its items.
  void run(const Array& in, const Array& out, const Call& call) {
    in_turn(call, [&] { run_items(in, out, call); });
  }
  const Place& place() const { return place_; }

 protected:
  virtual void run_items(const Array& in, const Array& out, const Call& call) = 0;
  // Whether calls write to memory of its own on the GPU.
  virtual bool has_workspace() const { return true; }

  // Queues `work` after that of the last call, which may have been for another CUDA stream.
  template <class Work>
  void in_turn(const Call& call, const Work& work) {
    if (!place_.home || !has_workspace()) return work();
    if (last_call_) {
      last_call_->precede(call.stream);
    } else {
      last_call_ = cuda_module().make_event(place_.home);
    }
    work();
    last_call_->record(call.stream);
  }

 private:
  Place place_;
  std::unique_ptr<GpuEvent> last_call_;
};

// Whether one kernel can take a whole batch: no step reads other rows than its own, or keeps anything.
bool is_row_by_row(const Recipe& recipe);

// For such a recipe. Pictures come one an item, and rows with no bytes between the items.
std::unique_ptr<Runner> make_array_plan(const StreamedRecipe& recipe, const Place& place);

// From the complex spectra that `recipe` gives of floats, likewise, back to signals or pictures. Samples under less
// than `least_share` of the highest sum of squared windows are 0.
std::unique_ptr<Runner> make_array_inverse(const StreamedRecipe& recipe, const Place& place, double least_share);

}  // namespace spectral::python
