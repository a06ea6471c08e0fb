#include "stream/executor.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "core/logging.h"
#include "core/steps.h"
#include "stream/background.h"
#include "stream/placement.h"

namespace spectral {
namespace {

// For each stage, its values for each frame of `task`. They are empty for a stage that has one set for all.
std::vector<std::vector<std::byte>> values_by_frame(const Task& task, std::span<const Stage> stages) {
  std::vector<std::vector<std::byte>> arrays(task.controls.empty() ? 0 : stages.size());
  for (const Control& control : task.controls) {
    Step step = task.chain->recipe.steps[control.step];
    for (std::size_t index = 0; index < stages.size(); ++index) {
      const Stage& stage = stages[index];
      if (!stage.is_per_frame || stage.step != control.step) continue;
      arrays[index].reserve(task.frames * stage.values.size());
      for (std::int64_t frame = task.first_frame; frame < task.first_frame + task.frames; ++frame) {
        for (const Curve& curve : *control.curves)
          curve.setting->set(address_of(step), curve.values[frame - control.first_frame]);
        StageValues values = stage.values_for(step);
        if (stage.table) values.point_to(stage.table->data());
        arrays[index].insert(arrays[index].end(), values.data(), values.data() + values.size());
      }
    }
  }
  return arrays;
}

}  // namespace

void Executor::Device::prepare(const Task& task) {
  const bool has_same_controls = std::ranges::equal(controlled_steps, task.controls, {}, {}, &Control::step);
  if (chain.lock() == task.chain && has_same_controls) return;
  chain.reset();
  const Chain& wanted = *task.chain;
  if (!plan || threads != wanted.placement.threads || !has_same_controls || !plan->update(wanted.recipe)) {
    controlled_steps.clear();
    for (const Control& control : task.controls) controlled_steps.push_back(control.step);
    plan.emplace(wanted.recipe, workspace.gpu(), threads = wanted.placement.threads, controlled_steps);
    is_announced = false;
  }
  chain = task.chain;
}

void Executor::choose_device(const Task& task) {
  const Placement& placement = task.chain->placement;
  const auto suits = [&](const std::shared_ptr<Gpu>& gpu) {
    return gpu && (placement.device < 0 || placement.device == gpu->device());
  };
  std::shared_ptr<Gpu> gpu = task.operand->gpu();
  const char* reason = "its input lies there";
  if (placement.backend == Backend::cpu || (placement.backend == Backend::automatic && auto_ == Auto::failed)) {
    gpu = nullptr;
    reason = placement.backend == Backend::cpu ? "backend=cpu" : "the GPU has failed";
  } else if (!suits(gpu)) {
    if (auto_ == Auto::starting && started_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      auto_ = Auto::moved;
      device_ = started_.get();
      task.chain->feedback->has_moved = true;
      log_info(LogTopic::backend, task.chain->name, " moves to ", device_->workspace.gpu()->name(), ", which is ready");
    }
    const bool wants_gpu = placement.backend == Backend::cuda || auto_ == Auto::moved;
    gpu = !wants_gpu                                   ? nullptr
          : device_ && suits(device_->workspace.gpu()) ? device_->workspace.gpu()
                                                       : open_gpu(placement);
    reason = wants_gpu ? "backend=cuda" : "backend=auto stays there until a GPU would repay its start";
  }
  if (!device_ || device_->workspace.gpu() != gpu) {
    log_info(LogTopic::backend, task.chain->name, " computes on ", gpu ? gpu->name() : "the CPU", ": ", reason);
    device_ = std::make_unique<Device>(gpu);
  }
  device_->prepare(task);
}

// In the background, so that the stream need not wait for it, even to stop.
void Executor::start_gpu(const Task& task) {
  const Placement& placement = task.chain->placement;
  using Start = std::packaged_task<std::unique_ptr<Device>()>;
  const auto start = std::make_shared<Start>(
      [recipe = task.chain->recipe, placement, executor = weak_from_this(), controlled = device_->controlled_steps] {
        auto device = std::make_unique<Device>(start_cuda(placement));
        if (executor.expired()) return device;
        device->plan.emplace(recipe, device->workspace.gpu(), device->threads = placement.threads,
                             device->controlled_steps = controlled);
        return device;
      });
  started_ = start->get_future();
  const std::shared_future<void> done = run_in_background([start] { (*start)(); });
  auto_ = Auto::starting;
  log_info(LogTopic::backend, task.chain->name, " starts a GPU, which would have saved ", chooser_.saved_seconds(),
           " s so far");
  if (placement.context != nullptr) observer_->keep_context_until(done);
}

Computed Executor::run_plan(const Task& task, Carry* carry) {
  choose_device(task);
  Workspace& workspace = device_->workspace;
  const Layout& layout = *task.chain->layout;
  const std::size_t bytes = layout.is_counted ? 0 : task.bytes();
  // Peaks are few, and the GPU writes them straight to the host.
  const Computed result = bytes == 0 ? Computed{} : workspace.room_for_result(bytes, layout.content == Content::peaks);
  const Input input = task.operand->place(task.first_frame, task.frames, workspace);
  const std::vector<std::vector<std::byte>> values = values_by_frame(task, device_->plan->stages());
  std::vector<const Byte*> placed_values;
  placed_values.reserve(values.size());
  for (const Bytes array : values)
    placed_values.push_back(reinterpret_cast<const Byte*>(workspace.place({&array, 1}, nullptr)));
  const CarryView carried = carry != nullptr ? carry->on(workspace.gpu()) : CarryView{};
  const auto start = std::chrono::steady_clock::now();
  device_->plan->run(input, result.writable(), workspace.stream(), placed_values, carried);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  const std::size_t placed = workspace.finish();
  if (carry != nullptr) carry->advance(task.frames);
  if (!workspace.gpu() && auto_ == Auto::measuring && task.chain->placement.backend == Backend::automatic &&
      chooser_.add({spent.count(), placed, bytes, task.chain->feedback->can_batch}, *observer_)) {
    start_gpu(task);
  }
  const bool is_small_and_pinned = workspace.gpu() && !result.block.gpu && bytes > 0 && bytes <= kSmallBytes;
  return is_small_and_pinned ? Computed{duplicate(result.block, bytes)} : result;
}

Computed Executor::execute(const Task& task, Carry* carry) {
  std::unique_lock lock(mutex_);
  Computed result;
  try {
    result = run_plan(task, carry);
  } catch (const GpuError& error) {
    device_.reset();
    if (task.chain->placement.backend != Backend::automatic || std::exchange(auto_, Auto::failed) == Auto::failed)
      throw;
    task.chain->feedback->has_moved = false;
    lock.unlock();
    observer_->warn(text("backend=auto goes on with the CPU: ", error.what(), ". backend=cpu does not try a GPU"));
    return execute(task, carry);
  }
  if (std::exchange(device_->is_announced, true) || !observer_) return result;
  const std::shared_ptr<Gpu> gpu = device_->workspace.gpu();
  const Route route = device_->plan->route();
  lock.unlock();
  if (const std::string warning = gpu ? gpu->take_warning() : ""; !warning.empty()) observer_->warn(warning);
  observer_->plan_started(
      {gpu != nullptr, route.name, route.kernels + (gpu ? task.chain->later_kernels : 0), task.chain->name});
  return result;
}

}  // namespace spectral
