// An axis of a chart: where values lie on it, and which ones are labelled.
#pragma once

#include <spectral/array_type.h>
#include <spectral/choices.h>

#include <string>
#include <vector>

namespace spectral::gst {

struct Scale {
  enum class Warp { linear, log, mel };
  struct Tick {
    double share;
    std::string label;
  };

  double low = 0;
  double high = 1;
  std::string name;
  std::string unit;  // Hz gets a prefix that suits the values.
  Warp warp = Warp::linear;
  MelScale mel = MelScale::slaney;

  // From 0 at `low` to 1 at `high`.
  double share_of(double value) const;
  double value_at(double share) const;

  std::string title() const;
  // Round values, no closer than `least_share`.
  std::vector<Tick> ticks(double least_share) const;
};

// From edge to edge. Bands whose centres are known lie at equal ratios, and others are numbered.
Scale band_scale(const NamedAxis& bands);

}  // namespace spectral::gst
