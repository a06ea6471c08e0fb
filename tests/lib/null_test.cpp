// Null pointers, and objects that were moved from.
#include <gmock/gmock.h>
#include <spectral/overlap_add.h>
#include <spectral/stream.h>

#include <utility>

#include "support/backends.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(NullPointers, 1);

const Frames kShortFrames{.frame_size = 16, .overlap = 0, .center = false};

// No call here gets as far as using it, so host memory does for a GPU too.
alignas(16) float unused_memory[1024];

TEST_P(NullPointers, AreRefusedByAPlan) {
  void* const some = unused_memory;
  Plan signal({kShortFrames, {Fft{}}}, gpu());
  EXPECT_THROW(signal.run(SignalView{.length = 16, .frames = 1}, some), SettingsError);
  EXPECT_THROW(signal.run(SignalView{.data = some, .length = 16, .frames = 1}, nullptr), SettingsError);
  EXPECT_NO_THROW(signal.run(SignalView{}, nullptr));

  Plan rows({Rows{signal.layout()}, {Correlate{}}}, gpu());
  EXPECT_THROW(rows.run(RowsView{nullptr, 1, some}, some), SettingsError);
  EXPECT_THROW(rows.run(RowsView{some, 1, nullptr}, some), SettingsError);
  EXPECT_THROW(rows.run(RowsView{some, 1, some}, nullptr), SettingsError);
  EXPECT_NO_THROW(rows.run(RowsView{}, nullptr));

  Plan picture({Tiles{.picture = gray(8, 8), .tile_width = 8}, {}}, gpu());
  EXPECT_THROW(picture.run(PictureView{}, some), SettingsError);
  EXPECT_THROW(picture.run(PictureView{{{{some, 8}}}}, nullptr), SettingsError);
}

TEST_P(NullPointers, AreRefusedByAnAverage) {
  void* const some = unused_memory;
  const SignalView view{.data = some, .length = 16, .frames = 1};
  Plan plan({kShortFrames, {Fft{}, Average{}}}, gpu());
  EXPECT_THROW(plan.run(view, nullptr), SettingsError);
}

TEST_P(NullPointers, AreRefusedByAStream) {
  const Placement placement{on_gpu() ? Backend::cuda : Backend::cpu};
  Stream signal({kShortFrames, {}}, placement);
  EXPECT_THROW(signal.push(Block{}, 64), SettingsError);
  EXPECT_NO_THROW(signal.push(Block{}, 0));
  EXPECT_THROW(Stream({Tiles{.picture = gray(8, 8), .tile_width = 8}, {}}, placement).push(PictureView{}),
               SettingsError);
  Stream rows({Rows{signal.layout()}, {Fft{}}}, placement);
  const auto layout = std::make_shared<const Layout>(signal.layout());
  EXPECT_THROW(rows.push(Batch{}), SettingsError);
  EXPECT_THROW(rows.push(Batch{layout, 0, 1}), SettingsError);
  EXPECT_THROW(make_batch(layout, {}, 1), SettingsError);
  EXPECT_THROW(make_batch(nullptr, {}, 0), SettingsError);
}

TEST_P(NullPointers, AreRefusedByOverlapAdds) {
  void* const some = unused_memory;
  SignalOverlapAdd signal(kShortFrames, layout_of({kShortFrames, {}}), false, gpu());
  const SignalView view{.data = some, .length = 16, .frames = 1};
  EXPECT_THROW(signal.add(nullptr, view, true, some), SettingsError);
  EXPECT_THROW(signal.add(some, {.length = 16, .frames = 1}, true, some), SettingsError);
  EXPECT_THROW(signal.add(some, view, true, nullptr), SettingsError);
  EXPECT_EQ(signal.next_samples(view, true).end, 16);
  EXPECT_NO_THROW(signal.add(nullptr, {}, true, nullptr));

  const Tiles tiles{.picture = gray(8, 8), .tile_width = 8};
  PictureOverlapAdd picture(tiles, layout_of({tiles, {}}), gpu());
  const PictureView pixels{{{{some, 8}}}};
  EXPECT_THROW(picture.add(nullptr, pixels, 64), SettingsError);
  EXPECT_THROW(picture.add(some, {}, 64), SettingsError);
  EXPECT_THROW(picture.add(some, pixels, -reinterpret_cast<std::ptrdiff_t>(some)), SettingsError);
}

TEST_P(NullPointers, AreRefusedByAGpu) {
  EXPECT_THROW(Gpu::adopt(nullptr), SettingsError);
  if (!on_gpu()) return;
  EXPECT_THROW(gpu()->copy({nullptr, unused_memory, 4}, nullptr), SettingsError);
  EXPECT_THROW(gpu()->copy({unused_memory, nullptr, 4}, nullptr), SettingsError);
  EXPECT_NO_THROW(gpu()->copy({}, nullptr));
  EXPECT_FALSE(gpu()->is_pinned(nullptr));
}

template <class Object>
Object moved_from(Object object) {
  const Object taker = std::move(object);
  return object;  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

TEST(MovedFrom, ObjectsThrowUntilTheyAreAssignedTo) {
  const Recipe recipe{kShortFrames, {}};
  Plan plan = moved_from(Plan(recipe));
  EXPECT_THROW(plan.layout(), SettingsError);
  EXPECT_THROW(plan.route(), SettingsError);
  EXPECT_THROW(plan.update(recipe), SettingsError);
  EXPECT_THROW(plan.run(SignalView{}, nullptr), SettingsError);
  EXPECT_THROW(moved_from(Stream(recipe)).take(), SettingsError);
  plan = Plan(recipe);
  EXPECT_EQ(plan.route(), "simd");

  SignalOverlapAdd signal = moved_from(SignalOverlapAdd(kShortFrames, plan.layout(), false));
  EXPECT_THROW(signal.next_samples({}, false), SettingsError);
  EXPECT_THROW(signal.add(nullptr, {}, false, nullptr), SettingsError);
  EXPECT_THROW(signal.move_to(nullptr), SettingsError);

  const Tiles tiles{.picture = gray(8, 8), .tile_width = 8};
  EXPECT_THROW(moved_from(PictureOverlapAdd(tiles, layout_of({tiles, {}}))).add(unused_memory, {}, 0), SettingsError);
}

}  // namespace
}  // namespace spectral::test
