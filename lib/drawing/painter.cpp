#include "drawing/painter.h"

#include "stream/task.h"

namespace spectral {
inline namespace internal {

std::array<PassCode, 2> paint_code(PixelWord word) {
  const auto code = [](const std::string& kernel) {
    return PassCode{"drawing/strokes.cuh", "PaintArgs", kernel + "(source)", kPaintThreads};
  };
  return {code("trace_strokes"), code(text("colour_pixels<PixelWord{", static_cast<int>(word), "}>"))};
}

Painter::Painter(const PictureCopy& picture, const ColourCoding& coding) : workspace_(picture.pixels.gpu) {
  const std::vector<Component>& components = picture.tiles.picture.components;
  const Component& chroma = components[components.size() < 3 ? 0 : 1];
  const std::vector<float> zeros(std::size_t{1} * components[0].width * components[0].height);
  const std::size_t bytes = 4 * zeros.size();
  layout_ = std::make_shared<const Layout>(picture_layout(bytes));
  depths_ = gpu()->allocate(bytes);
  copy_now({depths_.get(), zeros.data(), bytes}, gpu());
  args_.width = components[0].width;
  args_.height = components[0].height;
  args_.chroma_width = chroma.width;
  args_.chroma_height = chroma.height;
  args_.coding = coding;
  args_.depths = reinterpret_cast<unsigned*>(depths_.get());
  const auto [trace, colour] = paint_code(picture.tiles.picture.word);
  trace_ = load_pass(trace, gpu());
  colour_ = load_pass(colour, gpu());
}

Batch Painter::paint(const PictureCopy& picture, const Drawing& drawing) {
  const std::vector<Component>& components = picture.tiles.picture.components;
  const PictureView view = view_of(picture.pixels.data.get(), picture.arrangement, picture.tiles.picture);
  for (std::size_t index = 0; index < 3; ++index) {
    const std::size_t number = components.size() < 3 ? 0 : index;
    const Component& component = components[number];
    args_.taps[index] = {static_cast<const Byte*>(view.components.at(number).data), view.components.at(number).stride,
                         component.pixel_stride, component.shift, (1U << component.bits) - 1};
  }
  const Computed result = workspace_.room_for_result(layout_->frame_bytes());
  const auto upload = [&]<class T>(const T*& values, Int64 count) {
    const Bytes bytes = std::as_bytes(std::span(values, count));
    values = reinterpret_cast<const T*>(workspace_.place({&bytes, 1}, nullptr));
  };
  static_cast<Drawing&>(args_) = drawing;
  upload(args_.strokes, args_.count);
  upload(args_.heat.colours, Int64{args_.heat.columns} * args_.heat.rows);
  upload(args_.key.pixels, Int64{args_.key.width} * args_.key.height);
  args_.output = reinterpret_cast<unsigned*>(result.writable());
  if (args_.count > 0) trace_(&args_, divide_up(args_.count, kPaintThreads / kStrokeThreads), workspace_.stream());
  colour_(&args_, divide_up(args_.width, kPaintThreads) * args_.height, workspace_.stream());
  workspace_.finish();
  return {layout_, 0, 1, false, computed_contents(result, layout_->frame_bytes())};
}

}  // namespace internal
}  // namespace spectral
