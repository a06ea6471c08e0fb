// The table from which a team of GPU threads sums bands.
#include "steps/filter_bank/slices.h"

#include <gmock/gmock.h>

#include <bit>
#include <set>

#include "core/lower.h"
#include "support/backends.h"

namespace spectral::test {
namespace {

struct SlicedBand {
  int start = 0;
  std::vector<float> weights{};
};

// As the lanes of `team` read the bands of the recipe's last step.
std::vector<SlicedBand> read_sliced(const Recipe& recipe, const TeamShape& team) {
  const CheckedRecipe checked(recipe);
  const BandShape shape{.bins = checked.layouts.rbegin()[1].bins, .bands = checked.layouts.back().bins};
  const Slices slices = slice_bands(shape, *lower(checked).programs.front().stages.back().table, team);
  std::vector<SlicedBand> bands(shape.bands);
  for (int lane = 0; lane < team.size; ++lane) {
    int word = -1;
    const auto next = [&] {
      ++word;
      return slices.table.at((word / 4 * slices.pitch + lane) * 4 + word % 4);
    };
    for (int band = lane; band < shape.bands; band += team.size) {
      bands[band].start = std::bit_cast<int>(next());
      std::generate_n(std::back_inserter(bands[band].weights), slices.widths.at(band / team.size), next);
    }
  }
  return bands;
}

TEST(SlicedBank, HasEveryWeightAtItsBin) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int bins = between(random, 2, one_of(random, {6, 300}));
    const int widest = one_of(random, {1, 9, bins});
    Bands bank{Bank::file};
    bank.weights.assign(between(random, 1, 150), std::vector<float>(bins));
    for (std::vector<float>& band : bank.weights) {
      const int count = between(random, 0, std::min(widest, bins));
      std::generate_n(band.begin() + between(random, 0, bins - count), count, [&] { return between(random, -2, 9); });
    }
    const Frames frames{.signal = {.rate = 8000}, .frame_size = 2 * bins - 2};
    const auto sliced = read_sliced({frames, {Fft{}, bank}}, team_of(one_of(random, {1, 3, 10, 16, 25, 32, 96})));
    for (std::size_t number = 0; const auto& [start, weights] : sliced) {
      ASSERT_FALSE(weights.empty());
      ASSERT_TRUE(start >= 0 && start + std::ssize(weights) <= bins);
      std::vector<float> row(bins);
      std::ranges::copy(weights, row.begin() + start);
      ASSERT_EQ(row, bank.weights[number++]);
    }
  }
}

TEST(SlicedBank, SpreadsMelBandsOverTheBanks) {
  const auto sliced = read_sliced({Frames{.signal = {.rate = 44100}}, {Fft{}, Mel{.bands = 96}}}, team_of(32));
  for (std::size_t first = 0; first < sliced.size(); first += 32) {
    std::set<int> bins;
    std::set<int> banks;
    for (const SlicedBand& band : std::span(sliced).subspan(first, 32)) {
      bins.insert(band.start);
      banks.insert(band.start % 32);
    }
    EXPECT_EQ(banks.size(), bins.size());
  }
}

}  // namespace
}  // namespace spectral::test
