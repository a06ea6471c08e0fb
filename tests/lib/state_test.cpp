// The two ways in which a step has a past: neighbouring rows, and a carry. The library exports neither.
#include <gmock/gmock.h>

#include <numeric>

#include "stream/carry.h"
#include "stream/row_queue.h"
#include "support/backends.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(RandomNeighbours, 60);
SPECTRAL_TEST_SUITE(Carries, 1);

using Numbers = std::vector<int>;

Numbers read_numbers(const void* data, std::int64_t count, const std::shared_ptr<Gpu>& gpu) {
  Numbers numbers(count);
  copy_now({numbers.data(), data, numbers.size() * sizeof(int)}, gpu);
  return numbers;
}

// Each frame is one int: its number, plus 1.
Batch numbered_frames(int first, int count, const std::shared_ptr<Gpu>& gpu) {
  const auto numbers = std::make_shared<Numbers>(count + 1);
  std::iota(numbers->begin(), numbers->end(), first + 1);
  const Block block =
      duplicate({{numbers, reinterpret_cast<const std::byte*>(numbers->data())}, gpu}, (count + 1) * sizeof(int));
  Batch batch = make_batch(std::make_shared<const Layout>(Layout{.grids = {{.components = {0}}}}), block, count);
  batch.first_frame = first;
  return batch;
}

// For each result, the frames that it reads.
std::vector<Numbers> expected_reads(const Neighbours& wanted, int frames) {
  std::vector<Numbers> reads;
  for (int own = wanted.pads || wanted.holds_first ? 0 : wanted.before; own + (wanted.pads ? 0 : wanted.after) < frames;
       own += wanted.stride) {
    Numbers& read = reads.emplace_back();
    for (int frame = own - wanted.before; frame <= own + wanted.after; ++frame)
      read.push_back(frame < own && wanted.holds_first ? 1 : frame >= 0 && frame < frames ? frame + 1 : 0);
  }
  return reads;
}

TEST_P(RandomNeighbours, AreTheFramesAroundEachAndStayOnTheirDevice) {
  Neighbours wanted{between(random_, 0, 4), one_of(random_, {0, 0, 1, 3}), between(random_, 1, 3), one_in(random_, 2)};
  if (one_in(random_, 6)) wanted = {.before = 1, .holds_first = true};
  const int frames = between(random_, 0, 60);
  RowQueue queue(wanted, sizeof(int));
  // They are read only at the end, as a deferred task may be.
  std::vector<RowQueue::Ready> all;
  const auto take_all = [&] {
    while (std::optional<RowQueue::Ready> ready = queue.take()) {
      if (ready->operand) all.push_back(std::move(*ready));
    }
  };
  for (int done = 0, count = 0; done < frames; done += count) {
    count = std::min(frames - done, between(random_, 0, 9));
    queue.push(numbered_frames(done, count, gpu()));
    take_all();
  }
  queue.end();
  take_all();

  std::vector<Numbers> reads;
  Workspace workspace(gpu());
  for (const auto& [batch, operand] : all) {
    EXPECT_EQ(operand->gpu(), gpu());
    EXPECT_EQ(batch.first_frame,
              std::ssize(reads) + (wanted.pads || wanted.holds_first ? 0 : wanted.before / wanted.stride));
    const auto view = std::get<RowsView>(operand->place(0, batch.frames, workspace));
    for (std::int64_t at = 0; at < batch.frames * wanted.stride; at += wanted.stride) {
      Numbers& read = reads.emplace_back();
      if (wanted.before > 0)
        read =
            read_numbers(static_cast<const int*>(view.reference) + (wanted.holds_first ? 0 : at), wanted.before, gpu());
      std::ranges::copy(read_numbers(static_cast<const int*>(view.data) + at, 1 + wanted.after, gpu()),
                        std::back_inserter(read));
    }
    workspace.finish();
  }
  EXPECT_EQ(reads, expected_reads(wanted, frames));
}

TEST_P(Carries, FollowTheirJobsFromDeviceToDeviceAndOutliveAFailedOne) {
  Carry carry(sizeof(int));
  for (int job = 0; job < 12; ++job) {
    const std::shared_ptr<Gpu> device = job % 4 < 2 ? gpu() : nullptr;
    const int spoilt = -1;
    copy_now({carry.on(device).later, &spoilt, sizeof spoilt}, device);
    const CarryView view = carry.on(device);
    EXPECT_EQ(view.frames, 10 * job);
    const int sum = (job > 0 ? read_numbers(view.earlier, 1, device)[0] : 0) + job;
    copy_now({view.later, &sum, sizeof sum}, device);
    carry.advance(10);
  }
  EXPECT_THAT(read_numbers(carry.read().data.get(), 1, nullptr), ::testing::ElementsAre(66));
  carry.reset();
  EXPECT_EQ(carry.on(gpu()).frames, 0);
}

}  // namespace
}  // namespace spectral::test
