#include "cpu/executable.h"

#include <algorithm>

namespace spectral::cpu {
namespace {

// The one that a kernel reads. The source's keeps its padding, and the others take turns, to stay in the cache.
constexpr std::size_t kBuffers = 3;
std::size_t buffer_of(std::size_t kernel) { return kernel == 0 ? 0 : 1 + kernel % 2; }

}  // namespace

void clear_upper_halves() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

RowLoop::RowLoop(const Program& program)
    : loader_(program.source.make_loader ? program.source.make_loader() : nullptr),
      row_floats_{program.source.row_bytes / 4} {
  for (std::size_t index = 0; index < program.stages.size(); ++index) {
    if (!program.stages[index].make_kernel) continue;
    std::unique_ptr<Kernel> kernel = program.stages[index].make_kernel();
    if (kernel->is_only_shift() && !kernels_.empty() && kernels_.back()->take_over_shift()) continue;
    batch_rows_ = std::max(batch_rows_, kernel->batch_rows());
    kernels_.push_back(std::move(kernel));
    stages_.push_back(index);
    row_floats_.push_back(program.stages[index].row_bytes / 4);
  }
  if (kernels_.empty()) return;
  if (program.source.nonzero_samples > 0) kernels_.front()->expect_zeros_after(program.source.nonzero_samples);
  has_raw_rows_ = loader_ && !program.stages.back().reads_source && loader_->plain_window() != nullptr &&
                  kernels_.front()->take_over_window(loader_->plain_window());
  Int64 floats[kBuffers] = {};
  for (std::size_t index = loader_ && !has_raw_rows_ ? 0 : 1; index < kernels_.size(); ++index)
    floats[buffer_of(index)] = std::max<Int64>(floats[buffer_of(index)], batch_rows_ * odd_lines(row_floats_[index]));
  for (const Int64 count : floats) buffers_.emplace_back(count);
}

void RowLoop::start(const Job& job, const SourceArgs& source) {
  if (loader_) {
    loader_->start(source, job.rows());
  } else {
    dense_rows_ = source.as<const float*>();
  }
}

void RowLoop::run_stage(const Job& job, std::size_t index, RowSpan<const float> in, RowSpan<float> out, int count) {
  const Stage& stage = job.program.stages[stages_[index]];
  if (!stage.is_per_frame) return kernels_[index]->run(stage.values.data(), in, out, count);
  kernels_[index]->run_each({job.values_of(stages_[index]), stage.values.size(), job.program.rows_per_frame}, in, out,
                            count);
}

void RowLoop::run(const Job& job, int first, int end) {
  const RowSpan<float> output{reinterpret_cast<float*>(job.output), row_floats_.back()};
  for (; first < end; first += batch_rows_) {
    const int count = std::min(batch_rows_, end - first);
    const auto rows_before = [&](std::size_t kernel) {
      return kernel < kernels_.size()
                 ? RowSpan<float>{buffers_[buffer_of(kernel)].get(), odd_lines(row_floats_[kernel]), first,
                                  output[first], output.pitch}
                 : RowSpan<float>{output[first], output.pitch};
    };
    RowSpan<const float> in{nullptr, row_floats_.front()};
    if (has_raw_rows_) {
      const RowSpan<float> out = rows_before(1);
      for (int row = 0; row < count; ++row) {
        run_stage(job, 0, {loader_->samples(first + row), 0, first + row},
                  {out[row], out.pitch, first + row, out.result(row), out.result_pitch}, 1);
      }
      in = {out.data, out.pitch};
    } else if (loader_) {
      const RowSpan<float> loaded = rows_before(0);
      if (kernels_.empty()) std::fill_n(loaded.data, count * loaded.pitch, 0.0F);
      loader_->load(first, count, loaded);
      in = {loaded.data, loaded.pitch};
      if (!kernels_.empty()) kernels_.back()->take_source(in);
    } else {
      in.data = dense_rows_ + first * in.pitch;
    }
    for (std::size_t index = has_raw_rows_ ? 1 : 0; index < kernels_.size(); ++index) {
      const RowSpan<float> out = rows_before(index + 1);
      run_stage(job, index, {in.data, in.pitch, first}, out, count);
      in = {out.data, out.pitch};
    }
    clear_upper_halves();
  }
}

}  // namespace spectral::cpu
