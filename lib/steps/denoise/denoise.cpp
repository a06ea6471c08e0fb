#include "steps/denoise/denoise.h"

#include <cmath>
#include <numbers>
#include <optional>

#include "core/compiled_recipe.h"
#include "steps/denoise/headroom.h"
#include "steps/filter/filter.h"
#include "steps/filter/noise_meter.h"
#include "steps/rasters/rasters.h"

namespace spectral {
namespace {

// Brightness and two differences of colour. It is orthonormal, so it leaves the noise as it is.
constexpr double kThird = std::numbers::inv_sqrt3;
constexpr double kHalf = std::numbers::sqrt2 / 2;
constexpr std::array<Mix, 3> kOpponents{
    {{kThird, kThird, kThird}, {kHalf, 0, -kHalf}, {kThird * kHalf, -2 * kThird* kHalf, kThird* kHalf}}};

// The noise of rasters of one size, from a sample of their tiles.
class RasterNoise {
 public:
  RasterNoise(const Raster& raster, PassRunner& on)
      : on_(on),
        plan_(on.compile({sample_of(raster), {Fft{}}})),
        spectra_(on.allocate<Complex<float>>(plan_.layout().frame_bytes() / 8)),
        meter_(plan_.layout(), plan_.layout().grids[0], on) {}

  HeadroomPass new_headroom() const {
    const Layout& tiles = plan_.layout();
    on_.load<HeadroomPass>();
    return {on_.allocate<float>(meter_.voters()),
            meter_.voters(),
            tiles.grids[0].columns,
            tiles.grids[0].rows,
            tiles.x.step,
            static_cast<int>(tiles.x.center(0)),
            static_cast<int>(tiles.y.center(0))};
  }

  const float* measure(const Raster& raster, WhiteLevel white, const float* headroom, float grain = NoiseMeter::kGrain,
                       const float* least = nullptr) {
    on_.run(plan_, view_of(raster, 1), spectra_);
    return meter_.measure(spectra_, white, grain, least, headroom);
  }

 private:
  static Tiles sample_of(const Raster& raster) {
    const int step =
        std::max(8, static_cast<int>(std::sqrt(1.0 * raster.width * raster.height / NoiseMeter::kMostVoters)));
    return {.picture = picture_of(raster, 1),
            .tile_width = 16,
            .step_x = step,
            .step_y = step,
            .window = {WindowKind::sine},
            .edges = Edges::reflect,
            .remove_mean = true};
  }

  PassRunner& on_;
  CompiledRecipe& plan_;
  Complex<float>* spectra_;
  NoiseMeter meter_;
};

// Takes one channel at a time through all passes. A channel is a component, or for RGB one of kOpponents.
class Denoiser final : public Routine {
 public:
  Denoiser(const Denoise& settings, const Tiles& tiles, PassRunner& on)
      : on_(on),
        coder_(tiles.picture, on),
        full_(tiles.picture.components[0]),
        channels_(tiles.picture.components.size() < 3 ? 1 : 3),
        own_(new_raster()),
        pilot_(new_raster()) {
    const Picture& picture = tiles.picture;
    on.load<PilotPass, WienerPass>();
    for (int channel = 0; channel < channels_; ++channel) {
      results_.at(channel) = picture.rgb || channel == 0 ? new_raster() : results_[0];
      if (settings.sigma < 0) meters_.emplace_back(sized_as(own_, picture.components[channel]), on);
    }
    if (settings.sigma < 0) headroom_ = meters_[0].new_headroom();
    if (settings.sigma < 0 && (picture.word == PixelWord::f32 || full_.bits == 16)) {
      on.load<WhitePass>();
      white_.tops = on.allocate<float>(WhiteLevel::kSamples);
    }
    if (settings.sigma >= 0)
      given_variance_ = on.keep(std::vector{static_cast<float>(settings.sigma * settings.sigma)});
  }

  void run(const PictureView& pictures, Byte* output) override {
    coder_.copy(pictures, output);
    for (int channel = 0; channel < channels_; ++channel) {
      const Raster result = denoise(pictures, channel);
      if (!coder_.picture().rgb) coder_.encode(pictures, channel, result, output);
    }
    for (int colour = 0; colour < 3 && coder_.picture().rgb; ++colour) {
      const Mix mix{kOpponents[0].at(colour), kOpponents[1].at(colour), kOpponents[2].at(colour)};
      coder_.encode(pictures, colour, results_, mix, output);
    }
  }

 private:
  // What only video needs. A still picture would not repay its memory.
  struct Merging {
    MotionSearch search;
    WarpPass<4> warp;
    float* shares;
    std::vector<Raster> aligned{};
    std::vector<VectorField> motions{};
  };

  Raster new_raster() const { return spectral::new_raster(on_, full_.width, full_.height); }

  Merging& merging_for(int neighbours) {
    if (!merging_) {
      on_.load<MergePass>();
      merging_.emplace(
          Merging{{full_.width, full_.height, on_}, load_warp<4>(on_), on_.allocate<float>(shares_of(own_).size())});
    }
    while (std::ssize(merging_->aligned) < neighbours) {
      merging_->aligned.push_back(new_raster());
      merging_->motions.push_back(merging_->search.new_field());
    }
    return *merging_;
  }

  static Raster shares_of(const Raster& raster, float* data = nullptr) {
    return {data, divide_up(raster.width, kMergeStep), divide_up(raster.height, kMergeStep)};
  }

