#include "cuda/kernel_source.h"

#include <algorithm>

namespace spectral::cuda {
namespace {

constexpr int kPlainBlock = 256;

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
    kernel.tables.push_back(stage->table);
  }
  kernel.text += text("using namespace spectral;\nextern \"C\" __global__ void __launch_bounds__(", kernel.threads,
                      ", ", entry.least_blocks, ") spectral_kernel(", parameters, ") {\n  ", entry.body, ";\n}\n");
  return kernel;
}

KernelSource for_teams(const TeamShape& team) {
  return {.threads = 32 * team.warps,
          .shared_bytes = shared_bytes(team),
          .rows_per_block = teams_per_block(team),
          .blocks_per_row = std::max(team.parts, 1)};
}

KernelSource for_survey(const Survey& survey) {
  KernelSource kernel = for_teams(survey.team);
  kernel.note_bytes = survey.note_bytes;
  return kernel;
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
  int scratch = 0;
  for (const Stage& stage : stages) {
    // A later transform has no padding to skip.
    if (is_transform(stage) && load.tile_width > 0) load.tile_width = shape.width;
    scratch = std::max(scratch, stage.code.scratch);
  }
  std::optional<TransformCode> transform =
      first->transform->code({load.tile_width, scratch, shared_bytes - kStaticSharedBytes});
  if (!transform) return text("a transform of ", shape.width, " x ", shape.height, " is too large for one block");
  return FusedSource{transform_source(load, *transform, stages), std::move(load), std::move(transform->twiddles)};
}

KernelSource transform_source(const LoadCode& load, const TransformCode& transform, std::span<const Stage> stages) {
  Entry entry{{"cuda/fused.cuh", load.header, transform.header}, args_type(load)};
  const int loop_registers = stages.empty() ? 0 : stages.back().code.loop_registers;
  std::string arguments;
  std::vector<Stage> fitted(stages.begin(), stages.end());
  for (Stage& stage : fitted) {
    if (stage.fit_to_team) stage.fit_to_team(stage, transform.team);
    if (is_transform(stage)) {
      entry.headers.push_back(transform.as_stage.header);
      arguments += text(", ", transform.as_stage.type, "{}");
      continue;
    }
    if (stage.code.loop_registers == 0) arguments += text(", step", entry.stages.size());
    entry.stages.push_back(&stage);
  }
  entry.body = text(loop_registers > 0 ? text("step", entry.stages.size() - 1, ".") : "", "fused<", load.type, ", ",
                    transform.type, ">(source, launch", arguments, ")");
  entry.least_blocks = std::max(1, resident_blocks(transform.team, transform.registers + loop_registers));
  return with_text(for_teams(transform.team), entry);
}

KernelSource pass_source(const PassCode& code) {
  return with_text({.threads = code.threads}, {.headers = {"cuda/launch.h", code.header},
                                               .source_type = "const __grid_constant__ " + code.arguments,
                                               .body = code.call,
                                               .least_blocks = 65536 / code.registers / code.threads});
}

KernelSource survey_source(const LoadCode& load, const Survey& survey, int round) {
  const std::string call =
      load.loads_bins ? text(load.type, "::survey<", round, ", ") : text("find_means<", load.type, ", ");
  return with_text(for_survey(survey), {.headers = {"cuda/gather.cuh", load.header},
                                        .source_type = args_type(load),
                                        .body = text(call, constant("TeamShape", survey.team), ">(source, launch)")});
}

KernelSource survey_source(const Stage& stage, const Survey& survey) {
  return with_text(for_survey(survey),
                   {.source_type = "const Byte*",
                    .stages = {&stage},
                    .body = text("step0.survey<", constant("TeamShape", survey.team), ">(source, launch)")});
}

KernelSource gather_source(const LoadCode& load, Int64 row_bytes) {
  if (load.loads_bins) {
    return with_text(
        {.threads = kPlainBlock, .threads_per_row = row_bytes / 8},
        {.headers = {load.header}, .source_type = args_type(load), .body = load.type + "::run_alone(source, launch)"});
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

KernelSource lone_stage_source(const Stage& stage, const std::optional<LoadCode>& load) {
  const StageCode& code = stage.code;
  const KernelSource kernel =
      code.team ? for_teams(*code.team) : KernelSource{.threads = kPlainBlock, .threads_per_row = code.threads_per_row};
  if (stage.reads_source) {
    return with_text(kernel, {.headers = {load->header},
                              .source_type = args_type(*load),
                              .stages = {&stage},
                              .body = text("step0.run_alone<", constant("TeamShape", *code.team), ", ", load->type,
                                           ">(source, launch)")});
  }
  const std::string team = code.team ? text("<", constant("TeamShape", *code.team), ">") : "";
  return with_text(
      kernel,
      {.source_type = "const Byte*", .stages = {&stage}, .body = text("step0.run_alone", team, "(source, launch)")});
}

}  // namespace spectral::cuda
