#include "lib/run_plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace spectral::test {

Floats run_plan(Plan& plan, const std::shared_ptr<Gpu>& gpu, const Bytes& bytes, std::int64_t frames,
                const std::function<Input(const std::uint8_t*)>& view) {
  constexpr int kGuardFloats = 64;
  const std::int64_t count = frames * plan.layout().frame_bytes() / 4;
  Floats output(count, NAN);
  output.resize(count + kGuardFloats, 7.0F);
  if (gpu) {
    const std::shared_ptr<void> stream = gpu->create_stream();
    const auto in = gpu->allocate(bytes.size());
    const auto out = gpu->allocate(4 * output.size());
    gpu->copy({in.get(), bytes.data(), bytes.size()}, stream.get());
    gpu->copy({out.get(), output.data(), 4 * output.size()}, stream.get());
    plan.run(view(reinterpret_cast<const std::uint8_t*>(in.get())), out.get(), stream.get());
    gpu->copy({output.data(), out.get(), 4 * output.size()}, stream.get());
    gpu->synchronize(stream.get());
  } else {
    plan.run(view(bytes.data()), output.data());
  }
  EXPECT_EQ(std::count(output.begin() + count, output.end(), 7.0F), kGuardFloats) << "written past the output's end";
  output.resize(count);
  return output;
}

Floats run_frames(const std::shared_ptr<Gpu>& gpu, const Frames& frames, const std::vector<Step>& steps,
                  Channels& signal) {
  const Bytes bytes = encode(frames, signal);
  const auto length = static_cast<std::int64_t>(signal[0].size());
  const std::int64_t count = frame_count(frames, length);
  Plan plan({frames, steps}, gpu);
  return run_plan(plan, gpu, bytes, count, [&](const std::uint8_t* data) {
    return SignalView{.data = data,
                      .length = length,
                      .plane_stride = static_cast<std::int64_t>(bytes.size() / signal.size()),
                      .frames = count};
  });
}

Floats run_tiles(const std::shared_ptr<Gpu>& gpu, const Tiles& tiles, const std::vector<Step>& steps,
                 std::vector<Image>& picture) {
  const EncodedPicture encoded = encode(tiles.picture, picture);
  Plan plan({tiles, steps}, gpu);
  return run_plan(plan, gpu, encoded.bytes, 1, [&](const std::uint8_t* data) { return encoded.view(data); });
}

Floats run_rows(const std::shared_ptr<Gpu>& gpu, const Layout& layout, const Step& step, const Floats& rows) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(rows.data());
  const Bytes bytes(first, first + 4 * rows.size());
  const std::int64_t frames = static_cast<std::int64_t>(bytes.size()) / layout.frame_bytes();
  Plan plan({Rows{layout}, {step}}, gpu);
  return run_plan(plan, gpu, bytes, frames, [&](const std::uint8_t* data) { return RowsView{data, frames}; });
}

}  // namespace spectral::test
