#pragma once

#include <spectral/batch.h>
#include <spectral/plan.h>

#include <array>
#include <optional>
#include <span>

namespace spectral {

// `automatic` follows the input, and otherwise starts on the CPU and moves to a GPU if the work repays that.
enum class Backend { automatic, cpu, cuda };

// Where to compute.
struct Placement {
  Backend backend = Backend::automatic;
  int device = -1;          // -1 is the input's GPU, or else GPU 0.
  int threads = 1;          // On the CPU. 0 is one for each core.
  void* context = nullptr;  // A CUcontext to use in place of the primary one. It outlives the stream and its batches.

  bool operator==(const Placement&) const = default;
};

// One component of a picture, on the host or a GPU.
struct ComponentBlock {
  Block pixels;             // From the word of the top left pixel on.
  std::int64_t stride = 0;  // Bytes from line to line.
};

// Components that the recipe does not read may be left out.
using PictureBlocks = std::array<ComponentBlock, 4>;

inline namespace internal {
struct StreamAccess;
}

// A recipe for input that arrives piece by piece. It keeps what later frames need of earlier ones, moves data to and
// from a GPU, and reuses its memory. The results do not depend on how the input is split. One thread uses it at a
// time. Calls throw SettingsError and GpuError, as a Plan's do.
class SPECTRAL_API Stream {
 public:
  explicit Stream(const Recipe& recipe, const Placement& placement = {});
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  // Of the results. Unlike a Plan's, an Average's are finished, and may go on through more steps.
  const Layout& layout() const;

  // For Frames: interleaved samples, which may end anywhere. These are copied,
  void push(std::span<const std::byte> samples);
  // these are read where they lie,
  void push(const Block& samples, std::size_t bytes);
  // and these the caller writes, before its next call.
  std::span<std::byte> push_uninitialized(std::size_t bytes);
  // For Tiles: a picture on the host, which is copied,
  void push(const PictureView& picture);
  // or one that is read where it lies.
  void push(const PictureBlocks& picture);
  // For Rows.
  void push(Batch rows);

  // The next results, or nothing until more is pushed. Samples that were pushed since the last call make one batch, so
  // a GPU does best if small pieces are pushed several at a time.
  std::optional<Batch> take();

  // Ends the period of each Average, whose result can then be taken.
  void flush();
  // Ends the input. Its last results can be taken, and what is pushed next is another signal.
  void finish();
  // Forgets the input, and the results that have not been taken.
  void reset();

  // Goes on with a recipe that has the same kinds of source and steps. What has been pushed keeps the old one. A signal
  // that is cut in another way numbers its frames anew. If this throws SettingsError, nothing has changed.
  void update(const Recipe& recipe);

 private:
  friend struct internal::StreamAccess;
  struct __attribute__((visibility("hidden"))) State;
  std::unique_ptr<State> state_;
};

}  // namespace spectral
