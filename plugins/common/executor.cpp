#include "common/executor.h"

#include <chrono>
#include <cstring>

#include "common/background.h"

namespace spectral::gst {

void post_plan(GstElement* element, bool on_gpu, std::string_view route, const std::string& steps) {
  if (element == nullptr) return;
  GstStructure* plan =
      gst_structure_new("spectral-plan", "backend", G_TYPE_STRING, on_gpu ? "cuda" : "cpu", "route", G_TYPE_STRING,
                        std::string(route).c_str(), "steps", G_TYPE_STRING, steps.c_str(), nullptr);
  gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), plan));
}

static std::shared_ptr<Gpu> start_cuda(const Wish& wish) {
  std::shared_ptr<Gpu> gpu =
      wish.context != nullptr ? Gpu::adopt({wish.context, [](void*) {}}) : Gpu::open(std::max(wish.device, 0));
  Appraisal::note_cuda_started();
  return gpu;
}

std::shared_ptr<Gpu> open_gpu(const Wish& wish) {
  try {
    return start_cuda(wish);
  } catch (const GpuError& error) {
    throw GpuError(text("backend=cuda has no usable GPU: ", error.what(), ". backend=cpu needs none"));
  }
}

Executor::Station::Station(const std::shared_ptr<Gpu>& gpu)
    : gpu(gpu),
      stream(gpu ? gpu->create_stream() : nullptr),
      stager(gpu, stream.get()),
      pinned(std::make_shared<BlockPool>(BlockPool::Kind::pinned, gpu)),
      device(BlockPool::Kind::device, gpu) {}

void Executor::Station::prepare(const std::shared_ptr<const Run>& wanted) {
  if (run.lock() == wanted) return;
  run.reset();
  if (!plan || threads != wanted->wish.threads || !plan->update(wanted->recipe)) {
    plan.emplace(wanted->recipe, gpu, threads = wanted->wish.threads);
    is_announced = false;
  }
  run = wanted;
}

void Executor::choose_station(const Work& work) {
  const Wish& wish = work.run->wish;
  const auto suits = [&](const std::shared_ptr<Gpu>& gpu) {
    return gpu && (wish.device < 0 || wish.device == gpu->device());
  };
  std::shared_ptr<Gpu> gpu = work.material->gpu();
  if (wish.backend == Backend::cpu || (wish.backend == Backend::automatic && auto_ == Auto::failed)) {
    gpu = nullptr;
  } else if (!suits(gpu)) {
    if (auto_ == Auto::starting && started_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      auto_ = Auto::moved;
      station_ = started_.get();
      work.run->feed->has_moved = true;
    }
    const bool wants_gpu = wish.backend == Backend::cuda || auto_ == Auto::moved;
    gpu = !wants_gpu ? nullptr : station_ && suits(station_->gpu) ? station_->gpu : open_gpu(wish);
  }
  if (!station_ || station_->gpu != gpu) station_ = std::make_unique<Station>(gpu);
  station_->prepare(work.run);
}

// In the background, so that the stream need not wait for it, even to stop.
void Executor::start_gpu(const Run& run) {
  using Task = std::packaged_task<std::unique_ptr<Station>()>;
  const auto task = std::make_shared<Task>([recipe = run.recipe, wish = run.wish, executor = weak_from_this()] {
    auto station = std::make_unique<Station>(start_cuda(wish));
    if (!executor.expired()) station->plan.emplace(recipe, station->gpu, station->threads = wish.threads);
    return station;
  });
  started_ = task->get_future();
  const std::shared_future<void> done = run_in_background([task] { (*task)(); });
  auto_ = Auto::starting;
  // An application may destroy its own context once the elements are gone.
  if (const Object<GstElement> element = run.wish.context != nullptr ? owner() : nullptr) {
    const auto await = [](void* own, GObject*) {
      std::unique_ptr<std::shared_future<void>>(static_cast<std::shared_future<void>*>(own))->wait();
    };
    g_object_weak_ref(G_OBJECT(element.get()), await, new std::shared_future<void>(done));
  }
}

Block Executor::run_plan(const Work& work) {
  choose_station(work);
  Station& station = *station_;
  const std::size_t bytes = work.bytes();
  const bool stays = station.gpu && work.run->layout.content != Content::peaks && !work.run->layout.is_counted;
  // Peaks and averages are few, and the GPU writes them straight to the host.
  const std::shared_ptr<std::byte> result = (stays         ? station.device
                                             : station.gpu ? *station.pinned
                                                           : host_)
                                                .take(bytes);
  const Input input = work.material->place(work.first_frame, work.frames, station.stager);
  const auto start = std::chrono::steady_clock::now();
  if (const Layout& layout = work.run->layout; layout.is_counted) {
    const Bytes carry(work.earlier.carry.data.get(), work.earlier.count > 0 ? carry_bytes(layout) : 0);
    std::byte* const later = work.earlier.goes_on ? result.get() + work.carry_offset() : nullptr;
    station.plan->resume(input, {work.earlier.count, station.stager.place(carry, nullptr), later}, result.get(),
                         station.stream.get());
  } else {
    station.plan->run(input, result.get(), station.stream.get());
  }
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  const std::size_t placed = station.stager.finish();
  if (!station.gpu && auto_ == Auto::appraising && work.run->wish.backend == Backend::automatic &&
      appraisal_.add({spent.count(), placed, bytes, work.run->feed->can_batch}, owner().get())) {
    start_gpu(*work.run);
  }
  if (stays || !station.gpu || bytes > kSmallBytes) return {result, stays ? station.gpu : nullptr, station.pinned};
  const std::shared_ptr<std::byte> copy = host_.take(bytes);
  std::memcpy(copy.get(), result.get(), bytes);
  return {copy, nullptr};
}

Block Executor::execute(const Work& work) {
  std::unique_lock lock(mutex_);
  Block result;
  try {
    result = run_plan(work);
  } catch (const GpuError& error) {
    station_.reset();
    if (work.run->wish.backend != Backend::automatic || std::exchange(auto_, Auto::failed) == Auto::failed) throw;
    work.run->feed->has_moved = false;
    lock.unlock();
    post_warning(owner().get(),
                 text("backend=auto goes on with the CPU: ", error.what(), ". backend=cpu does not try a GPU"));
    return execute(work);
  }
  if (std::exchange(station_->is_announced, true)) return result;
  const bool on_gpu = station_->gpu != nullptr;
  const std::string_view route = station_->plan->route();
  const std::string warning = on_gpu ? station_->gpu->take_warning() : "";
  lock.unlock();
  if (!warning.empty()) post_warning(owner().get(), warning);
  post_plan(owner().get(), on_gpu, route, work.run->steps);
  return result;
}

}  // namespace spectral::gst
