#include "stream/link.h"

#include "core/logging.h"
#include "stream/executor.h"
#include "stream/placement.h"

namespace spectral {
namespace {

class RowOperand final : public Operand {
 public:
  RowOperand(Block block, std::size_t frame_bytes) : block_(std::move(block)), frame_bytes_(frame_bytes) {}

  std::shared_ptr<Gpu> gpu() const override { return block_.gpu; }
  Input place(std::int64_t first_frame, std::int64_t frames, Workspace& workspace) const override {
    return RowsView{workspace.place(advanced(block_, first_frame * frame_bytes_), frames * frame_bytes_), frames};
  }

 private:
  Block block_;
  std::size_t frame_bytes_;
};

}  // namespace

void Link::configure(Recipe alone, const Embedding& embedding, const std::string& name, int later_kernels) {
  const bool keeps_executors = std::exchange(observer_, embedding.observer) == embedding.observer;
  if (keeps_executors && own_->recipe == alone && own_->demand == embedding.placement &&
      own_->later_kernels == later_kernels && fallback_ == embedding.fallback)
    return;
  auto layout = std::make_shared<const Layout>(layout_of(alone));
  own_ = std::make_shared<const Chain>(Chain{std::move(alone), std::move(layout), name, embedding.placement,
                                             completed(embedding.placement, embedding.fallback),
                                             keeps_executors ? own_->executor : std::make_shared<Executor>(observer_),
                                             own_ ? own_->feedback : std::make_shared<Feedback>(), later_kernels});
  if (!keeps_executors) joined_executor_ = std::make_shared<Executor>(observer_);
  fallback_ = embedding.fallback;
  earlier_.reset();
}

std::optional<Task> Link::join(const Batch& input) {
  std::optional<Task> task = pending_task(input);
  const auto refuse = [&](const char* reason) {
    if (std::exchange(refusal_, reason) != reason) log_info(LogTopic::fusion, own_->name, " starts a kernel: ", reason);
    return std::nullopt;
  };
  if (!task) return refuse("its input has been computed already");
  if (const Chain& earlier = *task->chain; task->chain != earlier_) {
    if (!are_compatible(earlier.demand, own_->demand))
      return refuse("the steps before it ask for another back end or GPU");
    if (*earlier.layout != std::get<Rows>(own_->recipe.source).layout)
      return refuse("its input was given another layout");
    Recipe recipe = earlier.recipe;
    recipe.steps.insert(recipe.steps.end(), own_->recipe.steps.begin(), own_->recipe.steps.end());
    const Placement demand = completed(own_->demand, earlier.demand);
    joined_ = std::make_shared<const Chain>(
        Chain{std::move(recipe), own_->layout, own_->name.empty() ? earlier.name : earlier.name + "!" + own_->name,
              demand, completed(demand, fallback_), joined_executor_, earlier.feedback, own_->later_kernels});
    earlier_ = task->chain;
  }
  refusal_ = nullptr;
  task->chain = joined_;
  return task;
}

Task Link::task_for(const Batch& input) {
  if (std::optional<Task> task = join(input)) return std::move(*task);
  return {own_, std::make_shared<RowOperand>(input.block(), input.layout->frame_bytes()), 0, input.frames};
}

}  // namespace spectral
