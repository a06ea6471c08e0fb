// Ridges and plateaus, in spectra and correlations, on the CPU and the GPU alike.
//
// A *run* is the points in a row, column or diagonal that are level with a maximum, up to rounding. It is *flat* if it
// goes all the way round, or has three points and ends in a cliff, which a broad but curved top does not. The highest
// point of a flat run stands for all of it, and moves along flat runs to the point nearest zero.
#pragma once

#include "core/portable.h"

#ifdef __CUDACC_RTC__
#define SPECTRAL_ROLLED _Pragma("unroll 1")
#else
#define SPECTRAL_ROLLED
#endif

namespace spectral {

// Within its own length of one of its ends, a flat run falls by so many tolerances. A parabola falls by under 21.
constexpr float kCliffTolerances = 32;

// The bits of Plateau::flat_axes.
constexpr int kAlongX = 1;
constexpr int kAlongY = 2;
constexpr int kAlongDiagonal = 4;  // On which x - y is constant.
constexpr int kAlongAntidiagonal = 8;

struct Cell {
  int x = 0;
  int y = 0;
};

struct Plateau {
  bool is_peak = false;  // Not if something on its runs is higher.
  bool is_flat = false;  // If not, it is an ordinary peak, and has not moved.
  Cell point;
  int flat_axes = 0;  // Through that point.
};

SPECTRAL_INLINE float higher_of(float a, float b) {
#ifdef __CUDACC_RTC__
  return fmaxf(a, b);
#else
  return greater(a, b);
#endif
}

// A Field wraps at its width() and height(). For a Cell it gives the value(), the position() that settles ties, its
// remoteness() from zero, and whether it is_barred() from being a peak.
//
// Runs are walked both ways in step, and a walk ends at the first maximum that outranks its own. So all the walks over
// a run of n points take no more than n log n steps. They are rare, and their loops stay rolled.
template <class Field>
class PlateauWalk {
 public:
  SPECTRAL_INLINE PlateauWalk(const Field& field, Cell start, float tolerance)
      : field_(field), start_(start), top_(field.value(start)), tolerance_(tolerance) {}

  SPECTRAL_INLINE Plateau settle() const {
    Plateau plateau{is_maximum(start_), false, start_};
    const int axes = field_.height() > 1 ? 4 : 1;
    SPECTRAL_ROLLED
    for (int axis = 0, unmoved = 0; plateau.is_peak && unmoved < axes; axis = (axis + 1) % axes, ++unmoved) {
      const Cell step{axis == 1 ? 0 : 1, axis == 0 ? 0 : axis == 3 ? -1 : 1};
      if (step.x != 0 && field_.width() == 1) continue;
      const Run run = follow(plateau.point, step);
      plateau.is_peak = !run.is_outranked;
      if (run.is_flat && !plateau.is_flat) unmoved = 0;
      plateau.is_flat |= run.is_flat;
      // A ridge that lies between two lines of points is two points wide.
      if ((run.is_flat || (plateau.is_flat && run.length == 2)) && is_nearer(run.nearest, plateau.point)) {
        plateau.point = run.nearest;
        plateau.flat_axes = unmoved = 0;
      }
      if (run.is_flat) plateau.flat_axes |= 1 << axis;
    }
    return plateau;
  }

 private:
  struct Run {
    Cell nearest;
    int length = 1;
    bool is_flat = false;
    bool is_outranked = false;
  };

  // The two ends of a run, which take turns.
  struct Ends {
    Cell own;
    Cell other;
    Cell step;  // Outward from the own end.

    SPECTRAL_INLINE void turn() { *this = {other, own, {-step.x, -step.y}}; }
  };

  SPECTRAL_INLINE Cell beside(Cell point, int dx, int dy) const {
    return {wrap(point.x + dx, field_.width()), wrap(point.y + dy, field_.height())};
  }

  SPECTRAL_INLINE bool is_nearer(Cell a, Cell b) const {
    const Int64 difference = field_.remoteness(a) - field_.remoteness(b);
    return difference < 0 || (difference == 0 && field_.position(a) < field_.position(b));
  }

  // No less than any neighbour, and above those that are barred.
  SPECTRAL_INLINE bool is_maximum(Cell point) const {
    const float value = field_.value(point);
    const int first = field_.height() > 1 ? 0 : 3;
    SPECTRAL_ROLLED
    for (int index = first; index < 9 - first; ++index) {
      const Cell other = beside(point, index % 3 - 1, index / 3 - 1);
      const float around = field_.value(other);
      if (around > value || (around == value && field_.is_barred(other))) return false;
    }
    return true;
  }

  SPECTRAL_INLINE bool outranks_start(Cell point, float value) const {
    if (value > top_ + tolerance_) return true;
    return (value > top_ || (value == top_ && field_.position(point) < field_.position(start_))) && is_maximum(point);
  }

  SPECTRAL_INLINE Run follow(Cell from, Cell step) const {
    Run run{from};
    Ends ends{from, from, step};
    SPECTRAL_ROLLED
    for (int open = 2; open > 0;) {
      const Cell next = beside(ends.own, ends.step.x, ends.step.y);
      run.is_flat = next.x == ends.other.x && next.y == ends.other.y;
      const float value = field_.value(next);
      run.is_outranked = outranks_start(next, value);
      if (run.is_flat || run.is_outranked) return run;
      const bool is_level = value >= top_ - tolerance_;
      if (is_level) {
        ends.own = next;
        ++run.length;
        if (is_nearer(next, run.nearest) && !field_.is_barred(next)) run.nearest = next;
      }
      if (open == 2) ends.turn();
      if (!is_level) --open;
    }
    SPECTRAL_ROLLED
    for (int left = run.length < 3 ? 0 : 2 * run.length; left > 0 && !run.is_flat; --left, ends.turn()) {
      ends.own = beside(ends.own, ends.step.x, ends.step.y);
      run.is_flat = field_.value(ends.own) < top_ - kCliffTolerances * tolerance_;
    }
    return run;
  }

  const Field& field_;
  Cell start_;
  float top_;
  float tolerance_;
};

// Makes the middle of `around`, which is [y][x], level with its neighbours along flat axes.
SPECTRAL_INLINE void flatten_around(int flat_axes, float (&around)[3][3]) {
  if ((flat_axes & kAlongX) != 0) around[1][0] = around[1][2] = around[1][1];
  if ((flat_axes & kAlongY) != 0) around[0][1] = around[2][1] = around[1][1];
}

// A peak's place between the points, from a fit along each axis.
struct Offset {
  float x = 0;
  float y = 0;
  float rise = 0;
};

// On a diagonal ridge both fits have measured the same thing: how far its crest is. The crest's nearest point to zero
// may also lie halfway between two points. `point` counts from zero.
SPECTRAL_INLINE Offset onto_crest(int flat_axes, Cell point, const Offset& offset) {
  if (flat_axes != kAlongDiagonal && flat_axes != kAlongAntidiagonal) return offset;
  const int slope = flat_axes == kAlongDiagonal ? 1 : -1;
  const int past_nearest = point.x + slope * point.y;
  const float along = past_nearest == 1 ? -0.5F : past_nearest == -1 ? 0.5F : 0;
  const float across = (offset.x - static_cast<float>(slope) * offset.y) / 4;
  return {along + across, static_cast<float>(slope) * (along - across), offset.rise / 2};
}

}  // namespace spectral
