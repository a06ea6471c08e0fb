#include "steps/filter_bank/slices.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <span>

namespace spectral {
namespace {

constexpr int kBanks = 32;
constexpr int kMostPadding = 8;
constexpr int kSweeps = 12;

// A band without the zeros at its ends.
struct Support {
  int first;
  std::span<const float> weights;
};

Support support_of(const std::vector<float>& table, int number) {
  const Band band = reinterpret_cast<const Band*>(table.data())[number];
  auto weights = std::span(table).subspan(band.weights, band.count);
  while (!weights.empty() && weights.back() == 0) weights = weights.first(weights.size() - 1);
  const auto zeros = std::ranges::find_if(weights, [](float weight) { return weight != 0; }) - weights.begin();
  return {band.first + static_cast<int>(zeros), weights.subspan(zeros)};
}

int bins_of(const Support& band) { return static_cast<int>(band.weights.size()); }

// The bins that the lanes of a warp read at once. Each bank gives one word at a time, to all lanes that want it.
class BankLoad {
 public:
  explicit BankLoad(int teams) : teams_(teams) {}

  void add(int bin, int lanes) {
    int& readers = readers_[bin];
    const int change = (readers + lanes > 0 ? 1 : 0) - (readers > 0 ? 1 : 0);
    readers += lanes;
    for (int team = 0; team < teams_; ++team) words_.at(bank(bin, team)) += change;
  }

  int conflicts_of(int bin) const {
    if (const auto found = readers_.find(bin); found != readers_.end() && found->second > 0) return 0;
    int conflicts = 0;
    for (int team = 0; team < teams_; ++team) conflicts += words_.at(bank(bin, team)) * words_.at(bank(bin, team));
    return conflicts;
  }

  int turns() const { return std::ranges::max(words_); }

 private:
  int bank(int bin, int team) const { return (bin * teams_ + team) % kBanks; }

  int teams_;
  std::map<int, int> readers_;
  std::array<int, kBanks> words_{};
};

// A band that is narrower than its slice may start early, and so in another bank. Returns the turns that a read takes.
int spread_over_banks(std::span<const Support> bands, int bins, int width, int teams, std::span<int> starts) {
  const auto latest = [&](std::size_t lane) { return std::min(bands[lane].first, bins - width); };
  BankLoad load(teams);
  for (std::size_t lane = 0; lane < bands.size(); ++lane) load.add(starts[lane] = latest(lane), 1);
  for (int sweep = 0; sweep < kSweeps && load.turns() > 1; ++sweep) {
    for (std::size_t lane = 0; lane < bands.size(); ++lane) {
      const int earliest = std::max({0, bands[lane].first + bins_of(bands[lane]) - width, latest(lane) - kBanks + 1});
      const int choices = latest(lane) - earliest + 1;
      const int old = starts[lane];
      load.add(old, -1);
      // Among equals it moves on, which makes room for others.
      for (int step = choices - 1; step > 0; --step) {
        const int start = earliest + (old - earliest + step) % choices;
        if (load.conflicts_of(start) <= load.conflicts_of(starts[lane])) starts[lane] = start;
      }
      load.add(starts[lane], 1);
    }
  }
  return load.turns();
}

struct Slice {
  int width = 0;
  std::vector<int> starts;
  Int64 cost = 0;  // In turns of the unit for loads.
};

Slice cheapest_slice(std::span<const Support> bands, int bins, int teams) {
  // At least one bin, so that a band without weight still shows a row that is not finite.
  const int least = std::max(1, bins_of(*std::ranges::max_element(bands, {}, bins_of)));
  const auto warps = divide_up<Int64>(std::ssize(bands), 32);
  Slice best;
  for (int width = least; width <= std::min(least + kMostPadding, bins); ++width) {
    if (width > least && best.cost <= 2 * warps * width) break;
    Slice slice{width, std::vector<int>(bands.size())};
    for (std::size_t first = 0; first < bands.size(); first += 32) {
      const auto of_warp = bands.subspan(first, std::min<std::size_t>(32, bands.size() - first));
      const int turns = spread_over_banks(of_warp, bins, width, teams, std::span(slice.starts).subspan(first));
      slice.cost += Int64{width} * (1 + turns);
    }
    if (width == least || slice.cost < best.cost) best = std::move(slice);
  }
  return best;
}

}  // namespace

Slices slice_bands(const BandShape& shape, const std::vector<float>& table, const TeamShape& team) {
  std::vector<Support> bands(shape.bands);
  for (int number = 0; number < shape.bands; ++number) bands[number] = support_of(table, number);
  const std::size_t lanes = std::min<std::size_t>(team.size, bands.size());
  Slices slices{.pitch = round_up(static_cast<int>(lanes), 8)};
  std::size_t word = 0;
  for (std::size_t first = 0; first < bands.size(); first += lanes) {
    const auto own = std::span(bands).subspan(first, std::min(lanes, bands.size() - first));
    const Slice slice = cheapest_slice(own, shape.bins, teams_per_warp(team));
    slices.widths.push_back(slice.width);
    slices.table.resize(round_up<std::size_t>(word + 1 + slice.width, 4) * slices.pitch);
    for (std::size_t lane = 0; lane < own.size(); ++lane) {
      const auto put = [&](std::size_t at, float value) {
        slices.table[(at / 4 * slices.pitch + lane) * 4 + at % 4] = value;
      };
      put(word, std::bit_cast<float>(slice.starts[lane]));
      for (std::size_t at = word + 1 + own[lane].first - slice.starts[lane]; const float weight : own[lane].weights)
        put(at++, weight);
    }
    word += 1 + slice.width;
  }
  return slices;
}

}  // namespace spectral
