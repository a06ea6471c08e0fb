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
  void configure(const GstCaps* input) override {
    require(settings().tap_list.empty() || settings().location.empty(),
            "taps and taps-location are both set: keep one");
    // A file is read once, so that other settings may change after it is gone.
    const std::pair file{settings().location, to_layout(input).rate};
    if (file.first.empty()) taps_.clear();
    if (!settings().tap_list.empty()) taps_.emplace_back(settings().tap_list.begin(), settings().tap_list.end());
    if (!file.first.empty() && file != file_) taps_ = read_taps(file.first, file.second);
    file_ = file;
    StepElement::configure(input);
  }

  Step step() const override {
    Filter filter = settings();
    filter.taps = taps_;
    return filter;
  }

  void stop() override {
    StepElement::stop();
    file_ = {};
  }

  std::vector<std::vector<float>> taps_;
  std::pair<std::string, int> file_;  // That they were read from, and for which rate.
};

}  // namespace

bool register_filter(GstPlugin* plugin) { return register_element<FilterElement>(plugin); }

}  // namespace spectral::gst
