#pragma once

#include <vector>

#include "core/compiled_recipe.h"
#include "native/runner.h"
#include "stream/workspace.h"

namespace spectral::python {

// The same frames of some items. Several items are whole, so the results of a piece lie together.
struct Piece {
  Int64 item = 0;
  Int64 items = 1;
  Int64 first = 0;
  Int64 frames = 0;
};

// In order. Each has at most `most` frames in all, or one.
std::vector<Piece> cut_into_pieces(Int64 items, Int64 frames, Int64 most);

// So many frames of `layouts` make a piece: few enough on the CPU to stay in its cache and to pause often, and on the
// way through a GPU for copies to overlap. On a GPU, pieces only bound the memory of steps in between.
Int64 frames_per_piece(const std::vector<Layout>& layouts, const Place& place);

// A plan with the memory that takes pieces to its device and back.
class Lane {
 public:
  Lane(const Recipe& recipe, const Place& place);

  const CompiledRecipe& plan() const { return plan_; }
  const Workspace& workspace() const { return workspace_; }

  // All calls below need this to live.
  CallerStream enter(const Call& call) const;
  void compute(const Array& in, const Piece& piece, std::byte* results);
  // Calls `write` with an address on the plan's device, and sees that its bytes end up at `to` in an array.
  void deliver(std::byte* to, std::size_t bytes, const std::function<void(std::byte*)>& write);

 private:
  Input view_of(const Array& in, const Piece& piece);

  Source source_;
  bool uploads_;
  Workspace workspace_;
  CompiledRecipe plan_;
};

// A picture whose components are interleaved in one plane.
PictureView packed_view(const Picture& picture, const std::byte* data);

}  // namespace spectral::python
