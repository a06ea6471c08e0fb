#include <spectral/plan.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "core/cuda_module.h"
#include "core/lower.h"
#include "core/moved.h"
#include "cpu/threads.h"
#include "spectral/require.h"
#include "steps/average/averaging.h"

namespace spectral {
namespace {

bool same_shape(const Stage& a, const Stage& b) {
  return a.index() == b.index() && std::visit(
                                       [&]<class Kind>(const Kind& stage) {
                                         if constexpr (requires { stage.table; }) {
                                           if (!std::ranges::equal(std::as_bytes(std::span(stage.table)),
                                                                   std::as_bytes(std::span(std::get<Kind>(b).table))))
                                             return false;
                                         }
                                         return stage.shape == std::get<Kind>(b).shape;
                                       },
                                       a);
}

bool same_shape(const Program& a, const Program& b) {
  return a.source == b.source &&
         std::ranges::equal(a.stages, b.stages, [](const Stage& x, const Stage& y) { return same_shape(x, y); });
}

void check_input(const Recipe& recipe, const Input& input) {
  require(input.index() == recipe.source.index(), "the input is not the kind of view that the recipe's source takes");
  if (const auto* view = std::get_if<SignalView>(&input)) {
    const auto& frames = std::get<Frames>(recipe.source);
    const std::int64_t count = frame_count(frames, view->length);
    require(view->first_frame >= 0 && view->frames >= 0 && view->frames <= count - view->first_frame, "a signal of ",
            view->length, " samples has ", count, " frames, not ", view->frames, " from ", view->first_frame, " on");
    const SampleRange read = samples_read(frames, view->first_frame, view->frames, view->length);
    require(read.begin == read.end || view->first_sample <= read.begin, "the view starts at sample ",
            view->first_sample, ", but its frames read from ", read.begin, " on");
    require(read.begin == read.end || view->data != nullptr, "the view's data is null, but its frames read samples");
  }
  if (const auto* view = std::get_if<RowsView>(&input))
    require(view->frames <= 0 || view->data != nullptr, "the view's data is null, but it has frames");
}

}  // namespace

struct Plan::State {
  Recipe recipe;
  Layout layout;
  std::vector<Program> programs;
  std::vector<std::unique_ptr<Executable>> executables;
  std::vector<Averaging> averagings;  // One for each, or none.

  // An average is summed in a fixed order if there is a `carry`.
  void run(const Input& input, std::optional<Carry> carry, void* output, void* stream);
};

Plan::Plan(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu, int threads) {
  require(threads >= 0 && threads <= 1024, "n-threads=", threads,
          " is out of range: use 1 to 1024, or 0 for every core");
  if (threads == 0) threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  Layout layout = layout_of(recipe);
  require(!std::holds_alternative<Rows>(recipe.source) || !recipe.steps.empty(), "a recipe on rows needs a step");
  state_ = std::make_unique<State>(State{recipe, std::move(layout), lower(recipe), {}});
  for (const Program& program : state_->programs) {
    state_->executables.push_back(gpu ? cuda_module().compile(program, gpu) : cpu::compile_threaded(program, threads));
    if (!state_->layout.is_counted) continue;
    state_->averagings.emplace_back(program,
                                    program.fixed_rows > 0 ? program.fixed_rows : state_->layout.rows_per_frame(),
                                    std::holds_alternative<Tiles>(recipe.source), gpu);
  }
}

Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

const Layout& Plan::layout() const { return unmoved(state_).layout; }

std::string_view Plan::route() const { return unmoved(state_).executables.front()->route(); }

bool Plan::update(const Recipe& recipe) {
  if (layout_of(recipe) != layout()) return false;
  std::vector<Program> programs = lower(recipe);
  if (!std::ranges::equal(programs, state_->programs,
                          [](const Program& a, const Program& b) { return same_shape(a, b); })) {
    return false;
  }
  state_->recipe = recipe;
  state_->programs = std::move(programs);
  return true;
}

void Plan::run(const Input& input, void* output, void* stream) {
  unmoved(state_).run(input, std::nullopt, output, stream);
}

void Plan::resume(const Input& input, const Carry& carry, void* output, void* stream) {
  require(layout().is_counted, "only a recipe that ends in an average can be resumed");
  require(carry.frames >= 0, "the carry's count of frames is negative: ", carry.frames);
  require(carry.frames == 0 || carry.earlier != nullptr, "the carry of the ", carry.frames, " earlier frames is null");
  require(carry.frames == 0 || carry.earlier != carry.later, "the earlier and the later carry are the same memory");
  state_->run(input, carry, output, stream);
}

void Plan::State::run(const Input& input, std::optional<Carry> carry, void* output, void* stream) {
  check_input(recipe, input);
  auto* to = static_cast<Byte*>(output);
  for (std::size_t part = 0; part < programs.size(); ++part) {
    const Program& program = programs[part];
    const Binding binding = bind_input(program.source, layout, input);
    require(binding.rows >= 0 && binding.rows <= 1 << 30, "one run takes 0 to 2^30 rows, not ", binding.rows);
    require(binding.rows > 0 || !carry, "an average is resumed with one frame or more");
    if (binding.rows == 0) continue;
    require(output != nullptr, "the output is null");
    const Job job{binding.args, program.stages, static_cast<int>(binding.rows), to, stream};
    if (averagings.empty()) {
      executables[part]->run(job);
    } else {
      averagings[part].run(*executables[part], job, carry,
                           [&](Int64 frame) { return bind_input(program.source, layout, input, frame).args; });
      if (carry) carry = averagings[part].after_own(*carry);
    }
    to += binding.rows * layout.row_bytes();
  }
}

}  // namespace spectral
