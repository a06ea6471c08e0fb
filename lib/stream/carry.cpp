#include "stream/carry.h"

namespace spectral {

CarryView Carry::on(const std::shared_ptr<Gpu>& gpu) {
  if (gpu != gpu_ || !copies_[0]) {
    const auto allocate = [&] { return gpu ? gpu->allocate(bytes_) : BlockPool().take(bytes_); };
    const std::array moved{allocate(), allocate()};
    if (frames_ > 0) copy_now({moved[0].get(), read().data.get(), bytes_}, gpu);
    copies_ = moved;
    gpu_ = gpu;
  }
  return {frames_, reinterpret_cast<const Byte*>(copies_[0].get()), reinterpret_cast<Byte*>(copies_[1].get())};
}

void Carry::advance(Int64 frames) {
  std::swap(copies_[0], copies_[1]);
  frames_ += frames;
}

}  // namespace spectral
