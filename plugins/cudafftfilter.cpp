#include "common/layout_caps.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"
#include "filter/taps_file.h"

namespace spectral::gst {
namespace {

struct FilterSettings : Filter, Wish {
  Numbers tap_list;
  std::string location;
};

class FilterElement final : public Computing<FilterSettings, StepElement> {
 public:
  static Description description() {
    return {"cudafftfilter", "Spectral filter",
            "Filter/Effect", "Keeps a band, removes noise or convolves, in complex spectra",
            kBinsCaps,       kBinsCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("mode", "The kind of filter", &Filter::mode);
    properties.add("min-frequency", "The band's lower edge, in Hz or cycles a pixel", &Filter::min_frequency,
                   GST_PARAM_CONTROLLABLE);
    properties.add("max-frequency", "The band's upper edge, in Hz or cycles a pixel", &Filter::max_frequency,
                   GST_PARAM_CONTROLLABLE);
    properties.add("invert", "Remove the band and keep the rest", &Filter::invert);
    properties.add("sigma", "The noise's deviation for wiener and gate, with full scale 1", &Filter::sigma,
                   GST_PARAM_CONTROLLABLE);
    properties.add("taps", "The FIR filter, such as <0.25, 0.5, 0.25>", &Settings::tap_list);
    properties.add("taps-location", "A WAV or .npy file with the FIR filter", &Settings::location);
  }

 private:
  struct TapsFile {
    std::string location;
    int rate = 0;
    std::shared_ptr<const TapTable> table;
  };

  // A file is read once, so that other settings may change after it is gone.
  TapsFile file_for(const Layout& input) const {
    const Settings& chosen = settings();
    require(chosen.tap_list.empty() || chosen.location.empty(), "taps and taps-location are both set: keep one");
    if (chosen.location.empty()) return {};
    if (chosen.location == file_.location && input.rate == file_.rate) return file_;
    return {chosen.location, input.rate, std::make_shared<TapTable>(read_taps(chosen.location, input.rate))};
  }

  Filter filter_for(const TapsFile& file, const Layout& input) const {
    const Settings& chosen = settings();
    if (file.table) return with_taps(chosen, *file.table, input.rows_per_frame());
    Filter filter = chosen;
    if (!chosen.tap_list.empty()) filter.taps.emplace_back(chosen.tap_list.begin(), chosen.tap_list.end());
    return filter;
  }

  Step step_on(const Layout& input) const override { return filter_for(file_for(input), input); }

  void configure(const GstCaps* input) override {
    const Layout layout = layout_in(input);
    file_ = file_for(layout);
    filter_ = filter_for(file_, layout);
    StepElement::configure(input);
  }

  Step step() const override { return filter_; }

  void stop() override {
    StepElement::stop();
    file_ = {};
  }

  TapsFile file_;
  Filter filter_;
};

}  // namespace

bool register_filter(GstPlugin* plugin) { return register_element<FilterElement>(plugin); }

}  // namespace spectral::gst
