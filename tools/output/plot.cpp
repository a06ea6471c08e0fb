// A line plot of one spectrum with its peaks marked, or of one set of bands.
#include <numbers>

#include "core/units.h"
#include "drawing/level_range.h"
#include "output/graph.h"
#include "output/rows.h"

namespace spectral::tool {
namespace {

using gst::Box;
using gst::Canvas;
using gst::Scale;

std::string frequency_label(double hz, double bin_hz) {
  const int thousands = std::abs(hz) >= 1e6 ? 2 : std::abs(hz) >= 1e4 ? 1 : 0;
  const double unit = std::pow(1000, thousands);
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(bin_hz / 4 / unit))), 0, 9);
  return adopt(g_strdup_printf("%.*f %sHz", decimals, hz / unit, std::array{"", "k", "M"}.at(thousands)));
}

std::vector<float> levels_of(const RowReader& bins) {
  const spectral::Output unit = bins.layout().output;
  require_usage(unit != spectral::Output::phase, "a plot needs levels, and not phases");
  std::vector<float> levels;
  for (const float value : bins.values(0))
    levels.push_back(unit == spectral::Output::db ? value : 10 * std::log10(unit_to_power(unit, value)));
  return levels;
}

Scale level_scale(std::span<const float> levels, const std::string& unit) {
  gst::LevelRange range(-HUGE_VAL, HUGE_VAL, 160);
  range.fit(levels, 0.005);
  // Labels need room over the highest peak.
  return {range.low(), range.high() + 0.07 * (range.high() - range.low()), "Level", unit};
}

// Each band is a step from edge to edge.
void draw_bands(const RowReader& bands, const PlotStyle& style, const Canvas& canvas) {
  const NamedAxis axis = frame_type(bands.layout()).axes.back();
  const std::vector<float> levels = levels_of(bands);
  const Scale across = gst::band_scale(axis);
  Scale up = level_scale(levels, style.unit);
  up.low -= 0.05 * (up.high - up.low);
  const Graph graph(canvas, style, across, up);
  const std::vector<int>& channels = bands.layout().grids[0].components;
  for (std::size_t channel = channels.size(); channel-- > 0;) {
    std::vector<Graph::Point> points;
    for (std::int64_t end = 1; end <= 2 * axis.size; ++end) {
      const std::int64_t edge = end / 2;
      points.push_back({across.value_at(static_cast<double>(edge) / static_cast<double>(axis.size)),
                        levels[channel * axis.size + (end - 1) / 2]});
    }
    graph.draw_line(channel, points);
  }
  graph.draw_key(channels);
}

class Plot {
 public:
  Plot(const RowReader& bins, const PlotStyle& style, const Canvas& canvas)
      : layout_(bins.layout()),
        axis_(frame_type(layout_).axes.back()),
        canvas_(canvas),
        levels_(levels_of(bins)),
        first_(first_shown(axis_, style)),
        graph_(canvas, style, frequency_scale(axis_, style),
               level_scale(levels_, layout_.scaling == Scaling::amplitude ? "dBFS"
                                    : layout_.scaling == Scaling::density ? "dB/Hz"
                                                                          : "dB")) {}

  void draw(const RowReader& peaks) {
    const std::vector<int>& channels = layout_.grids[0].components;
    for (std::size_t channel = channels.size(); channel-- > 0;) {
      std::vector<Graph::Point> points;
      for (std::int64_t bin = first_; bin < axis_.size; ++bin)
        points.push_back({axis_.at(bin), levels_[channel * axis_.size + bin]});
      std::ranges::copy(graph_.draw_line(channel, points), std::back_inserter(taken_));
    }
    taken_.push_back(graph_.draw_key(channels));
    for (int rank = 0; rank < peaks.layout().max_peaks; ++rank) {
      for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const float hz = peaks.peak(0, channel, rank)[0];
        if (!std::isnan(hz)) mark(channel, layout_.center_frequency + hz);
      }
    }
  }

 private:
  // The label goes over the peak or beside it, wherever it covers nothing. Failing that, it is left out.
  void mark(std::size_t channel, double hz) {
    const int em = canvas_.em();
    const auto bin = std::clamp<std::int64_t>(std::llround((hz - axis_.start) / axis_.step), first_, axis_.size - 1);
    const double x = std::clamp<double>(graph_.x_of(hz), graph_.box().x, graph_.box().x + graph_.box().width);
    const double y = graph_.y_of(levels_[channel * axis_.size + bin]);
    cairo_new_path(canvas_.cairo());
    cairo_arc(canvas_.cairo(), x, y, 0.3 * em, 0, 2 * std::numbers::pi);
    canvas_.set_colour(Canvas::kInk);
    cairo_stroke(canvas_.cairo());
    const std::string words = frequency_label(hz, axis_.step);
    const int width = 5 * em * static_cast<int>(words.size()) / 9;
    for (const int left : {-width / 2, -em / 2, em / 2 - width}) {
      const Box own{static_cast<int>(x) + left, static_cast<int>(y) - 3 * em / 2, width, em};
      const auto covers = [&](const Box& other) {
        return own.x < other.x + other.width && other.x < own.x + own.width &&
               own.y < other.y + other.height + em / 3 && other.y < own.y + own.height + em / 3;
      };
      if (own.x < graph_.box().x || own.x + width > graph_.box().x + graph_.box().width ||
          std::ranges::any_of(taken_, covers))
        continue;
      canvas_.label(words, own.x + width / 2.0, own.y + own.height / 2.0);
      return taken_.push_back(own);
    }
  }

  const Layout& layout_;
  NamedAxis axis_;
  const Canvas& canvas_;
  std::vector<float> levels_;
  std::int64_t first_;
  Graph graph_;
  std::vector<Box> taken_;  // By lines and labels.
};

class PlotWriter final : public Writer {
 public:
  PlotWriter(std::shared_ptr<Writer> picture, const PlotStyle& style) : picture_(std::move(picture)), style_(style) {}

  void take(GstSample* sample) override {
    const bool is_peaks =
        gst_structure_has_name(gst_caps_get_structure(gst_sample_get_caps(sample), 0), gst::kPeaksCaps) != FALSE;
    (is_peaks ? peaks_ : bins_).read(sample);
  }

  void finish() override {
    write_plot(*picture_, style_, [&](const Canvas& canvas) {
      bins_.layout().domain == Domain::bands ? draw_bands(bins_, style_, canvas)
                                             : Plot(bins_, style_, canvas).draw(peaks_);
    });
  }

 private:
  std::shared_ptr<Writer> picture_;
  PlotStyle style_;
  RowReader bins_;
  RowReader peaks_;
};

}  // namespace

std::shared_ptr<Writer> plot_writer(std::shared_ptr<Writer> picture, const PlotStyle& style) {
  return std::make_shared<PlotWriter>(std::move(picture), style);
}

}  // namespace spectral::tool
