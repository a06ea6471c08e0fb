// One set of responses on one device, by overlap-save in partitions that grow along the response.
//
// A *level* has partitions of one size, and starts at that size less a block. So its frame is due no sooner than its
// input is whole, and the latency is one block. Every sum has a fixed order, however many blocks come at a time.
#pragma once

#include <algorithm>
#include <vector>

#include "steps/convolve/convolve.h"
#include "steps/convolve/routing.h"

namespace spectral {

class Convolver {
 public:
  Convolver(Routing routing, int block_size, const std::shared_ptr<Gpu>& gpu, void* stream);

  const Routing& routing() const { return routing_; }
  int block_size() const { return levels_.front().size; }
  const std::shared_ptr<Gpu>& gpu() const { return gpu_; }

  // Where a run's result goes. Without samples there is none.
  struct Mix {
    float* samples = nullptr;
    Ramp wet;
    Ramp dry;
    bool adds = false;
  };

  // Takes `blocks` blocks, which lie on its device.
  void run(BlocksView input, Int64 blocks, Mix mix, void* stream);

  // Starts as if it had taken the input of `other`, as far as that has kept it, and but for the last `surplus` samples.
  // Both have finished their work.
  void catch_up_with(const Convolver& other, Int64 surplus, void* stream);

  void reset() { time_ = 0; }

 private:
  struct Level {
    int size;
    int count;   // Of partitions.
    int frames;  // In a span.
    int slots;   // Of `spectra`.
    Plan forward;
    Plan inverse;
    std::shared_ptr<Complex<float>> partitions;
    std::shared_ptr<Complex<float>> spectra;
    std::shared_ptr<float> results;  // Of two spans.
  };

  Level make_level(int size, int count, const float* taps, void* stream) const;
  void run_level(Level& level, Int64 begin, void* stream);
  // Where a sample of the first channel lies.
  float* line_at(Int64 time) const { return lines_.get() + margin_ + time % capacity_; }
  Int64 line_pitch() const { return margin_ + capacity_; }

  Routing routing_;
  std::shared_ptr<Gpu> gpu_;
  ConvolutionPasses passes_;
  Int64 span_ = 0;  // The most samples at a time. No ring turns within one.
  // A ring of input for each channel. A copy of its last `margin_` samples lies before it.
  Int64 margin_ = 0;
  Int64 capacity_ = 0;
  std::shared_ptr<float> lines_;
  std::shared_ptr<Path> paths_;
  int paths_each_ = 1;
  std::shared_ptr<Complex<float>> sums_;
  std::vector<Level> levels_;
  Int64 time_ = 0;  // Samples so far.
};

// The ramp so many samples later.
inline Ramp advanced(Ramp ramp, Int64 samples) {
  ramp.done = static_cast<int>(std::min<Int64>(ramp.done + samples, ramp.length));
  return ramp;
}

}  // namespace spectral
