#include "cuda/staged.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "cuda/cufft_batch.h"
#include "cuda/kernel.h"
#include "cuda/trace.h"

namespace spectral::cuda {
namespace {

// Where nothing is kept between kernels, chunks only keep thread numbers within 32 bits.
constexpr Int64 kUnbufferedChunkBytes = Int64{1} << 30;
// Each chunk costs about 10 microseconds of launches, which is more than staying in the L2 cache saves. So chunks are
// large, but for jobs of any size, which would each pay for a whole one.
constexpr Int64 kSmallChunkBytes = 4 << 20;
constexpr Int64 kLargeChunkBytes = 256 << 20;
// Smaller jobs, which are all those of a stream, share one cuFFT plan, and so round alike however the rows are split.
constexpr Int64 kLargeJobBytes = kRepeatableJobBytes + 1;

bool has_transform(const Program& program) { return std::ranges::any_of(program.stages, is_transform); }

bool is_buffered(const Program& program) { return has_transform(program) || program.stages.size() > 1; }

int rows_in(Int64 bytes, const Program& program) {
  return static_cast<int>(
      std::clamp<Int64>(bytes / std::max(program.source.row_bytes, program.output_row_bytes() / 2), 1, 1 << 24));
}

// The largest chunk that divides `rows` evenly, or nearly.
int even_chunk(int rows, const Program& program) {
  return divide_up(rows, divide_up(rows, rows_in(kLargeChunkBytes, program)));
}

// Alternating signs in the window shift an even IQ spectrum by half its length, which saves a pass over the bins.
Program with_shift_in_window(Program program) {
  if (!program.source.shifting_code || program.stages.size() != 2 || !program.stages[1].only_shifts) return program;
  program.source.code = program.source.shifting_code;
  program.stages.pop_back();
  return program;
}

// The kernels and buffers for chunks of one size.
class Chunks {
 public:
  Chunks(const Program& program, const std::shared_ptr<Context>& context, int rows)
      : context_(context), chunk_rows_(rows), row_bytes_{program.source.row_bytes} {
    if (program.source.code) {
      const LoadCode load = program.source.code();
      tables_.emplace(*context, load);
      gather_.emplace(*context, gather_source(load, row_bytes_[0]));
      if (load.removes_mean) {
        find_means_.emplace(*context, means_source(load, row_bytes_[0]));
        means_ = context->allocate(chunk_rows_ * sizeof(Complex<float>));
      }
    }
    for (const Stage& stage : program.stages) {
      row_bytes_.push_back(stage.row_bytes);
      if (is_transform(stage)) {
        stages_.emplace_back(cufft_for(stage.transform->shape));
      } else {
        stages_.emplace_back(Kernel(*context, lone_stage_source(stage), {&stage, 1}, stages_.size()));
      }
    }
    if (!is_buffered(program)) return;
    for (auto& buffer : buffers_) buffer = context->allocate_zeros(chunk_rows_ * std::ranges::max(row_bytes_));
  }

  int rows() const { return chunk_rows_; }
  int kernels() const { return static_cast<int>(stages_.size()) + (gather_ ? 1 : 0) + (find_means_ ? 1 : 0); }

  // The context is current.
  void run(const Job& job, const SourceArgs& source, int first, int rows) const {
    Byte* const output = job.output + first * row_bytes_.back();
    const auto before_stage = [&](std::size_t index) {
      return index == stages_.size() ? output : reinterpret_cast<Byte*>(buffers_[index % 2].get());
    };
    if (gather_) {
      Launch launch = tables_->launch(first, rows, before_stage(0));
      launch.means = reinterpret_cast<Complex<float>*>(means_.get());
      if (find_means_) find_means_->launch(source.data(), launch, nullptr, job.stream);
      gather_->launch(source.data(), launch, nullptr, job.stream);
    }
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      Byte* const out = before_stage(index + 1);
      if (const auto* kernel = std::get_if<Kernel>(&stages_[index])) {
        const Byte* in =
            index == 0 && !gather_ ? source.as<const Byte*>() + first * row_bytes_[0] : before_stage(index);
        kernel->launch(&in, {.output = out, .first_row = first, .rows = rows}, &job, job.stream);
        continue;
      }
      // cuFFT always does a whole chunk: a plan for fewer rows might round differently.
      Byte* const whole =
          out != output || rows == chunk_rows_ ? out : reinterpret_cast<Byte*>(buffers_[(index + 1) % 2].get());
      std::get<const CufftBatch*>(stages_[index])->run(before_stage(index), whole, job.stream);
      if (whole != out) context_->copy({out, whole, static_cast<std::size_t>(rows * row_bytes_.back())}, job.stream);
    }
  }

 private:
  // Transforms of one size share a cuFFT plan.
  const CufftBatch* cufft_for(const TransformShape& shape) {
    return &cuffts_.try_emplace({shape.width, shape.height, shape.iq}, context_, shape, chunk_rows_).first->second;
  }

  std::shared_ptr<Context> context_;
  int chunk_rows_;
  std::vector<Int64> row_bytes_;  // What the source gives, and then each stage.
  std::optional<LoadTables> tables_;
  std::optional<Kernel> find_means_;
  std::optional<Kernel> gather_;
  std::map<std::array<int, 3>, CufftBatch> cuffts_;
  std::vector<std::variant<Kernel, const CufftBatch*>> stages_;
  std::shared_ptr<std::byte> means_;
  std::shared_ptr<std::byte> buffers_[2];
};

class Staged final : public Executable {
 public:
  Staged(Program program, const std::shared_ptr<Context>& context, std::string reason)
      : program_(std::move(program)),
        context_(context),
        reason_(std::move(reason)),
        usual_(program_, context,
               !is_buffered(program_) ? rows_in(kUnbufferedChunkBytes, program_)
               : program_.is_of_tiles ? even_chunk(program_.rows_per_frame, program_)
                                      : rows_in(kSmallChunkBytes, program_)) {}

  Route route() const override { return {has_transform(program_) ? "cufft" : "fused", usual_.kernels(), reason_}; }

  void run(const Job& job) override {
    const TraceRange range(program_.name.c_str());
    const Current current = context_->make_current();
    const SourceArgs source = job.source();
    const int all = job.rows();
    if (!large_ && all * program_.source.row_bytes >= kLargeJobBytes && even_chunk(all, program_) > usual_.rows())
      large_.emplace(program_, context_, even_chunk(all, program_));
    for (int first = 0; first < all;) {
      const Chunks& chunks = large_ && 4 * Int64{all - first} > 3 * Int64{large_->rows()} ? *large_ : usual_;
      const int rows = std::min(chunks.rows(), all - first);
      chunks.run(job, source, std::exchange(first, first + rows), rows);
    }
  }

 private:
  Program program_;
  std::shared_ptr<Context> context_;
  std::string reason_;
  Chunks usual_;
  std::optional<Chunks> large_;  // Made for the first large job.
};

}  // namespace

std::unique_ptr<Executable> compile_staged(const Program& program, const std::shared_ptr<Context>& context,
                                           std::string reason) {
  return std::make_unique<Staged>(with_shift_in_window(program), context, std::move(reason));
}

}  // namespace spectral::cuda
