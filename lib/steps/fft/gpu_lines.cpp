#include "steps/fft/gpu_lines.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "steps/fft/chirp.h"
#include "steps/fft/roots.h"

namespace spectral {
namespace {

constexpr int kMaxLanes = 1024;
constexpr int kMaxLength = 20480;  // What the registers of a multiprocessor hold.
constexpr int kUsualHeld = 36;     // Points in one thread's registers, unless a prime factor is larger.
constexpr int kMaxPrime = 61;

// Instructions for each point of a butterfly.
double butterfly_work(int radix) {
  if (radix == 1) return 0;
  const int prime = largest_prime_factor(radix);
  return (prime <= 7 ? 2.5 * std::log2(prime) : prime + 1) + butterfly_work(radix / prime);
}

LineChoice assess(const LinePlan& plan) {
  const int length = pass_length(plan);
  LineChoice choice{plan};
  for (int pass = 0; pass < plan.count; ++pass) {
    const int radix = plan.radix[pass];
    const int held = radix * divide_up(length / radix, plan.lanes);
    // A large first radix is worth a little more: it needs no twiddles, and prunes more padding.
    choice.work += held * (butterfly_work(radix) + (pass == 0 ? 10 - radix / 32.0 : 10));
    choice.held = std::max(choice.held, held);
    // The inputs of a prime butterfly are needed up to its last result.
    const int inputs = pass + 1 == plan.count && largest_prime_factor(radix) > 13 ? largest_prime_factor(radix) : 0;
    choice.registers = std::max(choice.registers, std::min(round_up(2 * (held + inputs) + 32, 8), 255));
  }
  choice.scratch = length / plan.radix[0] * first_stride(plan);
  if (is_chirped(plan)) {
    choice.work = 2 * choice.work + 4 * choice.held;
    choice.scratch = std::max(choice.scratch, length / plan.radix[plan.count - 1] * first_stride(reversed(plan)));
  }
  return choice;
}

class LineSearch {
 public:
  void try_length(const LinePlan& plan, int length) {
    most_held_ = std::max(kUsualHeld, largest_prime_factor(length));
    if (length <= kMaxLength && largest_prime_factor(length) <= kMaxPrime) extend(plan, length);
  }

  std::vector<LineChoice> choices() const {
    std::vector<LineChoice> all;
    all.reserve(best_.size());
    for (const auto& [lanes, choice] : best_) all.push_back(choice);
    return all;
  }

 private:
  // Radices fall.
  void extend(LinePlan plan, int remaining) {
    if (remaining == 1 && plan.count > 0) return try_lanes(plan);
    if (plan.count == kMaxPasses) return;
    const int pass = plan.count++;
    for (int radix = std::min(remaining, pass == 0 ? most_held_ : plan.radix[pass - 1]);
         radix >= std::min(remaining, 2); --radix) {
      plan.radix[pass] = radix;
      if (remaining % radix == 0) extend(plan, remaining / radix);
    }
  }

  void try_lanes(LinePlan plan) {
    const int length = pass_length(plan);
    std::stable_partition(plan.radix, plan.radix + plan.count,
                          [](int radix) { return largest_prime_factor(radix) > 13; });
    for (int pass = 0; pass < plan.count; ++pass) {
      for (int rounds = 1; rounds <= 4 && rounds * plan.radix[pass] <= most_held_; ++rounds) {
        plan.lanes = divide_up(length / plan.radix[pass], rounds);
        const LineChoice choice = assess(plan);
        if (plan.lanes > kMaxLanes || choice.held > most_held_) continue;
        LineChoice& best = best_.try_emplace(plan.lanes, choice).first->second;
        if (choice.work < best.work) best = choice;
      }
    }
  }

  int most_held_ = 0;
  std::map<int, LineChoice> best_;
};

void append_twiddles(RootTable& table, const LinePlan& plan) {
  for (int pass = 1; pass < plan.count; ++pass) {
    const int before = done_before(plan, pass);
    const int after = before * plan.radix[pass];
    for (int at = 0; at < after; ++at) table.push_back(root_of_unity(Int64{at / before} * (at % before), after));
  }
}

}  // namespace

std::vector<LineChoice> line_choices(int points, int outputs) {
  LineSearch search;
  search.try_length({points, outputs}, points);
  if (largest_prime_factor(points) <= 31 && !search.choices().empty()) return search.choices();
  const int least = points + outputs - 1;
  for (int length = least; length <= std::min(kMaxLength, least + least / 3 + 1); ++length) {
    if (largest_prime_factor(length) <= 7) search.try_length({points, outputs}, length);
  }
  return search.choices();
}

RootTable line_table(const LinePlan& plan, int turned, int height) {
  RootTable table;
  table.reserve(line_tables(plan, turned).end);
  append_twiddles(table, plan);
  if (!is_chirped(plan)) {
    for (int pass = 0; pass < plan.count; ++pass) {
      for (Int64 at = 0; at < Int64{plan.radix[pass]} * turned; ++at)
        table.push_back(root_of_unity(at / turned * (at % turned), Int64{height} * done_before(plan, pass + 1)));
    }
    return table;
  }
  append_twiddles(table, reversed(plan));
  const Chirp chirp = make_chirp(plan.points, plan.outputs, pass_length(plan));
  std::ranges::copy(chirp_filter(chirp), std::back_inserter(table));
  std::ranges::copy(chirp.chirp, std::back_inserter(table));
  for (Int64 line = 0; line < turned; ++line) {
    for (Int64 n = 0; n < plan.points; ++n)
      table.push_back(root_of_unity(n * n * height + 2 * n * line, Int64{2} * plan.points * height));
  }
  return table;
}

void give_scratch(TeamShape& team, int values) {
  team.pitch = values;
  while (team.size < 16 && team.pitch % 16 != team.size) ++team.pitch;
}

double team_cost(const TeamShape& team, double work, int registers, int shared_bytes) {
  const int blocks =
      std::min(resident_blocks(team, registers), shared_bytes / std::max(1, spectral::shared_bytes(team)));
  if (blocks == 0 || team.size > kMaxLanes) return std::numeric_limits<double>::infinity();
  const double waits = (blocks == 1 ? 1.3 : blocks == 2 ? 1.1 : 1) * (1 + 0.04 * std::max(0, 16 - blocks * team.warps));
  return work * waits * 32 * team.warps / teams_per_block(team);
}

}  // namespace spectral
