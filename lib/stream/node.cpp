#include "stream/node.h"

#include <typeinfo>

#include "core/logging.h"
#include "core/steps.h"
#include "stream/picture_queue.h"
#include "stream/source_copy.h"

namespace spectral {
namespace {

const std::type_info& kind_of(const Accumulator* accumulator) {
  return accumulator != nullptr ? typeid(*accumulator) : typeid(void);
}

}  // namespace

void Node::configure(const Step& step, const Layout& input, const Embedding& embedding, const std::string& name,
                     Results& results) {
  const std::optional<Neighbours> neighbours = reads_pictures(step) ? std::nullopt : neighbours_of(step);
  if (neighbours && (!queue_ || queue_->neighbours() != *neighbours || input != input_)) {
    if (queue_) finish(results);
    queue_.emplace(*neighbours, input.frame_bytes());
    log_info(LogTopic::fusion, name, " starts a kernel: it reads other rows than its own, so they reach memory first");
  }
  if (std::unique_ptr<Accumulator> wanted = reads_pictures(step) ? make_picture_queue() : make_accumulator(step, input);
      kind_of(wanted.get()) != kind_of(accumulator_.get())) {
    flush(results);
    accumulator_ = std::move(wanted);
  }
  if (accumulator_) accumulator_->update(step, input, results);
  const int own_kernels = accumulator_ ? accumulator_->own_kernels() : 0;
  link_.configure({Rows{input}, std::vector(own_kernels > 0 ? 0 : 1, step)}, embedding, name, own_kernels);
  input_ = input;
  if (step_ == step) return;
  step_ = step;
  ++revision_;
  earlier_provenance_.reset();
}

std::string Node::follow(std::vector<Curve>& curves) {
  std::string objection;
  void* const settings = address_of(step_);
  std::vector<double> good;
  good.reserve(curves.size());
  for (const Curve& curve : curves) good.push_back(std::get<double>(curve.setting->get(settings)));
  for (std::size_t frame = 0; frame < curves.front().values.size(); ++frame) {
    try {
      for (std::size_t index = 0; Curve & curve : curves) {
        if (std::isnan(curve.values[frame])) curve.values[frame] = good[index];
        check_range(*curve.setting, curve.values[frame]);
        curve.setting->set(settings, curve.values[frame]);
        ++index;
      }
      check_values(step_, input_);
      require(accumulates(step_) == (accumulator_ != nullptr),
              "a control source cannot start or stop what the element learns from earlier frames: set the property");
      for (std::size_t index = 0; const Curve& curve : curves) good[index++] = curve.values[frame];
    } catch (const SettingsError& error) {
      objection = error.what();
      for (std::size_t index = 0; Curve & curve : curves)
        curve.setting->set(settings, curve.values[frame] = good[index++]);
    }
  }
  curves_ = std::make_shared<const std::vector<Curve>>(curves);
  earlier_provenance_.reset();
  return objection;
}

std::shared_ptr<const Provenance> Node::provenance_after(const Batch& input) {
  if (!input.provenance) return nullptr;
  if (std::exchange(earlier_provenance_, input.provenance) != input.provenance) {
    Provenance provenance{input.provenance->steps, input.provenance->revision + revision_};
    provenance.steps.push_back(step_);
    provenance_ = std::make_shared<Provenance>(std::move(provenance));
  }
  return provenance_;
}

void Node::defer(Task&& task, Batch&& batch, Results& results) const {
  batch.layout = link_.own_chain()->layout;
  for (const std::int64_t most = frames_per_batch(*batch.layout); batch.frames > most; batch.frames -= most) {
    results.emplace_back(batch).frames = task.frames = most;
    results.back().contents = deferred_contents(Task(task));
    task.first_frame += most;
    batch.first_frame += most;
  }
  task.frames = batch.frames;
  batch.contents = batch.frames > 0 ? deferred_contents(std::move(task)) : nullptr;
  results.push_back(std::move(batch));
}

void Node::drain_queue(Results& results) {
  while (std::optional<RowQueue::Ready> ready = queue_->take())
    defer({link_.own_chain(), std::move(ready->operand)}, std::move(ready->batch), results);
}

void Node::push(Batch&& input, Results& results) {
  const std::shared_ptr<const std::vector<Curve>> curves = std::exchange(curves_, nullptr);
  if (accumulator_) return accumulator_->add(input, link_, results);
  if (queue_) {
    queue_->push(input);
    return drain_queue(results);
  }
  Task task = input.frames > 0 ? link_.task_for(input) : Task{};
  if (curves && task.chain) task.controls.push_back({task.chain->recipe.steps.size() - 1, task.first_frame, curves});
  input.provenance = provenance_after(input);
  defer(std::move(task), std::move(input), results);
}

void Node::flush(Results& results) {
  if (accumulator_) accumulator_->flush(results);
}

void Node::finish(Results& results) {
  if (accumulator_) accumulator_->finish(results);
  if (!queue_) return;
  queue_->end();
  drain_queue(results);
  reset();
}

void Node::reset() {
  if (accumulator_) accumulator_->reset();
  if (queue_) queue_ = RowQueue(queue_->neighbours(), input_.frame_bytes());
}

}  // namespace spectral
