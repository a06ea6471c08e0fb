// Transfer functions, from averages of powers and of cross spectra.
#include <complex>
#include <deque>
#include <numbers>

#include "drawing/level_range.h"
#include "output/graph.h"
#include "output/rows.h"
#include "output/table.h"

namespace spectral::tool {
namespace {

// Of one channel against the first, in one bin. All are NaN where the first has no power.
struct Response {
  double gain;  // In dB.
  double phase;
  double coherence;
};

// Pairs the averages of two branches, either of which may be ahead.
class TransferWriter : public Writer {
 public:
  void take(GstSample* sample) final {
    const bool is_cross = gst::to_layout(gst_sample_get_caps(sample)).domain == Domain::cross_spectrum;
    (is_cross ? waiting_crosses_ : waiting_powers_).emplace_back(gst_sample_ref(sample));
    if (waiting_crosses_.empty() || waiting_powers_.empty()) return;
    crosses_.read(waiting_crosses_.front().get());
    powers_.read(waiting_powers_.front().get());
    waiting_crosses_.pop_front();
    waiting_powers_.pop_front();
    write();
  }

 protected:
  // A pair has come.
  virtual void write() = 0;

  const Layout& layout() const { return crosses_.layout(); }
  const std::vector<int>& channels() const { return layout().grids[0].components; }
  NamedAxis frequencies() const { return frame_type(layout()).axes.back(); }
  double seconds() const { return crosses_.seconds(0); }

  Response response(std::size_t row, std::int64_t bin) const {
    const std::size_t at = row * layout().bins + bin;
    const std::complex<double> cross(crosses_.values()[2 * at], crosses_.values()[2 * at + 1]);
    const double input = powers_.values()[bin];
    const double output = powers_.values()[layout().bins + at];
    return {20 * std::log10(std::abs(cross) / input), std::arg(cross) + 0 / input, std::norm(cross) / input / output};
  }

 private:
  std::deque<Sample> waiting_powers_;
  std::deque<Sample> waiting_crosses_;
  RowReader powers_;
  RowReader crosses_;
};

class TransferTable final : public TransferWriter {
 public:
  TransferTable(Output& output, bool has_times)
      : table_(output, has_times ? Names{"frame", "time", "channel", "frequency", "gain", "phase", "coherence"}
                                 : Names{"channel", "frequency", "gain", "phase", "coherence"}),
        has_times_(has_times) {}

 private:
  void write() override {
    const NamedAxis axis = frequencies();
    for (std::size_t row = 0; row < channels().size(); ++row) {
      for (std::int64_t bin = 0; bin < axis.size; ++bin) {
        if (has_times_) table_.add(Column::Kind::count, frames_);
        if (has_times_) table_.add(Column::Kind::seconds, seconds());
        table_.add(Column::Kind::integer, channels()[row]);
        table_.add(Column::Kind::frequency, axis.at(bin));
        const auto [gain, phase, coherence] = response(row, bin);
        for (const double value : {gain, phase, coherence}) table_.add(Column::Kind::single, value);
      }
    }
    ++frames_;
    table_.flush();
  }

  Table table_;
  bool has_times_;
  double frames_ = 0;
};

class BodePlot final : public TransferWriter {
 public:
  BodePlot(std::shared_ptr<Writer> picture, PlotStyle style) : picture_(std::move(picture)), style_(std::move(style)) {}

  void finish() override {
    write_plot(*picture_, style_, [&](const gst::Canvas& canvas) {
      draw(canvas, 0, gain_scale(), &Response::gain, 1);
      draw(canvas, 1, {-190, 190, "Phase", "degrees"}, &Response::phase, 180 / std::numbers::pi);
      draw(canvas, 2, {0, 1.05, "", "Coherence"}, &Response::coherence, 1);
    });
  }

 private:
  void write() override {}

  gst::Scale gain_scale() const {
    std::vector<float> gains;
    for (std::size_t row = 0; row < channels().size(); ++row) {
      for (std::int64_t bin = first_shown(frequencies(), style_); bin < layout().bins; ++bin)
        gains.push_back(static_cast<float>(response(row, bin).gain));
    }
    gst::LevelRange range(-HUGE_VAL, HUGE_VAL, 120);
    range.fit(gains, 0.005);
    const double room = 0.07 * (range.high() - range.low());
    return {range.low() - room, range.high() + room, "Gain", "dB"};
  }

  void draw(const gst::Canvas& canvas, int panel, const gst::Scale& up, double Response::*value, double factor) const {
    const NamedAxis axis = frequencies();
    const Graph graph(canvas, style_, frequency_scale(axis, style_), up, panel, 3);
    for (std::size_t row = channels().size(); row-- > 0;) {
      std::vector<Graph::Point> points;
      for (std::int64_t bin = first_shown(axis, style_); bin < axis.size; ++bin) {
        const Graph::Point point{axis.at(bin), response(row, bin).*value * factor};
        // The line breaks where a phase wraps.
        if (value == &Response::phase && !points.empty() && std::abs(point.up - points.back().up) > 180)
          graph.draw_line(row, std::exchange(points, {}));
        points.push_back(point);
      }
      graph.draw_line(row, points);
    }
    if (panel == 0) graph.draw_key(channels());
  }

  std::shared_ptr<Writer> picture_;
  PlotStyle style_;
};

}  // namespace

std::shared_ptr<Writer> transfer_table_writer(Output& output, bool has_times) {
  return std::make_shared<TransferTable>(output, has_times);
}

std::shared_ptr<Writer> bode_writer(std::shared_ptr<Writer> picture, const PlotStyle& style) {
  return std::make_shared<BodePlot>(std::move(picture), style);
}

}  // namespace spectral::tool
