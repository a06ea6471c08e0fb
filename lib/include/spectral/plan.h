#pragma once

#include <spectral/gpu.h>
#include <spectral/recipe.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <variant>

namespace spectral {

// Part of a signal, and the frames wanted of it. It must cover their samples_read().
struct SignalView {
  const void* data = nullptr;
  std::int64_t first_sample = 0;  // The number in the signal of the sample at `data`.
  std::int64_t length = 0;        // Of the whole signal so far.
  std::int64_t plane_stride = 0;  // Bytes from one channel to the next, if planar.
  std::int64_t first_frame = 0;
  std::int64_t frames = 0;
  // A batch: the same frames of so many signals of one length. Their results follow each other.
  std::int64_t signals = 1;
  std::int64_t signal_stride = 0;  // Bytes from one to the next.
};

struct ComponentView {
  const void* data = nullptr;  // The word of the top left pixel.
  std::int64_t stride = 0;     // Bytes from line to line.
};

// One picture. Components that the recipe does not read may be left out.
struct PictureView {
  std::array<ComponentView, 4> components;
  // A batch, for a Plan without an Average whose components have one size. The results follow each other.
  std::int64_t pictures = 1;
  std::int64_t picture_stride = 0;  // Bytes from one to the next.
};

struct RowsView {
  const void* data = nullptr;
  std::int64_t frames = 0;
  // For a step that reads earlier frames: those that the first frame reads. For Correlate that is its reference.
  // Later ones follow it, but for `first`. With `pair`, every other frame of both counts. With `channel` there is none.
  const void* reference = nullptr;
};

// The view that goes with the recipe's source.
using Input = std::variant<SignalView, PictureView, RowsView>;

// A recipe compiled for one back end, for input that is all in memory. It owns its tables and workspace, so one thread
// uses it at a time. A null pointer to anything that a call would read or write throws SettingsError, as does any use
// after a move.
class SPECTRAL_API Plan {
 public:
  // For `gpu`, or if that is null for so many `threads` of the CPU; 0 is one for each core. Threads besides the
  // caller's take at most 128 MiB in all, so long rows get fewer.
  explicit Plan(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu = nullptr, int threads = 1);
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  const Layout& layout() const;
  // "simd", "fused" or "cufft".
  std::string_view route() const;

  // Takes on `recipe` if it differs in run-time values alone. Otherwise returns false and changes nothing.
  bool update(const Recipe& recipe);

  // Writes layout().frame_bytes() for each frame, or once after an Average. On a GPU all pointers are device pointers,
  // the input is aligned to its elements and the output to 16 bytes, and the work is only queued on the CUstream
  // `stream`. Nothing is allocated, but by a plan of several kernels for its first run of over 64 MiB.
  void run(const Input& input, void* output, void* stream = nullptr);

 private:
  struct __attribute__((visibility("hidden"))) State;
  std::unique_ptr<State> state_;
};

}  // namespace spectral
