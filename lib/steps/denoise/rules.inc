// What each PatchPass does to a tile, on the CPU and the GPU alike. This text is included after lapped.inc, and needs
// quotient(), smaller() and larger() for a Real. Its numbers gave the best PSNR on photographs at noise of 1% to 10%.
//
// A `Tile` holds kLines lines of one tile in each lane. All that hold a part of it make the same calls:
// - is_first(line): whether that is the first line of the spectrum
// - read(input, line, bins) and write(line, bins, weight), where tiles are averaged with that weight
// - sum(value): over all lines
// - gather(value_at) and scatter(value, write_at), which call their function with each lane's left and top

SPECTRAL_INLINE Real power_of(Point bin) { return mul_add(bin.re, bin.re, bin.im * bin.im); }

// What turns the power of a bin into its ratio to the noise's, where that has `share` of the pass's variance.
template <class Pass>
SPECTRAL_INLINE float inverse_noise(const Pass& pass, float share) {
  return quick_reciprocal(greater(*pass.variance * share, 1e-14F) * kUnitPower<Pass::kSide>);
}

template <class Pass, class Tile>
SPECTRAL_INLINE Real local_inverse_noise(const Pass& pass, const Tile& tile) {
  if (pass.shares.data == nullptr) return splat(inverse_noise(pass, 1));
  return tile.gather([&](int left, int top) {
    const auto cell = [](int start, int count) {
      return greater(lesser((start + (Pass::kSide - kMergeStep) / 2) / kMergeStep, count - 1), 0);
    };
    return inverse_noise(pass, pass.shares.line(cell(top, pass.shares.height))[cell(left, pass.shares.width)]);
  });
}

// Multiplies the bins of the first input by `gain_of` their power over the noise's in the input `guide`. The mean
// stays. A tile that keeps less noise counts for more. The fewer bins it keeps, the more `doubt` falls on the weak
// ones.
template <class Pass, class Tile, class GainOf>
SPECTRAL_INLINE void shrink_tile(const Pass& pass, Tile& tile, int guide, float doubt, const GainOf& gain_of) {
  constexpr int kSide = Pass::kSide;
  const Real inverse = local_inverse_noise(pass, tile);
  Point bins[Tile::kLines][kSide];
  Real gains[Tile::kLines][kSide];
  Real mean = splat(0);
  Real kept = splat(0);
  for (int line = 0; line < Tile::kLines; ++line) {
    tile.read(guide, line, bins[line]);
    if (tile.is_first(line)) mean = take_mean(bins[line]);
    SPECTRAL_UNROLL
    for (int x = 0; x < kSide; ++x) {
      gains[line][x] = gain_of(smaller(power_of(bins[line][x]) * inverse, splat(1e8F)));
      kept = mul_add(gains[line][x], gains[line][x], kept);
    }
  }
  kept = tile.sum(kept);
  const Real weight = quotient(splat(1), kept + splat(0.5F));
  const Real sure = weight * quotient(kept, kept + quotient(splat(doubt), mul_add(kept, splat(0.5F), splat(1))));
  for (int line = 0; line < Tile::kLines; ++line) {
    if (guide != 0) {
      tile.read(0, line, bins[line]);
      if (tile.is_first(line)) mean = take_mean(bins[line]);
    }
    Point shrunk[kSide];
    SPECTRAL_UNROLL
    for (int x = 0; x < kSide; ++x)
      shrunk[x] = bins[line][x] * (gains[line][x] * mul_add(gains[line][x], weight - sure, sure));
    if (tile.is_first(line)) add_mean(shrunk, mean * weight);
    tile.write(line, shrunk, weight);
  }
}

// A threshold with a soft knee, which 1% of the bins of noise reach.
template <class Tile>
SPECTRAL_INLINE void filter_tile(const PilotPass& pass, Tile& tile) {
  constexpr float kKnee = 4.4F;
  shrink_tile(pass, tile, 0, 0.8F, [&](Real ratio) SPECTRAL_VECTOR_LAMBDA {
    const Real fourth = (ratio * ratio) * (ratio * ratio);
    return quotient(fourth, fourth + splat(kKnee * kKnee * kKnee * kKnee));
  });
}

// The last term turns down what little the pilot has left of the noise.
template <class Tile>
SPECTRAL_INLINE void filter_tile(const WienerPass& pass, Tile& tile) {
  shrink_tile(pass, tile, 1, 5, [&](Real ratio) SPECTRAL_VECTOR_LAMBDA {
    const Real square = ratio * ratio;
    return quotient(square, square + mul_add(ratio, splat(0.8F), splat(0.11F)));
  });
}

// Across pictures, the transform is the sum and the difference with each neighbour. A difference that is no more than
// noise is removed, which averages the two. Any other is motion or a cut, and stays. So a neighbour's bin counts the
// less, the more its tile's differences exceed the noise, and the larger its own is.
template <class Tile>
SPECTRAL_INLINE void filter_tile(const MergePass& pass, Tile& tile) {
  constexpr int kSide = MergePass::kSide;
  constexpr float kBins = kSide * kSide / 2.0F;
  const Real inverse = splat(inverse_noise(pass, 2));
  Point own[Tile::kLines][kSide];
  Point changes[Tile::kLines][kSide];
  Real totals[Tile::kLines][kSide];
  for (int line = 0; line < Tile::kLines; ++line) {
    tile.read(0, line, own[line]);
    SPECTRAL_UNROLL
    for (int x = 0; x < kSide; ++x) changes[line][x] = {splat(0), splat(0)}, totals[line][x] = splat(1);
  }
  tile.sum(splat(0));  // Between two reads.
  for (int input = 1; input < pass.inputs; ++input) {
    Point differences[Tile::kLines][kSide];
    Real mismatch = splat(0);
    for (int line = 0; line < Tile::kLines; ++line) {
      tile.read(input, line, differences[line]);
      SPECTRAL_UNROLL
      for (int x = 0; x < kSide; ++x) {
        differences[line][x] = differences[line][x] - own[line][x];
        mismatch = mismatch + power_of(differences[line][x]);
      }
    }
    mismatch = tile.sum(mismatch) * inverse * splat(1 / kBins);
    const Real excess = larger(mismatch - splat(0.8F), splat(0));
    const Real base = mul_add(excess, splat(0.5F), splat(1));
    const Real slope = quotient(excess * splat(1.7F), excess + splat(1));
    for (int line = 0; line < Tile::kLines; ++line) {
      SPECTRAL_UNROLL
      for (int x = 0; x < kSide; ++x) {
        const Real ratio = smaller(power_of(differences[line][x]) * inverse, splat(1e8F));
        const Real weight = quotient(splat(1), mul_add(ratio, mul_add(ratio * ratio, splat(0.004F), slope), base));
        changes[line][x] = mul_add(differences[line][x], weight, changes[line][x]);
        totals[line][x] = totals[line][x] + weight;
      }
    }
  }
  // Resampling has smoothed the noise of the neighbours, and bins that were not merged are too strong to be shrunk.
  constexpr float kShareLeft = 0.75F;
  Real left = splat(0);
  for (int line = 0; line < Tile::kLines; ++line) {
    SPECTRAL_UNROLL
    for (int x = 0; x < kSide; ++x) {
      const Real share = quotient(splat(1), totals[line][x]);
      own[line][x] = mul_add(changes[line][x], share, own[line][x]);
      left = left + share;
    }
    tile.write(line, own[line], splat(1));
  }
  tile.scatter(tile.sum(left) * splat(kShareLeft / kBins),
               [&](int x, int y, float share) { pass.shares.line(y / kMergeStep)[x / kMergeStep] = share; });
}
