#include "stream/pictures.h"

#include <algorithm>

#include "steps/tiles/tiles.h"
#include "stream/task.h"

namespace spectral {
namespace {

// Only the stretches of memory that hold wanted pixels go to a GPU.
class ComponentOperand final : public Operand {
 public:
  ComponentOperand(const Tiles& tiles, const PictureBlocks& blocks, const BlockPool* pool) {
    std::vector<int> numbers(components_read(tiles).begin(), components_read(tiles).end());
    std::ranges::sort(numbers, std::less(), [&](int number) { return blocks.at(number).pixels.data.get(); });
    for (const int number : numbers) add(number, tiles.picture, blocks.at(number));
    for (Stretch& stretch : stretches_) {
      if (pool != nullptr) stretch.block = duplicate(stretch.block, stretch.bytes, *pool);
    }
  }

  std::shared_ptr<Gpu> gpu() const override { return stretches_[0].block.gpu; }

  Input place(std::int64_t /*first_frame*/, std::int64_t /*frames*/, Workspace& workspace) const override {
    PictureView view;
    for (const Stretch& stretch : stretches_) {
      const std::byte* const placed = workspace.place(stretch.block, stretch.bytes);
      for (const Part& part : stretch.parts) view.components.at(part.component) = {placed + part.offset, part.stride};
    }
    return view;
  }

 private:
  struct Part {
    int component;
    std::size_t offset;
    std::int64_t stride;
  };
  struct Stretch {
    Block block;
    std::size_t bytes = 0;
    std::vector<Part> parts{};
  };

  // In the order of their addresses. Components that overlap lie in one allocation, and share an upload.
  void add(int number, const Picture& picture, const ComponentBlock& own) {
    const Component& component = picture.components[number];
    const std::int64_t line = std::int64_t{component.width - 1} * component.pixel_stride + word_bytes(picture.word);
    require(own.pixels.data != nullptr, "the picture lacks component ", number);
    require(own.stride >= line || component.height == 1, "component ", number, " has a stride of ", own.stride,
            " bytes, and its lines have ", line);
    const auto offset_in = [&](const Stretch& stretch) {
      return reinterpret_cast<std::uintptr_t>(own.pixels.data.get()) -
             reinterpret_cast<std::uintptr_t>(stretch.block.data.get());
    };
    if (stretches_.empty() || offset_in(stretches_.back()) >= stretches_.back().bytes)
      stretches_.push_back({own.pixels});
    Stretch& stretch = stretches_.back();
    stretch.parts.push_back({number, offset_in(stretch), own.stride});
    stretch.bytes =
        std::max<std::size_t>(stretch.bytes, offset_in(stretch) + (component.height - 1) * own.stride + line);
  }

  std::vector<Stretch> stretches_;
};

class WholePictureOperand final : public Operand {
 public:
  WholePictureOperand(Picture picture, const PictureArrangement& arrangement, Block pixels)
      : picture_(std::move(picture)), arrangement_(arrangement), pixels_(std::move(pixels)) {}

  std::shared_ptr<Gpu> gpu() const override { return pixels_.gpu; }
  Input place(std::int64_t /*first_frame*/, std::int64_t /*frames*/, Workspace& workspace) const override {
    return view_of(workspace.place(pixels_, arrangement_.bytes), arrangement_, picture_);
  }

 private:
  Picture picture_;
  PictureArrangement arrangement_;
  Block pixels_;
};

}  // namespace

PictureArrangement dense_arrangement(const Picture& picture) {
  for (const Component& component : picture.components)
    require(component.plane >= 0 && component.plane < 4, "a component lies in plane ", component.plane, ": use 0 to 3");
  PictureArrangement arrangement;
  for (int plane = 0; plane < 4; ++plane) {
    const Transfer extent = plane_extent(picture, plane);
    arrangement.offsets.at(plane) = arrangement.bytes;
    arrangement.strides.at(plane) = extent.bytes;
    arrangement.bytes += extent.bytes * extent.rows;
  }
  return arrangement;
}

Layout picture_layout(std::size_t bytes) {
  return {.content = Content::samples,
          .dimensions = 2,
          .grids = {{.components = {0}}},
          .row_type = ArrayType{ElementType::uint8, {{"byte", static_cast<std::int64_t>(bytes)}}}};
}

PictureView view_of(const std::byte* data, const PictureArrangement& arrangement, const Picture& picture) {
  PictureView view;
  for (std::size_t index = 0; const Component& component : picture.components) {
    view.components.at(index++) = {data + arrangement.offsets.at(component.plane) + component.offset,
                                   static_cast<std::int64_t>(arrangement.strides.at(component.plane))};
  }
  return view;
}

std::vector<Plane> planes_of(const PictureBlocks& blocks, const Picture& picture) {
  std::vector<Plane> planes;
  for (std::size_t number = 0; const Component& component : picture.components) {
    const ComponentBlock& own = blocks.at(number);
    require(own.pixels.data != nullptr, "an overlap-add needs the whole picture, which lacks component ", number);
    planes.resize(std::max<std::size_t>(planes.size(), component.plane + 1));
    Plane& plane = planes[component.plane];
    const Block start = advanced(own.pixels, -component.offset);
    require(!plane.pixels.data || plane.pixels.data == start.data, "component ", number++,
            " does not lie where its plane and offset say");
    plane = {start, own.stride, static_cast<std::size_t>(component.height)};
  }
  return planes;
}

std::shared_ptr<const Operand> picture_operand(const Tiles& tiles, const PictureBlocks& blocks, const BlockPool* pool) {
  return std::make_shared<ComponentOperand>(tiles, blocks, pool);
}

std::shared_ptr<const Operand> picture_operand(const Picture& picture, const PictureArrangement& arrangement,
                                               const Block& pixels) {
  return std::make_shared<WholePictureOperand>(picture, arrangement, pixels);
}

Block PictureCopier::copy(const Picture& picture, const std::vector<Plane>& planes,
                          const PictureArrangement& arrangement, const std::shared_ptr<Gpu>& gpu) {
  if (std::exchange(gpu_, gpu) != gpu) pool_ = BlockPool(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu);
  const std::shared_ptr<std::byte> copy = pool_.take(arrangement.bytes);
  const std::optional<void*> callers = planes.front().pixels.gpu ? CallerStream::on(gpu) : std::nullopt;
  void* const stream = callers.value_or(kThreadStream);
  const std::vector<std::byte> zeros(dense_arrangement(picture).bytes < arrangement.bytes ? arrangement.bytes : 0);
  if (!zeros.empty()) copy_rows({copy.get(), zeros.data(), zeros.size()}, gpu, stream);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const Plane& plane = planes[index];
    if (!plane.pixels.data) continue;
    const std::size_t offset = arrangement.offsets.at(index);
    const std::size_t stride = arrangement.strides.at(index);
    const std::size_t room =
        (index + 1 < planes.size() ? arrangement.offsets.at(index + 1) : arrangement.bytes) - offset;
    copy_rows({copy.get() + offset, plane.pixels.data.get(), plane_extent(picture, static_cast<int>(index)).bytes,
               std::min(plane.rows, room / stride), stride, static_cast<std::size_t>(plane.stride)},
              gpu, stream);
  }
  if (gpu && !callers) gpu->synchronize(stream);
  return {copy, gpu};
}

}  // namespace spectral
