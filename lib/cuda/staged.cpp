#include "cuda/staged.h"

#include <algorithm>
#include <optional>

#include "cuda/cufft_batch.h"
#include "cuda/kernel.h"

namespace spectral::cuda {
namespace {

// With no transform, nothing is kept between kernels, and chunks only keep thread numbers within 32 bits.
constexpr Int64 kUnbufferedChunkBytes = Int64{1} << 30;

bool has_transform(const Program& program) {
  return std::ranges::any_of(program.stages,
                             [](const Stage& stage) { return std::holds_alternative<TransformStage>(stage); });
}

// A chunk's rows and its spectra fit in the L2 cache together.
int chunk_rows(const Program& program, const Context& context) {
  const Int64 bytes =
      has_transform(program) ? context.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 3 : kUnbufferedChunkBytes;
  const auto most = static_cast<int>(std::clamp<Int64>(bytes / row_bytes(program.source), 1, 1 << 20));
  return program.fixed_rows > 0 ? divide_up(program.fixed_rows, divide_up(program.fixed_rows, most)) : most;
}

class Staged final : public Executable {
 public:
  Staged(const Program& program, const std::shared_ptr<Context>& context)
      : context_(context), chunk_rows_(chunk_rows(program, *context)), row_bytes_{row_bytes(program.source)} {
    if (const std::optional<LoadPiece> load = load_piece_of(program.source)) {
      tables_.emplace(*context, *load);
      gather_.emplace(*context, gather_source(*load, row_bytes_[0]));
      if (load->removes_mean) {
        find_means_.emplace(*context, means_source(*load, row_bytes_[0]));
        means_ = context->allocate(chunk_rows_ * sizeof(Complex<float>));
      }
    }
    for (const Stage& stage : program.stages) {
      row_bytes_.push_back(row_bytes(stage));
      if (const auto* transform = std::get_if<TransformStage>(&stage)) {
        cufft_.emplace(context, transform->shape, chunk_rows_);
        steps_.emplace_back();
      } else {
        steps_.emplace_back(Kernel(*context, lone_step_source(step_piece_of(stage))));
      }
    }
    if (!cufft_) return;
    for (auto& buffer : buffers_) buffer = context->allocate_zeros(chunk_rows_ * std::ranges::max(row_bytes_));
  }

  std::string_view route() const override { return cufft_ ? "cufft" : "fused"; }

  void run(const Job& job) override {
    const Current current = context_->make_current();
    for (int first = 0; first < job.rows; first += chunk_rows_)
      run_chunk(job, first, std::min(chunk_rows_, job.rows - first));
  }

 private:
  void run_chunk(const Job& job, int first, int rows) const {
    Byte* const output = job.output + first * row_bytes_.back();
    const auto before_step = [&](std::size_t index) {
      return index == steps_.size() ? output : reinterpret_cast<Byte*>(buffers_[index % 2].get());
    };
    if (gather_) {
      Launch launch = tables_->launch(first, rows, before_step(0));
      launch.means = reinterpret_cast<Complex<float>*>(means_.get());
      if (find_means_) find_means_->launch(job.source, launch, {}, job.stream);
      gather_->launch(job.source, launch, {}, job.stream);
    }
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Byte* const out = before_step(index + 1);
      if (steps_[index]) {
        const Byte* in =
            index == 0 && !gather_ ? std::get<const Byte*>(job.source) + first * row_bytes_[0] : before_step(index);
        steps_[index]->launch(in, {.output = out, .rows = rows}, job.stages.subspan(index, 1), job.stream);
      } else if (out != output || rows == chunk_rows_) {
        cufft_->run(before_step(index), out, job.stream);
      } else {
        // cuFFT always does a whole chunk: a plan for fewer rows might round differently.
        auto* const spare = reinterpret_cast<Byte*>(buffers_[(index + 1) % 2].get());
        cufft_->run(before_step(index), spare, job.stream);
        context_->copy({output, spare, static_cast<std::size_t>(rows * row_bytes_.back())}, job.stream);
      }
    }
  }

  std::shared_ptr<Context> context_;
  int chunk_rows_;
  std::vector<Int64> row_bytes_;  // What the source gives, and then each stage.
  std::optional<LoadTables> tables_;
  std::optional<Kernel> find_means_;
  std::optional<Kernel> gather_;
  std::optional<CufftBatch> cufft_;
  std::vector<std::optional<Kernel>> steps_;  // Empty for the transform.
  std::shared_ptr<std::byte> means_;
  std::shared_ptr<std::byte> buffers_[2];
};

}  // namespace

std::unique_ptr<Executable> compile_staged(const Program& program, const std::shared_ptr<Context>& context) {
  return std::make_unique<Staged>(program, context);
}

}  // namespace spectral::cuda
