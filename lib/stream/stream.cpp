#include <spectral/stream.h>

#include "core/logging.h"
#include "core/pimpl.h"
#include "core/steps.h"
#include "stream/background.h"
#include "stream/head.h"
#include "stream/node.h"
#include "stream/placement.h"
#include "stream/streamed_recipe.h"

namespace spectral {
namespace {

// The observer of a stream that a program uses directly.
class LoggingObserver final : public Observer {
 public:
  ~LoggingObserver() override {
    for (const std::shared_future<void>& done : users_of_context_) done.wait();
  }

  void plan_started(const PlanReport& /*report*/) override {}
  void warn(const std::string& warning) override { write_log(LogTopic::backend, LogLevel::warning, warning); }
  std::optional<double> times_left() override { return std::nullopt; }
  void keep_context_until(std::shared_future<void> done) override {
    const std::scoped_lock lock(mutex_);
    users_of_context_.push_back(std::move(done));
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_future<void>> users_of_context_;
};

}  // namespace

struct Stream::State {
  StreamedRecipe checked;
  Embedding embedding;
  std::optional<Head> head{};  // Unless the source is Rows.
  std::vector<Node> nodes{};
  std::vector<Results> queues{};             // What waits for each node, and then what waits to be taken,
  std::size_t taken = 0;                     // of which so many have been.
  std::shared_ptr<const Layout> accepted{};  // That of the last rows, which need not be compared again.
  bool was_controlled = false;  // Whether the recipe has taken values from curves since the nodes were configured.

  Head& own_head() {
    require(head.has_value(), "this stream takes batches of rows");
    return *head;
  }

  // Takes what waits through the steps from `first` on. A batch that fails takes those behind it with it.
  void pass_on(std::size_t first) {
    try {
      for (std::size_t index = first; index < nodes.size(); queues[index++].clear()) {
        for (Batch& batch : queues[index]) nodes[index].push(std::move(batch), queues[index + 1]);
      }
    } catch (...) {
      for (Results& queue : std::span(queues).first(nodes.size())) queue.clear();
      throw;
    }
  }

  void push_rows(Batch&& rows) {
    nodes.front().push(std::move(rows), queues[1]);
    pass_on(1);
  }

  // Calls `action` on the head, or on each node in turn, and passes on what it gives.
  template <class Action>
  void at_head(const Action& action) {
    action(own_head(), queues[0]);
    pass_on(0);
  }

  template <class Action>
  void at_each_node(const Action& action) {
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      action(nodes[index], queues[index + 1]);
      pass_on(index + 1);
    }
  }

  // Batches without frames are of use only for their copy of the source.
  Batch* next_result() {
    Results& ready = queues.back();
    while (taken < ready.size()) {
      if (Batch& batch = ready[taken++]; batch.frames > 0 || embedding.copies_source) return &batch;
    }
    ready.clear();
    taken = 0;
    return nullptr;
  }

  void cut(Head::Ending ending) {
    if (head) at_head([&](Head& own, Results& results) { own.cut(ending, results); });
    if (ending != Head::Ending::none) at_each_node(std::mem_fn(&Node::finish));
  }

  void configure() {
    const Source& source = checked.recipe.source;
    const std::vector<Step>& steps = checked.recipe.steps;
    const auto name_of = [&](const Description& description, bool is_first) {
      return embedding.name.empty() ? description.name : is_first ? embedding.name : "";
    };
    if (!head && !std::holds_alternative<Rows>(source)) head.emplace();
    if (head) {
      head->configure(source, embedding, name_of(description_of(source), true),
                      embedding.copies_source || checked.layouts.back().content == Content::samples ||
                          std::ranges::any_of(steps, reads_pictures));
    }
    nodes.resize(steps.size());
    queues.resize(steps.size() + 1);
    at_each_node([&](Node& node, Results& results) {
      const std::size_t index = &node - nodes.data();
      node.configure(steps[index], checked.layouts[index], embedding,
                     name_of(description_of(steps[index]), !head && index == 0), results);
    });
  }

