#include "cuda/staged.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "cuda/chain_source.h"
#include "cuda/cufft_batch.h"
#include "cuda/kernel.h"
#include "cuda/trace.h"

namespace spectral::cuda {
namespace {

// Where nothing is kept between kernels, chunks only keep thread numbers within 32 bits.
constexpr Int64 kUnbufferedChunkBytes = Int64{1} << 30;
// Each kernel leaves the GPU idle as it starts and ends, which costs more than staying in the L2 cache saves. So chunks
// are large, once a job has shown that they are worth their memory.
constexpr Int64 kSmallChunkBytes = 16 << 20;
constexpr Int64 kLargeChunkBytes = 256 << 20;
constexpr Int64 kLargeJobBytes = 64 << 20;

class Staged final : public Executable {
 public:
  Staged(const Program& program, const std::shared_ptr<Context>& context, std::string reason)
      : context_(context), reason_(std::move(reason)), source_row_bytes_(program.source.row_bytes) {
    ChainSource chain =
        chain_source(program, context->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    if (chain.load) tables_.emplace(*context, *chain.load);
    bool needs_single_rows = false;
    for (const ChainLink& link : chain.links) {
      widest_row_ = std::max(widest_row_, link.row_bytes);
      const auto* shape = std::get_if<TransformShape>(&link.work);
      has_cufft_ |= shape != nullptr;
      needs_single_rows |= shape != nullptr && !CufftBatch::keeps_rows_apart(*shape);
    }
    const bool is_buffered = chain.links.size() > 1;
    const int rows = needs_single_rows     ? 1
                     : !is_buffered        ? rows_in(kUnbufferedChunkBytes)
                     : program.is_of_tiles ? even_chunk(program.rows_per_frame)
                                           : rows_in(kSmallChunkBytes);
    for (ChainLink& link : chain.links) add(program, std::move(link), rows);
    make_room(rows);
  }

  Route route() const override { return {has_cufft_ ? "cufft" : "fused", static_cast<int>(links_.size()), reason_}; }

  void run(const Job& job) override {
    const TraceRange range(job.program.name.c_str());
    const Current current = context_->make_current();
    const int all = job.rows();
    if (!has_cufft_ && all * source_row_bytes_ > kLargeJobBytes && !std::exchange(has_grown_, true) &&
        even_chunk(all) > chunk_rows_) {
      // Earlier jobs may still be using the present room.
      outgrown_ = std::move(room_);
      make_room(even_chunk(all));
    }
    const SourceArgs source = job.source();
    for (int first = 0; first < all; first += chunk_rows_)
      run_chunk(job, source, first, std::min(chunk_rows_, all - first));
  }

 private:
  struct Link {
    std::variant<Kernel, CufftBatch> work;
    Int64 row_bytes;
    Int64 note_bytes = 0;
    std::shared_ptr<const Complex<float>> twiddles{};
    bool reads_source = false;
  };

  struct Room {
    std::array<std::shared_ptr<std::byte>, 2> buffers;  // Links write to them in turn.
    std::shared_ptr<std::byte> summaries;
    std::vector<std::shared_ptr<std::byte>> notes;  // For each link.
  };

  int rows_in(Int64 bytes) const {
    return static_cast<int>(std::clamp<Int64>(bytes / std::max(source_row_bytes_, widest_row_), 1, 1 << 24));
  }

  // The largest chunk that divides `rows` evenly, or nearly.
  int even_chunk(int rows) const { return divide_up(rows, divide_up(rows, rows_in(kLargeChunkBytes))); }

  void add(const Program& program, ChainLink link, int rows) {
    if (const auto* shape = std::get_if<TransformShape>(&link.work))
      return links_.push_back({CufftBatch(context_, *shape, rows), link.row_bytes});
    const auto& source = std::get<KernelSource>(link.work);
    const std::span stages = std::span(program.stages).subspan(link.first_stage, link.stages);
    links_.push_back({Kernel(*context_, source, link.first_stage, link.stages), link.row_bytes, source.note_bytes,
                      context_->upload(link.twiddles), !stages.empty() && stages.back().reads_source});
  }

  void make_room(int rows) {
    Room room;
    std::array<Int64, 2> bytes{};
    for (int turn = 0; const Link& link : links_) {
      room.notes.push_back(link.note_bytes > 0 ? context_->allocate_zeros(rows * link.note_bytes) : nullptr);
      if (link.row_bytes == 0 && !room.summaries) room.summaries = context_->allocate(rows * sizeof(Complex<float>));
      if (link.row_bytes == 0 || (&link == &links_.back() && !has_cufft_)) continue;
      bytes.at(turn) = std::max(bytes.at(turn), link.row_bytes);
      turn = 1 - turn;
    }
    for (const int turn : {0, 1}) {
      if (bytes.at(turn) > 0) room.buffers.at(turn) = context_->allocate_zeros(rows * bytes.at(turn));
    }
    room_ = std::move(room);
    chunk_rows_ = rows;
  }

  void run_chunk(const Job& job, const SourceArgs& source, int first, int rows) const {
    Byte* const output = job.output + first * links_.back().row_bytes;
    // Null while the source has yet to be loaded.
    const Byte* in = tables_ ? nullptr : source.as<const Byte*>() + first * source_row_bytes_;
    Launch launch = tables_ ? tables_->launch(first, rows, nullptr) : Launch{.first_row = first, .rows = rows};
    launch.summaries = reinterpret_cast<Complex<float>*>(room_.summaries.get());
    for (int index = 0, turn = 0; const Link& link : links_) {
      auto* const buffer = reinterpret_cast<Byte*>(room_.buffers.at(turn).get());
      launch.output = &link == &links_.back() ? output : buffer;
      launch.input = in;
      launch.twiddles = link.twiddles.get();
      if (const auto& notes = room_.notes[index++]) launch.notes = reinterpret_cast<Byte*>(notes.get());
      if (const auto* kernel = std::get_if<Kernel>(&link.work)) {
        kernel->launch(in == nullptr || link.reads_source ? source.data() : static_cast<const void*>(&in), launch, &job,
                       job.stream);
      } else {
        // cuFFT always does a whole chunk: a plan for fewer rows might round differently.
        Byte* const whole = rows == chunk_rows_ ? launch.output : buffer;
        std::get<CufftBatch>(link.work).run(const_cast<Byte*>(in), whole, job.stream);
        if (whole != launch.output)
          context_->copy({output, whole, static_cast<std::size_t>(rows * link.row_bytes)}, job.stream);
      }
      if (link.row_bytes == 0) continue;
      in = launch.output;
      turn = 1 - turn;
    }
  }

  std::shared_ptr<Context> context_;
  std::string reason_;
  Int64 source_row_bytes_;
  Int64 widest_row_ = 0;
  bool has_cufft_ = false;
  std::optional<LoadTables> tables_;
  std::vector<Link> links_;
  int chunk_rows_ = 0;
  Room room_;
  Room outgrown_;
  bool has_grown_ = false;
};

}  // namespace

std::unique_ptr<Executable> compile_staged(const Program& program, const std::shared_ptr<Context>& context,
                                           std::string reason) {
  return std::make_unique<Staged>(program, context, std::move(reason));
}

}  // namespace spectral::cuda
