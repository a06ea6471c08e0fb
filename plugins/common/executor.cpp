#include "common/executor.h"

#include <cstring>

namespace spectral::gst {
namespace {

// Results up to this size end in ordinary memory, so that an application can keep any number of them cheaply.
constexpr std::size_t kSmallBytes = 64 << 10;

}  // namespace

std::shared_ptr<Gpu> open_gpu(const Wish& wish) {
  try {
    return Gpu::open(std::max(wish.device, 0));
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

std::shared_ptr<Gpu> Executor::choose_gpu(const Work& work) const {
  const Wish& wish = work.run->wish;
  if (wish.backend == Backend::cpu) return nullptr;
  std::shared_ptr<Gpu> home = work.material->gpu();
  if (home && (wish.device < 0 || wish.device == home->device())) return home;
  if (station_ && station_->run.lock() == work.run) return station_->gpu;
  try {
    return open_gpu(wish);
  } catch (const GpuError&) {
    if (wish.backend == Backend::cuda) throw;
    return nullptr;
  }
}

// True if the plan is new.
bool Executor::prepare(const Work& work) {
  const std::shared_ptr<Gpu> gpu = choose_gpu(work);
  if (!station_ || station_->gpu != gpu) station_.emplace(gpu);
  Station& station = *station_;
  if (station.run.lock() == work.run) return false;
  station.run.reset();
  const bool is_new = !station.plan || !station.plan->update(work.run->recipe);
  if (is_new) station.plan.emplace(work.run->recipe, gpu);
  station.run = work.run;
  return is_new;
}

Block Executor::run_plan(const Work& work) {
  Station& station = *station_;
  const std::size_t bytes = work.bytes();
  const bool stays = station.gpu && work.run->layout.content != Content::peaks;
  // Peaks are few, and the GPU writes them straight to the host.
  const std::shared_ptr<std::byte> result = (stays ? station.device : station.gpu ? station.pinned : host_).take(bytes);
  station.plan->run(work.material->place(work.first_frame, work.frames, station.stager), result.get(),
                    station.stream.get());
  station.stager.finish();
  if (stays || !station.gpu || bytes > kSmallBytes) return {result, stays ? station.gpu : nullptr};
  const std::shared_ptr<std::byte> copy = host_.take(bytes);
  std::memcpy(copy.get(), result.get(), bytes);
  return {copy, nullptr};
}

Block Executor::execute(const Work& work) {
  std::unique_lock lock(mutex_);
  const bool is_new = prepare(work);
  Block result = run_plan(work);
  if (!is_new) return result;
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
