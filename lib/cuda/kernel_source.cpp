#include "cuda/kernel_source.h"

#include <algorithm>

namespace spectral::cuda {
namespace {

constexpr int kPlainBlock = 256;
constexpr int kRegistersPerMultiprocessor = 65536;

struct Entry {
  std::vector<std::string> headers;
  std::string source_type;
  std::vector<StepPiece> steps;
  std::string body;
  int least_blocks = 1;
};

KernelSource with_text(KernelSource kernel, const Entry& entry) {
  std::string parameters = text(entry.source_type, " source, const Launch launch");
  for (const std::string& header : entry.headers) kernel.text += text("#include \"", header, "\"\n");
  for (std::size_t index = 0; index < entry.steps.size(); ++index) {
    kernel.text += text("#include \"", entry.steps[index].header, "\"\n");
    parameters += text(", const ", entry.steps[index].type, " step", index);
  }
  kernel.text += text("using namespace spectral;\nextern \"C\" __global__ void __launch_bounds__(", kernel.threads,
                      ", ", entry.least_blocks, ") spectral_kernel(", parameters, ") {\n  ", entry.body, ";\n}\n");
  return kernel;
}

KernelSource for_teams(const TeamShape& team) {
  return {.threads = 32 * team.warps, .shared_bytes = shared_bytes(team), .rows_per_block = teams_per_block(team)};
}

std::string args_type(const LoadPiece& load) { return text("const __grid_constant__ ", load.type, "::Args"); }

}  // namespace

std::optional<LoadPiece> load_piece_of(const ProgramSource& source) {
  return std::visit(
      []<class Source>(const Source& kind) -> std::optional<LoadPiece> {
        if constexpr (std::is_same_v<Source, DenseSource>) {
          return std::nullopt;
        } else {
          return load_piece(kind);
        }
      },
      source);
}

StepPiece step_piece_of(const Stage& stage) {
  return std::visit(
      []<class Kind>(const Kind& kind) -> StepPiece {
        if constexpr (std::is_same_v<Kind, TransformStage>) {
          throw std::logic_error("a transform is no step");
        } else {
          return step_piece(kind);
        }
      },
      stage);
}

TeamShape reading_team(Int64 length) {
  const int size = length <= 256 ? 8 : length <= 4096 ? 32 : length <= 65536 ? 256 : 1024;
  return {.size = size, .warps = std::max(4, size / 32)};
}

std::optional<FusedSource> fused_source(const Program& program) {
  const auto first = std::ranges::find_if(program.stages, is_transform);
  if (first == program.stages.end() || program.stages.size() > kMaxFusedStages) return std::nullopt;
  const TransformShape shape = std::get<TransformStage>(*first).shape;
  std::optional<LoadPiece> load = load_piece_of(program.source);
  const std::span stages = std::span(program.stages).subspan(load && !load->holds_bins ? 1 : 0);
  if (!load) {
    // Rows in memory that are transformed later on are spectra, whose unfolding comes just before.
    const UnfoldShape& spectra = std::get<UnfoldStage>(first[-1]).shape;
    load = {{"steps/inverse/load.cuh", text("SpectrumLoad<", constant("UnfoldShape", spectra), ">")}};
    load->tile_width = spectra.dimensions == 2 ? shape.width : 0;
  }
  Entry entry;
  int scratch = 0;
  for (const Stage& stage : stages) {
    // A later transform has no padding to skip.
    if (is_transform(stage) && load->tile_width > 0) load->tile_width = shape.width;
    if (is_transform(stage)) continue;
    const StepPiece& step = entry.steps.emplace_back(step_piece_of(stage));
    if (!step.fuses) return std::nullopt;
    scratch = std::max(scratch, step.scratch);
  }
  std::optional<TransformPiece> transform = transform_piece(shape, load->tile_width, scratch);
  if (!transform) return std::nullopt;
  std::string arguments;
  // An average runs the other steps itself.
  const bool folds = std::holds_alternative<FoldStage>(program.stages.back());
  for (int index = 0; const Stage& stage : stages.first(stages.size() - (folds ? 1 : 0))) {
    arguments += is_transform(stage)
                     ? text(", TransformStep<", transform->type, ", ", constant("TransformShape", shape), ">{}")
                     : text(", step", index++);
  }
  const KernelSource kernel = for_teams(transform->team);
  entry.headers = {"cuda/fused.cuh", "steps/fft/again.cuh", load->header, transform->header};
  entry.source_type = args_type(*load);
  entry.body = text(folds ? text("step", entry.steps.size() - 1, ".") : "", "fused<", load->type, ", ", transform->type,
                    ">(source, launch", arguments, ")");
  entry.least_blocks =
      std::max(1, kRegistersPerMultiprocessor / (kernel.threads * (transform->registers + (folds ? 40 : 0))));
  return FusedSource{with_text(kernel, entry), std::move(*load), std::move(transform->twiddles)};
}

KernelSource plain_source(KernelSource launch, const std::string& header, const std::string& arguments,
                          const std::string& call) {
  const int least_blocks = 1024 / launch.threads;
  return with_text(std::move(launch), {.headers = {header},
                                       .source_type = "const __grid_constant__ " + arguments,
                                       .body = call,
                                       .least_blocks = least_blocks});
}

KernelSource means_source(const LoadPiece& load, Int64 row_bytes) {
  const TeamShape team = reading_team(row_bytes / 4);
  return with_text(for_teams(team),
                   {.headers = {"cuda/gather.cuh", load.header},
                    .source_type = args_type(load),
                    .body = text("find_means<", load.type, ", ", constant("TeamShape", team), ">(source, launch)")});
}

KernelSource gather_source(const LoadPiece& load, Int64 row_bytes) {
  if (const TeamShape team = reading_team(row_bytes / 8); load.holds_bins) {
    return with_text(for_teams(team),
                     {.headers = {load.header},
                      .source_type = args_type(load),
                      .body = text(load.type, "::run_alone<", constant("TeamShape", team), ">(source, launch)")});
  }
  const Int64 vectors = row_bytes / 4 / std::min(load.line_floats & -load.line_floats, 4);
  // In long rows each thread takes several vectors, which spreads the cost of finding the row.
  const int each = vectors >= 1024 ? 4 : 1;
  return with_text(
      {.threads = kPlainBlock, .threads_per_row = each == 1 ? vectors : divide_up(vectors, Int64{32} * each) * 32},
      {.headers = {"cuda/gather.cuh", load.header},
       .source_type = args_type(load),
       .body = text("gather<", load.type, ", ", each, ">(source, launch)")});
}

KernelSource odd_lines_source(std::string_view function, int width, int values) {
  return with_text({.threads = kPlainBlock, .threads_per_row = values},
                   {.headers = {"cuda/odd_lines.cuh"},
                    .source_type = "const Byte*",
                    .body = text(function, "<", width, ">(source, launch)")});
}

KernelSource lone_step_source(const StepPiece& step) {
  const KernelSource kernel =
      step.team ? for_teams(*step.team) : KernelSource{.threads = kPlainBlock, .threads_per_row = step.threads_per_row};
  const std::string team = step.team ? text("<", constant("TeamShape", *step.team), ">") : "";
  return with_text(
      kernel,
      {.source_type = "const Byte*", .steps = {step}, .body = text("step0.run_alone", team, "(source, launch)")});
}

}  // namespace spectral::cuda