  void check_rows(const Batch& rows) {
    require(!head, "this stream takes ", checked.layouts[0].dimensions == 1 ? "samples" : "pictures", ", not rows");
    require(rows.layout && (rows.layout == accepted || *rows.layout == checked.layouts[0]),
            "the batch has another layout than the stream's source");
    if (rows.layout != accepted) accepted = rows.layout;
    require(rows.frames == 0 || (rows.frames > 0 && rows.contents), "the batch has ", rows.frames,
            " frames, and no data for them");
  }
};

Stream::Stream(const Recipe& recipe, const Placement& placement)
    : state_(std::make_unique<State>(
          State{{recipe, {}}, {.placement = placement, .observer = std::make_shared<LoggingObserver>()}})) {
  check_ranges(placement_description(), &placement);
  if (placement.backend == Backend::cuda) open_gpu(placement);
  guard_exit();
  state_->configure();
}

Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

const Layout& Stream::layout() const { return unmoved(state_).checked.layouts.back(); }

std::span<std::byte> Stream::push_uninitialized(std::size_t bytes) {
  return unmoved(state_).own_head().history().grow(bytes);
}

void Stream::push(std::span<const std::byte> samples) {
  std::copy_n(samples.data(), samples.size(), push_uninitialized(samples.size()).data());
}

void Stream::push(const Block& samples, std::size_t bytes) {
  require(samples.data != nullptr || bytes == 0, "the samples are null");
  ByteHistory& history = unmoved(state_).own_head().history();
  if (bytes == 0) return;
  history.borrow(CallerStream::on(samples.gpu) ? samples : download({samples}, bytes), bytes);
  state_->cut(Head::Ending::none);
}

void Stream::push(const PictureView& picture) {
  require(picture.pictures == 1, "a stream takes one picture at a time, not a batch of ", picture.pictures);
  PictureBlocks blocks;
  std::ranges::transform(picture.components, blocks.begin(), [](const ComponentView& view) {
    return ComponentBlock{{{std::shared_ptr<void>(), static_cast<const std::byte*>(view.data)}}, view.stride};
  });
  unmoved(state_).at_head([&](Head& head, Results& results) { head.push(blocks, true, results); });
}

void Stream::push(const PictureBlocks& picture) {
  unmoved(state_).at_head([&](Head& head, Results& results) { head.push(picture, false, results); });
}

void Stream::push(Batch rows) {
  unmoved(state_).check_rows(rows);
  if (std::exchange(state_->was_controlled, false)) state_->configure();
  state_->push_rows(std::move(rows));
}

std::optional<Batch> Stream::take() {
  State& state = unmoved(state_);
  Batch* batch = state.next_result();
  if (batch == nullptr && state.head) {
    state.cut(Head::Ending::none);
    batch = state.next_result();
  }
  if (batch == nullptr) return std::nullopt;
  std::optional<Batch> result = std::move(*batch);
  // For a caller that never asks once more than there is.
  if (Results& ready = state.queues.back(); 2 * state.taken >= ready.size())
    ready.erase(ready.begin(), ready.begin() + static_cast<std::ptrdiff_t>(std::exchange(state.taken, 0)));
  return result;
}

void Stream::flush() {
  unmoved(state_).cut(Head::Ending::none);
  state_->at_each_node(std::mem_fn(&Node::flush));
}

void Stream::finish() {
  unmoved(state_).cut(Head::Ending::signal);
  if (state_->head) state_->head->reset();
}

void Stream::reset() {
  State& state = unmoved(state_);
  if (state.head) state.head->reset();
  for (Node& node : state.nodes) node.reset();
  for (Results& queue : state.queues) queue.clear();
  state.taken = 0;
}

void Stream::update(const Recipe& recipe) {
  State& state = unmoved(state_);
  const Recipe& old = state.checked.recipe;
  require(recipe.source.index() == old.source.index() &&
              std::ranges::equal(recipe.steps, old.steps, {}, &Step::index, &Step::index),
          "a stream keeps its kinds of source and steps: make a new one");
  StreamedRecipe next(recipe, state.checked.files);
  state.cut(state.head ? state.head->ending_for(next.recipe.source) : Head::Ending::none);
  state.checked = std::move(next);
  state.accepted.reset();
  state.configure();
}

void StreamAccess::embed(Stream& stream, const Embedding& embedding) {
  unmoved(stream.state_).embedding = embedding;
  stream.state_->configure();
}

std::shared_ptr<Gpu> StreamAccess::input_gpu(Stream& stream) { return unmoved(stream.state_).own_head().input_gpu(); }

void StreamAccess::push_copy(Stream& stream, const std::vector<Plane>& planes, const PictureArrangement& arrangement) {
  unmoved(stream.state_).at_head([&](Head& head, Results& results) { head.push_copy(planes, arrangement, results); });
}

std::string StreamAccess::push_controlled(Stream& stream, Batch rows, std::vector<Curve>& curves) {
  Stream::State& state = unmoved(stream.state_);
  state.check_rows(rows);
  std::string objection = state.nodes.front().follow(curves);
  for (const Curve& curve : curves)
    curve.setting->set(address_of(state.checked.recipe.steps.front()), curve.values.back());
  state.was_controlled = true;
  state.push_rows(std::move(rows));
  return objection;
}

}  // namespace spectral