  void decode(const PictureView& pictures, int index, int channel, const Raster& to) const {
    coder_.picture().rgb ? coder_.decode(pictures, index, kOpponents.at(channel), to)
                         : coder_.decode(pictures, index, channel, to);
  }

  // A GPU needs many patches to be busy, and each reads some lines of the one above again.
  template <class Pass>
  Pass patches(const Raster& to, const float* variance, const Raster& shares) const {
    Pass pass;
    pass.to = to;
    pass.width = Pass::width_for(on_.gpu() ? Pass::kGpuColumns : Pass::kCpuColumns);
    pass.height = on_.gpu() ? round_up(std::clamp(to.height * pass.columns() / 1000, 32, 128), Pass::kHalf) : 128;
    pass.variance = variance;
    pass.shares = shares;
    return pass;
  }

  // The motion is that of the first channel.
  void align(const PictureView& pictures, int channel, MergePass& merge) {
    Merging& merging = *merging_;
    const Component& component = coder_.picture().components[channel];
    if (channel == 0) merging.search.start(own_);
    for (int index = 1; index < pictures.pictures; ++index) {
      WarpPass<4> warp = merging.warp;
      warp.from = sized_as(pilot_, component);
      warp.to = merge.from[merge.inputs++] = sized_as(merging.aligned[index - 1], component);
      warp.field = merging.motions[index - 1];
      decode(pictures, index, channel, warp.from);
      if (channel == 0) merging.search.find(warp.from, warp.field);
      fit_to_component(warp.field, warp.gain, component, full_);
      on_.run(warp);
    }
  }

  // In RGB, texture and grain are mostly in the brightness. That has at least the noise of the colours.
  const float* variance_of(const PictureView& pictures, int channel, const Raster& noisy) {
    if (given_variance_ != nullptr) return given_variance_;
    const bool is_rgb = coder_.picture().rgb;
    if (channel == 0) find_limits(noisy, is_rgb ? float{kThird} : 1);
    const float* const headroom = is_rgb || channel == 0 ? headroom_.headroom : nullptr;
    if (!is_rgb || channel > 0) return meters_[channel].measure(noisy, white_, headroom);
    decode(pictures, 0, 1, pilot_);
    return meters_[0].measure(noisy, white_, headroom, std::numbers::sqrt3_v<float> * NoiseMeter::kGrain,
                              meters_[1].measure(pilot_, white_, headroom));
  }

  // `gain` takes the brightness to the scale of a component.
  void find_limits(const Raster& brightness, float gain) {
    if (white_.tops != nullptr) on_.run(WhitePass{white_, brightness, gain});
    headroom_.picture = brightness;
    headroom_.gain = gain;
    headroom_.white = white_;
    on_.run(headroom_);
  }

  Raster denoise(const PictureView& pictures, int channel) {
    const Component& component = coder_.picture().components[channel];
    Raster noisy = sized_as(own_, component);
    decode(pictures, 0, channel, noisy);
    const float* const variance = variance_of(pictures, channel, noisy);
    Raster shares;
    if (pictures.pictures > 1) {
      const Merging& merging = merging_for(static_cast<int>(pictures.pictures) - 1);
      shares = shares_of(noisy, merging.shares);
      auto merge = patches<MergePass>(sized_as(pilot_, component), variance, shares);
      merge.from[0] = noisy;
      align(pictures, channel, merge);
      on_.run(merge);
      std::swap(own_, pilot_);
      noisy = merge.to;
    }
    auto pilot = patches<PilotPass>(sized_as(pilot_, component), variance, shares);
    pilot.from[0] = noisy;
    on_.run(pilot);
    auto wiener = patches<WienerPass>(sized_as(results_.at(channel), component), variance, shares);
    wiener.inputs = 2;
    wiener.from[0] = noisy;
    wiener.from[1] = pilot.to;
    on_.run(wiener);
    return wiener.to;
  }

  PassRunner& on_;
  PictureCoder coder_;
  Component full_;
  int channels_;
  Raster own_;
  Raster pilot_;  // Before that, it holds each neighbour in turn.
  std::array<Raster, 3> results_;
  std::vector<RasterNoise> meters_;
  WhiteLevel white_;
  HeadroomPass headroom_;
  const float* given_variance_ = nullptr;
  std::optional<Merging> merging_;
};

Description describe_denoise() {
  return {"denoiser",
          "Removes noise from pictures and video, and finds its level by itself",
          {bound(&Denoise::sigma, {.name = "sigma",
                                   .help = "The noise's deviation, with full scale 1; -1 measures it in each picture",
                                   .range = {-1, 1e9, false, true}}),
           bound(&Denoise::depth, depth_setting())}};
}

Layout denoised_layout(const Denoise& settings, const Layout& /*input*/) {
  require(settings.sigma >= 0 || settings.sigma == -1, "sigma=", settings.sigma,
          " is out of range: use 0 or more, or -1");
  check_depth(settings.depth);
  return {.content = Content::samples, .dimensions = 2};
}

}  // namespace

template <>
const StepDefinition<Denoise>& step_definition() {
  static const auto& definition = *new StepDefinition<Denoise>{
      .description = describe_denoise(),
      .layout = denoised_layout,
      .neighbours =
          [](const Denoise& own) {
            return Neighbours{own.depth / 2, own.depth / 2, 1, true};
          },
      .streamed_layout = [](const Denoise&, const Source& source, const Layout&) { return layout_of_pictures(source); },
      .tiling = whole_picture<Denoise>,
      .routine = make_routine_of<Denoiser, Denoise>};
  return definition;
}

}  // namespace spectral
