#include "cuda/staged.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "cuda/cufft_batch.h"
#include "cuda/kernel.h"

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
  return static_cast<int>(std::clamp<Int64>(
      bytes / std::max(row_bytes(program.source), program.stages.empty() ? 0 : row_bytes(program.stages.back()) / 2), 1,
      1 << 24));
}

// The largest chunk that divides `rows` evenly, or nearly.
int even_chunk(int rows, const Program& program) {
  return divide_up(rows, divide_up(rows, rows_in(kLargeChunkBytes, program)));
}

// Alternating signs in the window shift an even IQ spectrum by half its length, which saves a pass over the bins.
Program with_shift_in_window(Program program) {
  auto* const frames = std::get_if<FrameSource>(&program.source);
  const auto* const bins = program.stages.size() == 2 ? std::get_if<BinStage>(&program.stages[1]) : nullptr;
  if (frames == nullptr || bins == nullptr || frames->shape.fft_size % 2 != 0 ||
      bins->shape != BinShape{.transform = {frames->shape.fft_size, 1, 1}, .width = frames->shape.fft_size}) {
    return program;
  }
  frames->window.resize(frames->shape.size, frames->window[0]);
  frames->shape.windowed = 1;
  for (int at = 1 - frames->shape.offset % 2; at < frames->shape.size; at += 2) frames->window[at] *= -1;
  program.stages.pop_back();
  return program;
}

// The kernels and buffers for chunks of one size.
class Chunks {
 public:
  Chunks(const Program& program, const std::shared_ptr<Context>& context, int rows)
      : context_(context), chunk_rows_(rows), row_bytes_{row_bytes(program.source)} {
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
        if (!cufft_) cufft_.emplace(context, transform->shape, chunk_rows_);
        steps_.emplace_back();
      } else {
        steps_.emplace_back(Kernel(*context, lone_step_source(step_piece_of(stage)), {&stage, 1}));
      }
    }
    if (!is_buffered(program)) return;
    for (auto& buffer : buffers_) buffer = context->allocate_zeros(chunk_rows_ * std::ranges::max(row_bytes_));
  }

  int rows() const { return chunk_rows_; }

  // The context is current.
  void run(const Job& job, int first, int rows) const {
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
        steps_[index]->launch(in, {.output = out, .first_row = first, .rows = rows}, job.stages.subspan(index, 1),
                              job.stream);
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

 private:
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

class Staged final : public Executable {
 public:
  Staged(Program program, const std::shared_ptr<Context>& context)
      : program_(std::move(program)),
        context_(context),
        usual_(program_, context,
               !is_buffered(program_)    ? rows_in(kUnbufferedChunkBytes, program_)
               : program_.fixed_rows > 0 ? even_chunk(program_.fixed_rows, program_)
                                         : rows_in(kSmallChunkBytes, program_)) {}

  std::string_view route() const override { return has_transform(program_) ? "cufft" : "fused"; }

  void run(const Job& job) override {
    const Current current = context_->make_current();
    if (!large_ && job.rows * row_bytes(program_.source) >= kLargeJobBytes &&
        even_chunk(job.rows, program_) > usual_.rows())
      large_.emplace(program_, context_, even_chunk(job.rows, program_));
    for (int first = 0; first < job.rows;) {
      const Chunks& chunks = large_ && 4 * Int64{job.rows - first} > 3 * Int64{large_->rows()} ? *large_ : usual_;
      const int rows = std::min(chunks.rows(), job.rows - first);
      chunks.run(job, std::exchange(first, first + rows), rows);
    }
  }

 private:
  Program program_;
  std::shared_ptr<Context> context_;
  Chunks usual_;
  std::optional<Chunks> large_;  // Made for the first large job.
};

}  // namespace

std::unique_ptr<Executable> compile_staged(const Program& program, const std::shared_ptr<Context>& context) {
  return std::make_unique<Staged>(with_shift_in_window(program), context);
}

}  // namespace spectral::cuda
