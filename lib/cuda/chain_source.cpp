#include "cuda/chain_source.h"

#include <algorithm>
#include <utility>

namespace spectral::cuda {
namespace {

class ChainWriter {
 public:
  ChainWriter(const Program& program, int shared_bytes) : program_(program), shared_bytes_(shared_bytes) {
    if (program.source.code) chain_.load = program.source.code();
    is_loaded_ = !chain_.load;
  }

  ChainSource write() && {
    for (std::size_t next = 0; next < program_.stages.size();)
      next = is_transform(program_.stages[next]) ? add_transform(next) : add_lone_stage(next);
    gather();
    return std::move(chain_);
  }

 private:
  void survey_load() {
    for (int round = 0; chain_.load->survey && round < chain_.load->survey->rounds; ++round)
      chain_.links.push_back({survey_source(*chain_.load, *chain_.load->survey, round)});
  }

  // Writes the source's rows out, unless a kernel has loaded them.
  void gather() {
    if (std::exchange(is_loaded_, true)) return;
    survey_load();
    chain_.links.push_back({gather_source(*chain_.load, program_.source.row_bytes), program_.source.row_bytes});
  }

  // Both return the number of the next stage.
  std::size_t add_lone_stage(std::size_t index) {
    const Stage& stage = program_.stages[index];
    gather();
    if (stage.code.survey) chain_.links.push_back({survey_source(stage, *stage.code.survey), 0, index, 1});
    chain_.links.push_back({lone_stage_source(stage, chain_.load), stage.row_bytes, index, 1});
    return index + 1;
  }

  // Its first kernel loads the source's rows itself, and its last takes on the stages that work value by value.
  std::size_t add_transform(std::size_t index) {
    const Stage& stage = program_.stages[index];
    const Transform& transform = *stage.transform;
    const int tile_width = !program_.is_of_tiles ? 0 : is_loaded_ ? transform.shape.width : chain_.load->tile_width;
    std::vector<TransformCode> codes;
    if (std::optional<TransformCode> whole = transform.code({tile_width, 0, shared_bytes_})) {
      codes.push_back(std::move(*whole));
    } else {
      codes = transform.split(shared_bytes_);
    }
    if (codes.empty()) {
      gather();
      chain_.links.push_back({transform.shape, stage.row_bytes});
      return index + 1;
    }
    const std::span later = std::span(program_.stages).subspan(index + 1);
    const std::span taken(later.begin(),
                          std::ranges::find_if(later.first(std::min(later.size(), kMaxFusedStages)),
                                               [](const Stage& each) { return !each.code.is_pointwise; }));
    for (TransformCode& code : codes) {
      const bool loads = !std::exchange(is_loaded_, true);
      if (loads && code.team.parts > 0) survey_load();
      const std::span own = &code == &codes.back() ? taken : taken.first(0);
      chain_.links.push_back({transform_source(loads ? *chain_.load : code.dense_load, code, own),
                              own.empty() ? code.row_bytes : own.back().row_bytes, index + 1, own.size(),
                              std::move(code.twiddles)});
    }
    return index + 1 + taken.size();
  }

  const Program& program_;
  int shared_bytes_;
  ChainSource chain_;
  bool is_loaded_ = false;
};

}  // namespace

ChainSource chain_source(const Program& program, int shared_bytes) {
  return ChainWriter(program, shared_bytes - kStaticSharedBytes).write();
}

}  // namespace spectral::cuda
