// Work that has not been done yet. It is pure, so it may run never, twice or late.
#pragma once

#include <spectral/plan.h>

#include <atomic>
#include <memory>
#include <string>

#include "common/stager.h"
#include "common/wish.h"

namespace spectral::gst {

class Executor;

// What the first and the last element of a run tell each other while it plays.
struct Feed {
  std::atomic<bool> can_batch = false;  // Whether small pieces of work would come as large ones on a GPU.
  std::atomic<bool> has_moved = false;  // To a GPU.
};

// A chain of elements that executes as one plan.
struct Run {
  Recipe recipe;
  Layout layout;                       // Of its result.
  std::string steps;                   // The elements' factory names.
  Wish demand;                         // What their own properties insist on.
  Wish wish;                           // That, completed by the rest of the pipeline and the environment.
  std::shared_ptr<Executor> executor;  // The last element's.
  std::shared_ptr<Feed> feed;          // The first element's.
};

// The data that a recipe's source reads. It never changes.
class Material {
 public:
  virtual ~Material() = default;
  // The GPU that it lies on, if any.
  virtual std::shared_ptr<Gpu> gpu() const { return nullptr; }
  virtual Input place(std::int64_t first_frame, std::int64_t frames, Stager& stager) const = 0;
};

// Rows that were computed already.
class RowMaterial final : public Material {
 public:
  RowMaterial(Block block, std::size_t frame_bytes) : block_(std::move(block)), frame_bytes_(frame_bytes) {}

  std::shared_ptr<Gpu> gpu() const override { return block_.gpu; }
  Input place(std::int64_t first_frame, std::int64_t frames, Stager& stager) const override {
    return RowsView{stager.place({block_.data.get() + first_frame * frame_bytes_, frames * frame_bytes_}, block_.gpu),
                    frames};
  }

 private:
  Block block_;
  std::size_t frame_bytes_;
};

// All the steps that a signal's frames have been through, in this run or before it. With it, an overlap-add can go on
// with a chain's earlier settings for as long as it takes to fade to the new ones.
struct Lineage {
  std::vector<Step> steps;
  std::uint64_t revision = 0;  // Rises with each change of their settings, unless a control source makes it.
};

// The part of an average that came before a piece of work.
struct EarlierFrames {
  std::int64_t count = 0;
  Block carry;
  bool goes_on = false;  // Whether the result is to end in the carry for the next piece.
};

struct Work {
  std::shared_ptr<const Run> run;
  std::shared_ptr<const Material> material;
  std::int64_t first_frame = 0;
  std::int64_t frames = 1;
  std::shared_ptr<const Lineage> lineage;  // Null if nobody wants it, or if someone else has written to the rows.
  EarlierFrames earlier;

  std::size_t carry_offset() const { return (run->layout.frame_bytes() + 15) / 16 * 16; }
  std::size_t bytes() const {
    if (earlier.goes_on) return carry_offset() + carry_bytes(run->layout);
    return (run->layout.is_counted ? 1 : frames) * run->layout.frame_bytes();
  }
};

// The most frames that one buffer of `layout` holds. Queues count its bytes even while it is deferred.
inline std::int64_t frames_per_buffer(const Layout& layout) {
  constexpr std::int64_t kMaxBytes = 64 << 20;
  constexpr std::int64_t kMaxRows = 1 << 16;
  return std::max<std::int64_t>(1, std::min(kMaxBytes / layout.frame_bytes(), kMaxRows / layout.rows_per_frame()));
}

}  // namespace spectral::gst
