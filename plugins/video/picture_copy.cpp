#include "video/picture_copy.h"

#include "video/buffer_pixels.h"

namespace spectral::gst {
namespace {

class CopyMaterial final : public Material {
 public:
  CopyMaterial(Block pixels, const GstVideoInfo& info, Picture picture)
      : pixels_(std::move(pixels)), info_(info), picture_(std::move(picture)) {}

  std::shared_ptr<Gpu> gpu() const override { return pixels_.gpu; }
  Input place(std::int64_t /*first_frame*/, std::int64_t /*frames*/, Stager& stager) const override {
    return view_of(stager.place(Bytes(pixels_.data.get(), info_.size), pixels_.gpu), info_, picture_);
  }

 private:
  Block pixels_;
  GstVideoInfo info_;
  Picture picture_;
};

}  // namespace

Transfer plane_extent(const Picture& picture, int plane) {
  Transfer extent;
  for (const Component& component : picture.components) {
    if (component.plane != plane) continue;
    extent.bytes = std::max(extent.bytes, std::size_t{1} * component.width * component.pixel_stride);
    extent.rows = component.height;
  }
  return extent;
}

bool has_padding(const GstVideoInfo& info, const Picture& picture) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < GST_VIDEO_MAX_PLANES; ++plane)
    bytes += plane_extent(picture, plane).bytes * plane_extent(picture, plane).rows;
  return bytes < info.size;
}

PictureView view_of(const std::byte* data, const GstVideoInfo& info, const Picture& picture) {
  PictureView view;
  for (std::size_t index = 0; const Component& component : picture.components)
    view.components.at(index++) = {data + info.offset[component.plane] + component.offset,
                                   info.stride[component.plane]};
  return view;
}

std::shared_ptr<const Material> material_of(const Block& pixels, const GstVideoInfo& info, const Picture& picture) {
  return std::make_shared<CopyMaterial>(pixels, info, picture);
}

Block PictureCopier::copy(const VideoFormat& format, GstBuffer* buffer, const GstVideoInfo& info,
                          std::shared_ptr<Gpu> gpu) {
  const std::vector<Plane> planes = planes_of(format, buffer);
  if (planes[0].pixels.gpu) gpu = planes[0].pixels.gpu;
  if (std::exchange(gpu_, gpu) != gpu) pool_ = BlockPool(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu);
  const Picture picture = format.picture(info.width, info.height);
  const std::shared_ptr<std::byte> copy = pool_.take(info.size);
  const std::vector<std::byte> zeros(has_padding(info, picture) ? info.size : 0);
  if (!zeros.empty()) copy_rows({copy.get(), zeros.data(), zeros.size()}, gpu, kThreadStream);
  for (int index = 0; const Plane& plane : planes) {
    const std::size_t room = (index + 1 < std::ssize(planes) ? info.offset[index + 1] : info.size) - info.offset[index];
    copy_rows({copy.get() + info.offset[index], plane.pixels.data.get(), plane_extent(picture, index).bytes,
               std::min(plane.rows, room / info.stride[index]), static_cast<std::size_t>(info.stride[index]),
               static_cast<std::size_t>(plane.stride)},
              gpu, kThreadStream);
    ++index;
  }
  if (gpu) gpu->synchronize(kThreadStream);
  return {copy, gpu};
}

}  // namespace spectral::gst
