// Frames of a signal as a source of rows.
#pragma once

#include <vector>

#include "core/definition.h"
#include "steps/frames/samples.h"

namespace spectral {

struct FrameSource {
  FrameShape shape;
  std::vector<float> window;  // Includes the scale of the sample format and of a mix. One value unless `windowed`.
  std::vector<int> channels;
};

// Sets `channels` and `mix` from the text of the setting `channels`. Throws if that is not understood.
void select_channels(Frames& frames, const std::string& list);

FrameSource frame_source(const Frames& frames);

// Reads finished 1-D frames of `layout` as they are.
FrameSource dense_frame_source(const Layout& layout);

RowSource row_source(const FrameSource& source, decltype(RowSource::bind) bind = {});

inline std::byte silence(SampleFormat format) { return format == SampleFormat::u8 ? std::byte{128} : std::byte{0}; }

// Bytes in one sample of all channels.
inline std::int64_t sample_stride(const Signal& signal) {
  return std::int64_t{sample_bytes(signal.format)} * signal.channels;
}

namespace cpu {
std::unique_ptr<Loader> make_loader(const FrameSource& source);
}

}  // namespace spectral
