// Whole batches through one plan.
#include <atomic>
#include <future>
#include <thread>

#include "core/steps.h"
#include "native/lane.h"
#include "stream/accumulator.h"

namespace spectral::python {
namespace {

// One thread copies to and from pinned memory at a fifth of the bus's speed.
constexpr unsigned kMostCopyingThreads = 8;

class ArrayPlan final : public Runner {
 public:
  ArrayPlan(const StreamedRecipe& recipe, const Place& place)
      : Runner(place), recipe_(recipe.recipe), most_frames_(frames_per_piece(recipe.layouts, place)) {
    lanes_.emplace_back(recipe_, place);
    has_workspace_ = lanes_[0].plan().route().kernels > 1;
    if (const auto* frames = std::get_if<Frames>(&recipe_.source); frames != nullptr && place.gpu && !place.home) {
      // Frames that lie far apart upload more than they hold.
      const Axis& axis = recipe.layouts[0].x;
      most_frames_ = std::max<Int64>(1, most_frames_ / divide_up<Int64>(axis.step, axis.fft_size));
    }
  }

 private:
  bool has_workspace() const override { return has_workspace_; }

  void run_items(const Array& in, const Array& out, const Call& call) override {
    if (in.items == 0 || out.length == 0) return;
    if (place().home) return run_piece(lanes_[0], in, out, {0, in.items, 0, out.length}, call);
    const std::vector<Piece> pieces = cut_into_pieces(in.items, out.length, most_frames_);
    const std::size_t threads =
        place().gpu ? std::min<std::size_t>(pieces.size(),
                                            std::clamp(std::thread::hardware_concurrency(), 1U, kMostCopyingThreads))
                    : 1;
    while (lanes_.size() < threads) lanes_.emplace_back(recipe_, place());
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::size_t lane) {
      try {
        for (std::size_t index = next++; index < pieces.size(); index = next++) {
          if (lane == 0) call.pause();
          run_piece(lanes_[lane], in, out, pieces[index], call);
        }
      } catch (...) {
        next = pieces.size();
        throw;
      }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t lane = 1; lane < threads; ++lane) helpers.push_back(std::async(std::launch::async, work, lane));
    work(0);
    for (std::future<void>& helper : helpers) helper.get();
  }

  static void run_piece(Lane& lane, const Array& in, const Array& out, const Piece& piece, const Call& call) {
    const CallerStream entered = lane.enter(call);
    lane.deliver(out.at(piece.item, piece.first), piece.items * piece.frames * out.unit_bytes,
                 [&](std::byte* results) { lane.compute(in, piece, results); });
  }

  Recipe recipe_;
  Int64 most_frames_;
  std::vector<Lane> lanes_;
  bool has_workspace_ = false;
};

}  // namespace

bool is_row_by_row(const Recipe& recipe) {
  return std::ranges::none_of(recipe.steps, [](const Step& step) { return neighbours_of(step) || accumulates(step); });
}

std::unique_ptr<Runner> make_array_plan(const StreamedRecipe& recipe, const Place& place) {
  return std::make_unique<ArrayPlan>(recipe, place);
}

}  // namespace spectral::python
