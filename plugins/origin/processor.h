#pragma once

#include "common/stager.h"

namespace spectral::gst {

// A GPU or the CPU, with what an overlap-add needs there.
struct Processor {
  explicit Processor(const std::shared_ptr<Gpu>& gpu = nullptr)
      : gpu(gpu),
        stream(gpu ? gpu->create_stream() : nullptr),
        stager(gpu, stream.get()),
        results(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu),
        landing(std::make_shared<BlockPool>(BlockPool::Kind::pinned, gpu)) {}

  std::shared_ptr<Gpu> gpu;
  std::shared_ptr<void> stream;
  Stager stager;
  BlockPool results;
  std::shared_ptr<BlockPool> landing;
};

}  // namespace spectral::gst
