#include "cuda/kernel_source.h"

#include <algorithm>

namespace spectral::cuda {
namespace {

constexpr int kPlainBlock = 256;
constexpr int kRegistersPerMultiprocessor = 65536;

struct Entry {
  std::vector<std::string> headers;
  std::string source_type;
  std::vector<const Stage*> stages;
  std::string body;
  int least_blocks = 1;
};

KernelSource with_text(KernelSource kernel, const Entry& entry) {
  std::string parameters = text(entry.source_type, " source, const Launch launch");
  for (const std::string& header : entry.headers) kernel.text += text("#include \"", header, "\"\n");
  for (int index = 0; const Stage* stage : entry.stages) {
    const StageCode& code = stage->code;
    kernel.text +=
        text("#include \"", code.header, "\"\n", stage->is_per_frame ? "#include \"cuda/per_frame.cuh\"\n" : "");
    const std::string type =
        stage->is_per_frame ? text("PerFrame<", code.type, ", ", code.threads_per_row, ">") : code.type;
    parameters += text(", const ", type, " step", index++);
  }
  kernel.text += text("using namespace spectral;\nextern \"C\" __global__ void __launch_bounds__(", kernel.threads,
                      ", ", entry.least_blocks, ") spectral_kernel(", parameters, ") {\n  ", entry.body, ";\n}\n");
  return kernel;
}

KernelSource for_teams(const TeamShape& team) {
  return {.threads = 32 * team.warps, .shared_bytes = shared_bytes(team), .rows_per_block = teams_per_block(team)};
}

std::string args_type(const LoadCode& load) { return text("const __grid_constant__ ", load.type, "::Args"); }

// Why the stages cannot share a kernel, whatever their size. Empty if they can.
std::string obstacle_to_fusion(const Program& program) {
  const auto first = std::ranges::find_if(program.stages, is_transform);
  if (first == program.stages.end()) return "there is no transform to fuse the stages with";
  if (program.stages.size() > kMaxFusedStages) return text("there are more than ", kMaxFusedStages, " stages");
  for (const Stage& stage : program.stages) {
    if (is_transform(stage) && stage.transform->shape != first->transform->shape)
      return "its transforms differ in size";
    if (!stage.code.fuses)
      return text(stage.code.type.substr(0, stage.code.type.find('<')), " cannot be fused at this size");
  }
  const bool can_load = program.source.code || (first != program.stages.begin() && first[-1].dense_load &&
                                                std::all_of(program.stages.begin(), first - 1, [&](const Stage& stage) {
                                                  return stage.row_bytes == program.source.row_bytes;
                                                }));
  return can_load ? "" : "the size of the rows changes before their transform";
}

}  // namespace

std::variant<FusedSource, std::string> fused_source(const Program& program, int shared_bytes) {
  if (std::string obstacle = obstacle_to_fusion(program); !obstacle.empty()) return obstacle;
  const auto first = std::ranges::find_if(program.stages, is_transform);
  const TransformShape shape = first->transform->shape;
  LoadCode load = program.source.code ? program.source.code() : *first[-1].dense_load;
  // A load of samples feeds the first transform itself.
  const std::span stages = std::span(program.stages).subspan(load.loads_bins ? 0 : 1);
  Entry entry;
  int scratch = 0;
  for (const Stage& stage : stages) {
    // A later transform has no padding to skip.
    if (is_transform(stage) && load.tile_width > 0) load.tile_width = shape.width;
    if (!is_transform(stage)) entry.stages.push_back(&stage);
    scratch = std::max(scratch, stage.code.scratch);
  }
  std::optional<TransformCode> transform = first->transform->code(load.tile_width, scratch);
  if (!transform)
    return text("a transform of ", shape.width, " x ", shape.height, " is too large, or has a large prime factor");
  const KernelSource kernel = for_teams(transform->team);
  if (kernel.shared_bytes + kStaticSharedBytes > shared_bytes)
    return text("it would need ", kernel.shared_bytes + kStaticSharedBytes, " bytes of shared memory, of ",
                shared_bytes);
  const int loop_registers = program.stages.back().code.loop_registers;
  std::string arguments;
  for (int index = 0; const Stage& stage : stages.first(stages.size() - (loop_registers > 0 ? 1 : 0)))
    arguments += is_transform(stage) ? text(", ", transform->as_stage.type, "{}") : text(", step", index++);
  entry.headers = {"cuda/fused.cuh", transform->as_stage.header, load.header, transform->header};
  entry.source_type = args_type(load);
  entry.body = text(loop_registers > 0 ? text("step", entry.stages.size() - 1, ".") : "", "fused<", load.type, ", ",
                    transform->type, ">(source, launch", arguments, ")");
  entry.least_blocks =
      std::max(1, kRegistersPerMultiprocessor / (kernel.threads * (transform->registers + loop_registers)));
  return FusedSource{with_text(kernel, entry), std::move(load), std::move(transform->twiddles)};
}

KernelSource pass_source(const PassCode& code) {
  return with_text({.threads = code.threads}, {.headers = {code.header},
                                               .source_type = "const __grid_constant__ " + code.arguments,
                                               .body = code.call,
                                               .least_blocks = 1024 / code.threads});
}

KernelSource means_source(const LoadCode& load, Int64 row_bytes) {
  const TeamShape team = reading_team(row_bytes / 4);
  return with_text(for_teams(team),
                   {.headers = {"cuda/gather.cuh", load.header},
                    .source_type = args_type(load),
                    .body = text("find_means<", load.type, ", ", constant("TeamShape", team), ">(source, launch)")});
}

KernelSource gather_source(const LoadCode& load, Int64 row_bytes) {
  if (const TeamShape team = reading_team(row_bytes / 8); load.loads_bins) {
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

KernelSource lone_stage_source(const Stage& stage) {
  const StageCode& code = stage.code;
  const KernelSource kernel =
      code.team ? for_teams(*code.team) : KernelSource{.threads = kPlainBlock, .threads_per_row = code.threads_per_row};
  const std::string team = code.team ? text("<", constant("TeamShape", *code.team), ">") : "";
  return with_text(
      kernel,
      {.source_type = "const Byte*", .stages = {&stage}, .body = text("step0.run_alone", team, "(source, launch)")});
}

}  // namespace spectral::cuda
