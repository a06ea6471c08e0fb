#include <numeric>

#include "core/compiled_recipe.h"
#include "core/geometry.h"
#include "steps/correlate/correlate.h"
#include "steps/rasters/rasters.h"
#include "steps/register/passes.h"

namespace spectral {
namespace {

// Correlates the two pictures a few times, each time under windows that the last shift has moved.
class Registrar final : public Routine {
 public:
  Registrar(const Register& settings, Tiles tiles, PassRunner& on)
      : on_(on),
        gives_picture_(settings.output == RegisterOutput::picture),
        coder_(tiles.picture, on),
        full_(tiles.picture.components[0]),
        own_{on.allocate<float>(Int64{full_.width} * full_.height), full_.width, full_.height},
        reference_{settings.reference ? on.keep(without_mean(*settings.reference)) : on.allocate<float>(own_.size()),
                   full_.width, full_.height},
        tapered_(new_raster(on, quick_fft_size(full_.width), quick_fft_size(full_.height), 2)),
        peak_(on.allocate<float>(4)),
        shift_(on.allocate<Complex<float>>(1)) {
    tiles.remove_mean = true;
    luma_ = &on.compile({tiles, {}});
    transform_ =
        &on.compile({Tiles{.picture = picture_of(tapered_, 2), .tile_width = 0, .components = {0, 1}}, {Fft{}}});
    spectra_ = on.allocate<Complex<float>>(transform_->layout().frame_bytes() / 8);
    const Correlate correlate{.reference = Reference::channel,
                              .weighting = Weighting::phase,
                              .min_frequency = settings.min_frequency,
                              .max_frequency = settings.max_frequency,
                              .regularization = settings.regularization};
    search_ = &on.compile({Rows{transform_->layout()}, {correlate, Peaks{.interpolation = Interpolation::dft}}});
    on.load<TaperPass, ShiftPass>();
    if (gives_picture_) warp_ = load_warp<8>(on);
  }

  void run(const PictureView& pictures, Byte* output) override {
    constexpr int kRounds = 2;
    read_luma(pictures, 0, own_);
    if (pictures.pictures > 1) read_luma(pictures, 1, reference_);
    for (int round = 0; round < kRounds; ++round) {
      const Complex<float>* const known = round > 0 ? shift_ : nullptr;
      on_.run(TaperPass{{tapered_}, reference_, known, -1});
      on_.run(TaperPass{{later(tapered_, 1)}, own_, known, 1});
      on_.run(*transform_, view_of(tapered_, 2), spectra_);
      on_.run(*search_, RowsView{spectra_, 1}, peak_);
      on_.run(ShiftPass{peak_, shift_});
    }
    gives_picture_ ? align(pictures, output) : on_.copy(output, peak_, 4 * sizeof(float));
  }

 private:
  static std::vector<float> without_mean(const Table& picture) {
    const double mean = std::accumulate(picture.values.begin(), picture.values.end(), 0.0,
                                        [](double sum, std::complex<float> value) { return sum + value.real(); }) /
                        static_cast<double>(picture.values.size());
    std::vector<float> values;
    values.reserve(picture.values.size());
    for (const std::complex<float> value : picture.values) values.push_back(static_cast<float>(value.real() - mean));
    return values;
  }

  void read_luma(const PictureView& pictures, int index, const Raster& to) {
    PictureView one{pictures.components};
    for (std::size_t number = 0; number < coder_.picture().components.size(); ++number) {
      ComponentView& component = one.components.at(number);
      component.data = static_cast<const Byte*>(component.data) + index * pictures.picture_stride;
    }
    on_.run(*luma_, one, to.data);
  }

  void align(const PictureView& pictures, Byte* output) {
    coder_.copy(pictures, output);
    for (int number = 0; const Component& component : coder_.picture().components) {
      WarpPass<8> warp = warp_;
      warp.from = sized_as(own_, component);
      warp.to = sized_as(tapered_, component);
      warp.field = {shift_};
      fit_to_component(warp.field, warp.gain, component, full_);
      coder_.decode(pictures, 0, number, warp.from);
      on_.run(warp);
      coder_.encode(pictures, number++, warp.to, output);
    }
  }

  PassRunner& on_;
  bool gives_picture_;
  PictureCoder coder_;
  Component full_;
  Raster own_;
  Raster reference_;
  Raster tapered_;  // The reference, which the own picture follows.
  float* peak_;
  Complex<float>* shift_;
  Complex<float>* spectra_ = nullptr;
  CompiledRecipe* luma_ = nullptr;
  CompiledRecipe* transform_ = nullptr;
  CompiledRecipe* search_ = nullptr;
  WarpPass<8> warp_;
};

Description describe_register() {
  return {
      "registration",
      "Finds how far each picture has moved against a reference, or moves it back",
      {bound(&Register::output, {.name = "output",
                                 .help = "What it gives",
                                 .choices = {"RegisterOutput",
                                             {{"shift", "A peak with dx, dy and height"},
                                              {"picture", "The picture, aligned with the reference"}}}}),
       bound(&Register::reference_location,
             {.name = "reference-location",
              .help = "A picture or a .npy file with the reference, if not the first picture"}),
       bound(&Register::min_frequency, {.name = "min-frequency",
                                        .help = "The lowest frequency that is compared",
                                        .unit = "cycles a pixel",
                                        .range = {0}}),
       bound(&Register::max_frequency,
             {.name = "max-frequency", .help = "The highest", .unit = "cycles a pixel", .range = {0, HUGE_VAL, true}}),
       bound(&Register::regularization, regularization_setting())},
      {table_setting<&Register::reference>("reference", "The reference in gray, if not the first picture")}};
}

Layout registered_layout(const Register& settings, const Layout& input) {
  check_band(settings.min_frequency, settings.max_frequency);
  if (settings.reference) require_size(*settings.reference, "the reference", input.x.size, input.y.size);
  if (settings.output == RegisterOutput::picture) return {.content = Content::samples, .dimensions = 2};
  Layout layout = input;
  layout.content = Content::peaks;
  layout.domain = Domain::shift;
  layout.max_peaks = 1;
  return layout;
}

Layout streamed_registered_layout(const Register& settings, const Source& source, const Layout& input) {
  return settings.output == RegisterOutput::picture ? layout_of_pictures(source) : registered_layout(settings, input);
}

}  // namespace

template <>
const StepDefinition<Register>& step_definition() {
  static const auto& definition = *new StepDefinition<Register>{
      .description = describe_register(),
      .resolve =
          [](Register& own, const Layout&, TableFile& file) {
            resolve_picture(own.reference, own.reference_location, file, "reference-location");
          },
      .layout = registered_layout,
      .neighbours =
          [](const Register& own) {
            return own.reference || !own.reference_location.empty() ? Neighbours{} : neighbours_for(Reference::first);
          },
      .streamed_layout = streamed_registered_layout,
      .tiling = whole_picture<Register>,
      .routine = make_routine_of<Registrar, Register>};
  return definition;
}

}  // namespace spectral
