// The ways in which some GPU threads could do one complex DFT, and what each would cost.
#pragma once

#include <vector>

#include "core/kernel_code.h"
#include "steps/fft/line_plan.h"

namespace spectral {

using RootTable = std::vector<Complex<float>>;

struct LineChoice {
  LinePlan plan;
  double work = 0;    // Roughly the instructions of each lane.
  int held = 0;       // The most points in a lane's registers.
  int registers = 0;  // The fewest that it needs.
  int scratch = 0;    // Complex values of shared memory.
};

// For each useful number of lanes, the cheapest plan. Empty if the line is too long for a block.
std::vector<LineChoice> line_choices(int points, int outputs);

// As line_tables() lays it out. Turned lines are those of a matrix of `height`.
RootTable line_table(const LinePlan& plan, int turned = 0, int height = 1);

// Makes the pitch of `team` at least `values`, with the teams of a warp side by side in the banks.
void give_scratch(TeamShape& team, int values);

// The time that a team's `work` takes, counting idle lanes and the waits of a multiprocessor that few blocks fit on.
// Infinite if not even one does.
double team_cost(const TeamShape& team, double work, int registers, int shared_bytes);

}  // namespace spectral
