// Feeds streams, on either back end.
#pragma once

#include <spectral/stream.h>

#include <algorithm>

#include "support/backends.h"
#include "support/signals.h"

namespace spectral::test {

class StreamTest : public BackendTest {
 protected:
  static Stream stream_of(const Recipe& recipe) { return Stream(recipe, {on_gpu() ? Backend::cuda : Backend::cpu}); }

  // Appends all that can be taken to `out`.
  template <class T>
  static void take_all(Stream& stream, std::vector<T>& out) {
    while (const std::optional<Batch> batch = stream.take()) {
      const Block block = batch->on_host();
      const auto* const values = reinterpret_cast<const T*>(block.data.get());
      out.insert(out.end(), values, values + batch->bytes() / sizeof(T));
    }
  }

  // A whole signal, in pieces of any size and in each of the three ways.
  template <class T = float>
  std::vector<T> feed(Stream& stream, const Bytes& bytes) {
    std::vector<T> out;
    const int longest = one_of(random_, {7, 300, 5000}) + static_cast<int>(bytes.size() / 100);
    for (std::span rest = std::as_bytes(std::span(bytes)); !rest.empty();) {
      const std::span part = rest.first(std::min<std::size_t>(rest.size(), between(random_, 0, longest)));
      rest = rest.subspan(part.size());
      switch (between(random_, 0, 2)) {
        case 0: stream.push(part); break;
        case 1: std::ranges::copy(part, stream.push_uninitialized(part.size()).begin()); break;
        default: stream.push(Block{{std::shared_ptr<void>(), part.data()}}, part.size());
      }
      if (one_in(random_, 2)) take_all(stream, out);
    }
    stream.finish();
    take_all(stream, out);
    return out;
  }
};

}  // namespace spectral::test
