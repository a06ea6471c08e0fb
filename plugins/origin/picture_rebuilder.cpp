#include "origin/picture_rebuilder.h"

#include "video/picture_copy.h"

namespace spectral::gst {

Block PictureRebuilder::add(const PictureOrigin& origin, const Block& rows, Processor& on) {
  const std::size_t bytes = origin.info.size;
  const std::byte* const source = on.stager.place(Bytes(origin.pixels.data.get(), bytes), origin.pixels.gpu);
  const std::shared_ptr<std::byte> result = on.results.take(bytes);
  if (has_padding(origin.info, tiles_.picture)) copy_rows({result.get(), source, bytes}, on.gpu, on.stream.get());
  adder_.add(on.stager.place(Bytes(rows.data.get(), frame_bytes_), rows.gpu),
             view_of(source, origin.info, tiles_.picture), result.get() - source, on.stream.get());
  on.stager.finish();
  return {result, on.gpu, on.landing};
}

}  // namespace spectral::gst
