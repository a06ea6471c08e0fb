#pragma once

#include <optional>

#include "stream/accumulator.h"
#include "stream/signal_queue.h"

namespace spectral {

// The source of a Stream of Frames or Tiles: it turns samples and pictures into batches that are not computed yet.
// Calls append those to `results`.
class Head {
 public:
  // What the frames that leave are the last of.
  enum class Ending { none, framing, signal };

  // How the frames so far end if the head goes on with `source`.
  Ending ending_for(const Source& source) const;
  // `source` is resolved. The frames so far have been cut with that ending.
  void configure(const Source& source, const Embedding& embedding, const std::string& name, bool copies_source);

  // The GPU that input on the host goes to, as far as is known.
  const std::shared_ptr<Gpu>& input_gpu();

  // Where samples are pushed. Throws for Tiles.
  ByteHistory& history();
  // The frames that have become complete. It does nothing for Tiles.
  void cut(Ending ending, Results& results);

  // These throw for Frames.
  void push(const PictureBlocks& picture, bool copies, Results& results);
  void push_copy(const std::vector<Plane>& planes, const PictureArrangement& arrangement, Results& results);

  // What comes next is another signal, or the first picture.
  void reset();

 private:
  const Tiles& tiles() const;
  Batch batch_of(std::optional<Task> task, std::int64_t first_frame) const;
  Batch with_signal_copy(Batch batch, Ending ending);

  Link link_;
  bool copies_source_ = false;
  std::shared_ptr<Gpu> gpu_;

  std::optional<SignalQueue> signal_;
  bool has_new_samples_ = false;
  std::uint64_t stretch_ = 0;
  std::int64_t base_ = 0;  // The samples of the stretch that had another framing.
  std::shared_ptr<const Provenance> provenance_;

  std::int64_t pictures_ = 0;
  BlockPool picture_pool_;
  PictureCopier copier_;
};

}  // namespace spectral
