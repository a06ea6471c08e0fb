#include "common/executor.h"

#include <chrono>
#include <cstring>

namespace spectral::gst {
namespace {

// Results up to this size end in ordinary memory, so that an application can keep any number of them cheaply.
constexpr std::size_t kSmallBytes = 64 << 10;

}  // namespace

std::shared_ptr<Gpu> open_gpu(const Wish& wish) {
  try {
    std::shared_ptr<Gpu> gpu = Gpu::open(std::max(wish.device, 0));
    Appraisal::note_cuda_started();
    return gpu;
  } catch (const GpuError& error) {
    throw GpuError(text("backend=cuda has no usable GPU: ", error.what(), ". backend=cpu needs none"));
  }
}

Executor::Station::Station(const std::shared_ptr<Gpu>& gpu)
    : gpu(gpu),
      stream(gpu ? gpu->create_stream() : nullptr),
      stager(gpu, stream.get()),
      pinned(BlockPool::Kind::pinned, gpu),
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
      work.run->feed->device = station_->gpu->device();
    }
    const bool wants_gpu = wish.backend == Backend::cuda || auto_ == Auto::moved;
    gpu = !wants_gpu ? nullptr : station_ && suits(station_->gpu) ? station_->gpu : open_gpu(wish);
  }
  if (!station_ || station_->gpu != gpu) station_ = std::make_unique<Station>(gpu);
  station_->prepare(work.run);
}

void Executor::start_gpu(const Run& run) {
  auto_ = Auto::starting;
  started_ = std::async(std::launch::async, [recipe = run.recipe, wish = run.wish] {
    auto station = std::make_unique<Station>(Gpu::open(std::max(wish.device, 0)));
    Appraisal::note_cuda_started();
    station->plan.emplace(recipe, station->gpu, station->threads = wish.threads);
    return station;
  });
}

Block Executor::run_plan(const Work& work) {
  choose_station(work);
  Station& station = *station_;
  const std::size_t bytes = work.bytes();
  const bool stays = station.gpu && work.run->layout.content != Content::peaks;
  // Peaks are few, and the GPU writes them straight to the host.
  const std::shared_ptr<std::byte> result = (stays ? station.device : station.gpu ? station.pinned : host_).take(bytes);
  const Input input = work.material->place(work.first_frame, work.frames, station.stager);
  const auto start = std::chrono::steady_clock::now();
  station.plan->run(input, result.get(), station.stream.get());
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  const std::size_t placed = station.stager.finish();
  if (!station.gpu && auto_ == Auto::appraising && work.run->wish.backend == Backend::automatic &&
      appraisal_.add({spent.count(), placed, bytes, work.run->feed->can_batch}, owner().get())) {
    start_gpu(*work.run);
  }
  if (stays || !station.gpu || bytes > kSmallBytes) return {result, stays ? station.gpu : nullptr};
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
    work.run->feed->device = -1;
    lock.unlock();
    post_warning(owner().get(),
                 text("backend=auto goes on with the CPU: ", error.what(), ". backend=cpu does not try a GPU"));
    return execute(work);
  }
  if (std::exchange(station_->is_announced, true)) return result;
  GstStructure* plan = gst_structure_new("spectral-plan", "backend", G_TYPE_STRING, station_->gpu ? "cuda" : "cpu",
                                         "route", G_TYPE_STRING, std::string(station_->plan->route()).c_str(), "steps",
                                         G_TYPE_STRING, work.run->steps.c_str(), nullptr);
  lock.unlock();
  if (const Object<GstElement> element = owner()) {
    gst_element_post_message(element.get(), gst_message_new_element(GST_OBJECT(element.get()), plan));
  } else {
    gst_structure_free(plan);
  }
  return result;
}

Block Executor::download(const Block& result, std::size_t bytes) {
  std::shared_ptr<std::byte> copy;
  {
    const std::scoped_lock lock(mutex_);
    copy = (bytes > kSmallBytes && station_ && station_->gpu ? station_->pinned : host_).take(bytes);
  }
  // Not on the plan's stream, so that a download behind a queue overlaps the next upload.
  result.gpu->copy({copy.get(), result.data.get(), bytes}, kThreadStream);
  result.gpu->synchronize(kThreadStream);
  return {copy, nullptr};
}

}  // namespace spectral::gst
