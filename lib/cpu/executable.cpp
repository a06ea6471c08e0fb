#include "cpu/executable.h"

#include <algorithm>

namespace spectral::cpu {

Batched::Batched(const Program& program)
    : loader_(std::visit([](const auto& source) { return make_loader(source); }, program.source)),
      row_floats_{row_bytes(program.source) / 4} {
  for (const Stage& stage : program.stages) {
    kernels_.push_back(std::visit([](const auto& kind) { return make_kernel(kind); }, stage));
    batch_rows_ = std::max(batch_rows_, kernels_.back()->batch_rows());
    row_floats_.push_back(row_bytes(stage) / 4);
  }
  if (const auto* frames = std::get_if<FrameSource>(&program.source); frames != nullptr && !kernels_.empty())
    kernels_.front()->expect_zeros_after(frames->shape.offset + frames->shape.size);
  for (std::size_t index = 0; index < kernels_.size(); ++index)
    buffers_.emplace_back(index == 0 && !loader_ ? 0 : batch_rows_ * odd_lines(row_floats_[index]));
}

void Batched::start(const Job& job) {
  if (loader_) loader_->start(job.source, job.rows);
}

void Batched::run(const Job& job, int first, int end) {
  const Batch<float> output{reinterpret_cast<float*>(job.output), row_floats_.back()};
  for (; first < end; first += batch_rows_) {
    const int count = std::min(batch_rows_, end - first);
    const auto rows_before = [&](std::size_t kernel) {
      return kernel < kernels_.size() ? Batch<float>{buffers_[kernel].get(), odd_lines(row_floats_[kernel]), first,
                                                     output[first], output.pitch}
                                      : Batch<float>{output[first], output.pitch};
    };
    Batch<const float> in{nullptr, row_floats_.front()};
    if (loader_) {
      const Batch<float> loaded = rows_before(0);
      if (kernels_.empty()) std::fill_n(loaded.data, count * loaded.pitch, 0.0F);
      loader_->load(first, count, loaded);
      in = {loaded.data, loaded.pitch};
    } else {
      in.data = reinterpret_cast<const float*>(std::get<const Byte*>(job.source)) + first * in.pitch;
    }
    for (std::size_t index = 0; index < kernels_.size(); ++index) {
      const Batch<float> out = rows_before(index + 1);
      kernels_[index]->run(job.stages[index], {in.data, in.pitch, first}, out, count);
      in = {out.data, out.pitch};
    }
  }
}

}  // namespace spectral::cpu
