#include "core/pass_runner.h"

#include <atomic>
#include <cstring>

#include "core/compiled_recipe.h"
#include "cpu/executable.h"

namespace spectral {

void PassRunner::load(std::string_view name, PassCode code) {
  const auto [launcher, is_new] = launchers_.try_emplace(name);
  if (!is_new) return;
  if (gpu_) launcher->second = load_pass(code, gpu_);
  codes_.push_back(std::move(code));
}

CompiledRecipe& PassRunner::compile(const Recipe& recipe) {
  const auto plan = std::make_shared<CompiledRecipe>(recipe, gpu_, crew_.size());
  memory_.push_back(plan);
  return *plan;
}

void PassRunner::start(void* stream) {
  stream_ = stream;
  kernels_ = 0;
}

void PassRunner::run(CompiledRecipe& plan, const Input& input, void* output) {
  plan.run(input, output, stream_);
  kernels_ += plan.route().kernels;
}

void PassRunner::copy(void* to, const void* from, Int64 bytes) {
  if (gpu_) return gpu_->copy({to, from, static_cast<std::size_t>(bytes)}, stream_);
  std::memcpy(to, from, bytes);
}

void PassRunner::share_lines(int lines, const std::function<void(int, int)>& work) {
  const int threads = lines > 1 ? crew_.size() : 1;
  const int share = threads == 1 ? lines : divide_up(lines, 4 * threads);
  std::atomic<int> next = 0;
  const auto take_shares = [&](int /*thread*/) {
    for (int first = 0; (first = next.fetch_add(share)) < lines;) work(first, std::min(first + share, lines));
    cpu::clear_upper_halves();
  };
  threads == 1 ? take_shares(0) : crew_.run(std::cref(take_shares));
}

}  // namespace spectral
