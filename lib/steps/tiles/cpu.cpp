// Tiles on the CPU: a strip of neighbouring tiles becomes floats once, and each tile is windowed from there.
#include <algorithm>
#include <vector>

#include "cpu/executable.h"
#include "steps/tiles/tiles.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/tiles/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/tiles/decode-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class TileLoader final : public Loader {
 public:
  explicit TileLoader(const TileSource& source)
      : shape_(source.shape),
        decode_(decoder_for(shape_.word, shape_.masked != 0)),
        window_x_(source.window_x),
        window_y_(source.window_y),
        strip_tiles_(std::min(source.args.columns, 1 + std::max(kMinAheadPixels, 2 * shape_.x.size) / shape_.x.step)),
        pitch_(odd_lines(strip_width(strip_tiles_))),
        strips_(shape_.components),
        spare_(pitch_) {
    for (Strip& strip : strips_) strip.floats = Floats(pitch_ * shape_.y.size);
  }

  void start(const SourceArgs& args, int /*rows*/) override {
    args_ = args.as<TileArgs>();
    for (Strip& strip : strips_) strip.end = strip.begin;
  }

  void load(int first_row, int count, RowSpan<float> out) override {
    int tile = first_row / shape_.components;
    int component = first_row % shape_.components;
    for (int index = 0; index < count; ++index) {
      apply_window(pixels(tile, component), shape_.mixed == 1 ? args_.taps[component].gain : 1,
                   {out[index], shape_.x.fft_size});
      if (++component == shape_.components) component = 0, ++tile;
    }
  }

  Complex<float> mean(int row) override {
    return mean_of(pixels(row / shape_.components, row % shape_.components), shape_.x.size, shape_.y.size, 1);
  }

 private:
  static constexpr int kMinAheadPixels = 256;

  // The pixels under tiles [begin, end), which are in one row of the grid.
  struct Strip {
    Floats floats;
    int begin = 0;
    int end = 0;
  };

  Int64 strip_width(int tiles) const { return Int64{tiles - 1} * shape_.x.step + shape_.x.size; }

  SPECTRAL_INLINE RowSpan<const float> pixels(int tile, int component) {
    Strip& strip = strips_[component];
    if (tile < strip.begin || tile >= strip.end) fill(strip, args_.taps + component, tile);
    return {strip.floats.get() + Int64{tile - strip.begin} * shape_.x.step, pitch_};
  }

  void fill(Strip& strip, const Tap* taps, int tile) const {
    const int column = tile % args_.columns;
    strip.begin = tile;
    strip.end = tile + std::min(strip_tiles_, args_.columns - column);
    const Int64 left = Int64{column} * shape_.x.step + shape_.x.origin;
    const auto [top, offset] = tile_row_place(args_, shape_.y.step, shape_.y.origin, tile / args_.columns);
    const Int64 width = strip_width(strip.end - strip.begin);
    for (int y = 0; y < shape_.y.size; ++y) {
      float* const to = strip.floats.get() + y * pitch_;
      const Int64 line = edge_index(shape_.edges, top + y, args_.height);
      for (Int64 x = 0; x < width;) {
        const Int64 from = edge_index(shape_.edges, left + x, args_.width);
        const Int64 count = line < 0 || (from < 0 && left + x > 0) ? width - x
                            : from < 0                             ? std::min(width - x, -(left + x))
                            : from == left + x                     ? std::min(width - x, args_.width - from)
                                                                   : 1;
        if (from < 0 || line < 0) {
          std::fill_n(to + x, count, 0.0F);
        } else {
          read_run(taps, offset, from, line, count, to + x);
        }
        x += count;
      }
    }
  }

  void read_run(const Tap* taps, Int64 offset, Int64 column, Int64 line, Int64 count, float* __restrict to) const {
    const auto address = [&](const Tap& tap) {
      return tap.data + offset + line * tap.stride + column * tap.pixel_stride;
    };
    if (shape_.mixed == 1) return decode_(*taps, address(*taps), count, to);
    decode_mix(decode_, {taps, static_cast<std::size_t>(shape_.mixed)}, address, count, spare_.get(), to);
  }

  void apply_window(RowSpan<const float> from, float gain, RowSpan<float> to) const {
    const int width = shape_.x.size;
    const float mean = shape_.remove_mean ? mean_of(from, width, shape_.y.size, 1).re : 0;
    if (width > 64) return weigh_lines(from, mean, gain, to);
    if (width >= kLanes) return weigh(Tag{}, from, mean, gain, to);
    if (width >= 8) return weigh(hn::CappedTag<float, 8>{}, from, mean, gain, to);
    if (width >= 4) return weigh(hn::CappedTag<float, 4>{}, from, mean, gain, to);
    weigh(hn::CappedTag<float, 1>{}, from, mean, gain, to);
  }

  // The columns of a large tile would not stay in the cache.
  void weigh_lines(RowSpan<const float> from, float mean, float gain, RowSpan<float> to) const {
    const int width = shape_.x.size;
    const float* const window_x = window_x_.data();
    for (int y = 0; y < shape_.y.size; ++y) {
      const Real down = splat(window_y_[y]);
      for (int next = 0; next < width; next += kLanes) {
        const int x = std::min(next, width - kLanes);
        store(
            (HWY_NAMESPACE::load(from[y] + x) - splat(mean)) * (HWY_NAMESPACE::load(window_x + x) * splat(gain)) * down,
            to[y] + x);
      }
    }
  }

  // A column of vectors at a time. The last one may redo part of the one before.
  template <class Lanes>
  SPECTRAL_INLINE void weigh(Lanes lanes, RowSpan<const float> from, float mean, float gain, RowSpan<float> to) const {
    constexpr int kCount = hn::MaxLanes(Lanes{});
    const int width = shape_.x.size;
    const int height = shape_.y.size;
    const float* const window_y = window_y_.data();
    for (int next = 0; next < width; next += kCount) {
      const int x = std::min(next, width - kCount);
      const auto weights = hn::LoadU(lanes, &window_x_[x]) * hn::Set(lanes, gain);
#pragma GCC unroll 4
      for (int y = 0; y < height; ++y) {
        const auto centred = hn::LoadU(lanes, from[y] + x) - hn::Set(lanes, mean);
        hn::StoreU(centred * weights * hn::Set(lanes, window_y[y]), lanes, to[y] + x);
      }
    }
  }

  TileShape shape_;
  Decoder decode_;
  std::vector<float> window_x_;
  std::vector<float> window_y_;
  int strip_tiles_;
  std::ptrdiff_t pitch_;
  std::vector<Strip> strips_;  // One for each component.
  Floats spare_;
  TileArgs args_;
};

}  // namespace

Loader* new_tile_loader(const TileSource& source) { return new TileLoader(source); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_tile_loader);

std::unique_ptr<Loader> make_loader(const TileSource& source) {
  return std::unique_ptr<Loader>(HWY_DYNAMIC_DISPATCH(new_tile_loader)(source));
}

}  // namespace spectral::cpu
#endif
