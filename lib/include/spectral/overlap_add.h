// Puts frames or tiles back into the signal or picture that they were cut from.
#pragma once

#include <spectral/plan.h>

namespace spectral {

inline namespace internal {
struct OverlapAddAccess;
}

// Results are the same however the frames are split between calls. Pointers, streams and use after a move are
// as for a Plan.
class SPECTRAL_API SignalOverlapAdd {
 public:
  // `rows` is the layout of the frames that come back. The signal is interleaved. If `rings_out`, the result is longer
  // than the signal by the length of a FIR filter, less one.
  SignalOverlapAdd(const Frames& frames, const Layout& rows, bool rings_out, const std::shared_ptr<Gpu>& gpu = nullptr);
  SignalOverlapAdd(SignalOverlapAdd&& other) noexcept;
  SignalOverlapAdd& operator=(SignalOverlapAdd&& other) noexcept;
  ~SignalOverlapAdd();

  // The samples that add() would write. Once the signal has `ended`, the frames of `source` are its last, and
  // the next call starts another signal.
  SampleRange next_samples(const SignalView& source, bool ended) const;
  // Takes the frames that `source` names from `rows`. It holds their samples_read() and the next_samples().
  // If frames were skipped, so are the samples before these.
  void add(const void* rows, const SignalView& source, bool ended, void* output, void* stream = nullptr);

  // Goes on on another processor. Earlier calls have finished.
  void move_to(const std::shared_ptr<Gpu>& gpu);

 private:
  friend struct internal::OverlapAddAccess;
  struct __attribute__((visibility("hidden"))) State;
  std::unique_ptr<State> state_;
};

class SPECTRAL_API PictureOverlapAdd {
 public:
  PictureOverlapAdd(const Tiles& tiles, const Layout& rows, const std::shared_ptr<Gpu>& gpu = nullptr);
  PictureOverlapAdd(PictureOverlapAdd&& other) noexcept;
  PictureOverlapAdd& operator=(PictureOverlapAdd&& other) noexcept;
  ~PictureOverlapAdd();

  // `source` has all components, and whole lines. `output` lies `shift` bytes after it, in the same arrangement.
  void add(const void* rows, const PictureView& source, std::ptrdiff_t shift, void* stream = nullptr);

 private:
  struct __attribute__((visibility("hidden"))) State;
  std::unique_ptr<State> state_;
};

}  // namespace spectral
