// What takes the results of a chain of elements, and fills an Output.
#pragma once

#include "formats/module.h"
#include "output/output.h"

namespace spectral::tool {

// Its output is open by the first call. Calls come from one thread at a time.
class Writer {
 public:
  virtual ~Writer() = default;
  virtual void take(GstSample* sample) = 0;
  // After one sample or more.
  virtual void finish() {}
};

// The lines of peakenc.
std::shared_ptr<Writer> text_writer(Output& output);
// A line for each value of bins.
std::shared_ptr<Writer> table_writer(Output& output, bool has_times);
// Bins or peaks, as .npy or .npz.
std::shared_ptr<Writer> array_writer(Output& output);
// With the depth of `stored`, and its channels' positions.
std::shared_ptr<Writer> sound_writer(Output& output, const InputInfo& stored, Warn warn);
// A picture, a numbered sequence or a video.
std::shared_ptr<Writer> picture_writer(Output& output, Encoding encoding);

struct PlotStyle {
  int width;
  int height;
  bool is_log;
  std::string unit{};  // Of the levels of bands, whose layout does not say.
};

// Takes one spectrum and its peaks, or one set of bands, and gives `picture` a plot of them.
std::shared_ptr<Writer> plot_writer(std::shared_ptr<Writer> picture, const PlotStyle& style);

// These take averages of the power of all channels, and of the others' cross spectra with the first.
std::shared_ptr<Writer> transfer_table_writer(Output& output, bool has_times);
std::shared_ptr<Writer> bode_writer(std::shared_ptr<Writer> picture, const PlotStyle& style);

// What keeps two peaks in one burst, and what makes that worth a line.
struct BurstRules {
  double max_gap;       // In seconds. Under 0 stands for a default, here and below.
  double max_spacing;   // In Hz.
  double min_duration;  // In seconds.
};

// Takes peaks with an SNR, and writes a table or SigMF's metadata.
std::shared_ptr<Writer> burst_writer(Output& output, const InputInfo& input, const BurstRules& rules);

}  // namespace spectral::tool
