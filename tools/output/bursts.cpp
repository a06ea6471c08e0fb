// Joins peaks into bursts.
#include <list>
#include <map>

#include "output/rows.h"
#include "output/table.h"
#include "output/writers.h"

namespace spectral::tool {
namespace {

// The peaks of one channel that belong together.
class Track {
 public:
  explicit Track(double seconds) : start_(seconds) {}

  std::int64_t last_frame() const { return last_frame_; }

  // Whether it has had a peak within `spacing` of `bin`, in frame `since` or later.
  bool is_near(int bin, int spacing, std::int64_t since) const {
    return std::any_of(bins_.lower_bound(bin - spacing), bins_.upper_bound(bin + spacing),
                       [&](const auto& each) { return each.second.last_frame >= since; });
  }

  void add(std::int64_t frame, double seconds, int bin, std::span<const float> peak) {
    const double power = std::pow(10.0, peak[2] / 10.0);
    bins_[bin].add({power, power * peak[0], frame});
    last_frame_ = frame;
    end_ = seconds;
    snr_ = std::max(snr_, peak[4]);
  }

  // A peak is added next.
  void absorb(const Track& other) {
    for (const auto& [bin, sums] : other.bins_) bins_[bin].add(sums);
    start_ = std::min(start_, other.start_);
    snr_ = std::max(snr_, other.snr_);
  }

  // The last spectrum stands for `more_seconds` after its time, and each peak for a band of `resolution`.
  Burst burst(int channel, double center_frequency, double more_seconds, double resolution) const {
    double total = 0;
    for (const auto& [bin, sums] : bins_) total += sums.power;
    const auto edge = [&](auto next) {
      for (double passed = next->second.power; passed < 0.005 * total; passed += next->second.power) ++next;
      return next->second.moment / next->second.power;
    };
    const double low = edge(bins_.begin());
    const double high = edge(bins_.rbegin());
    return {start_, end_ + more_seconds, channel, center_frequency + (low + high) / 2, high - low + resolution, snr_};
  }

 private:
  struct Sums {
    double power = 0;
    double moment = 0;  // Of power times frequency.
    std::int64_t last_frame = 0;

    void add(const Sums& other) {
      *this = {power + other.power, moment + other.moment, std::max(last_frame, other.last_frame)};
    }
  };

  std::int64_t last_frame_ = 0;
  double start_;
  double end_ = 0;
  float snr_ = -HUGE_VALF;
  std::map<int, Sums> bins_;
};

class BurstWriter final : public Writer {
 public:
  BurstWriter(Output& output, const InputInfo& input, const BurstRules& rules)
      : output_(output), sound_(input.sound), rules_(rules) {
    if (output.target().is_table())
      table_.emplace(output, Names{"start", "end", "channel", "center", "bandwidth", "snr"});
  }

  void take(GstSample* sample) override {
    peaks_.read(sample);
    if (peaks_.frames() == 0) return;
    if (tracks_.empty())
      start(to_seconds(GST_BUFFER_DURATION(gst_sample_get_buffer(sample))) / static_cast<double>(peaks_.frames()));
    for (std::int64_t frame = 0; frame < peaks_.frames(); ++frame, ++frames_) {
      for (std::size_t row = 0; row < tracks_.size(); ++row) {
        for (int rank = 0; rank < peaks_.layout().max_peaks && !std::isnan(peaks_.peak(frame, row, rank)[2]); ++rank)
          add(tracks_[row], peaks_.seconds(frame), peaks_.peak(frame, row, rank));
        end_before(row, frames_ - gap_);
      }
    }
    if (table_) table_->flush();
  }

  void finish() override {
    for (std::size_t row = 0; row < tracks_.size(); ++row) end_before(row, frames_);
    if (table_) return table_->flush();
    sound_.center_frequency = peaks_.layout().center_frequency;
    output_.file().append(formats().sigmf_metadata(sound_, std::move(bursts_)));
  }

 private:
  // `period` is the time from one spectrum to the next.
  void start(double period) {
    const Layout& layout = peaks_.layout();
    const double hop = 1.0 * layout.x.step / layout.rate;
    const auto count = [](double quotient) { return static_cast<int>(std::min(std::round(quotient), 1e9)); };
    tracks_.resize(layout.rows_per_frame());
    resolution_ = 1.0 * layout.rate / layout.x.size;
    more_seconds_ = std::max(0.0, period - hop);
    gap_ = rules_.max_gap >= 0 ? count(rules_.max_gap / period) : 3;
    spacing_ = rules_.max_spacing >= 0 ? count(rules_.max_spacing / resolution_) : 8;
    if (rules_.min_duration < 0) rules_.min_duration = 2 * hop;
  }

  void add(std::list<Track>& tracks, double seconds, std::span<const float> peak) const {
    const auto bin = static_cast<int>(std::lround(peak[0] / resolution_));
    const auto is_near = [&](const Track& track) { return track.is_near(bin, spacing_, frames_ - 1 - gap_); };
    auto own = std::ranges::find_if(tracks, is_near);
    if (own == tracks.end()) own = tracks.emplace(own, seconds);
    for (auto other = std::next(own); (other = std::find_if(other, tracks.end(), is_near)) != tracks.end();
         other = tracks.erase(other))
      own->absorb(*other);
    own->add(frames_, seconds, bin, peak);
  }

  void end_before(std::size_t row, std::int64_t frame) {
    const Layout& layout = peaks_.layout();
    tracks_[row].remove_if([&](const Track& track) {
      if (track.last_frame() >= frame) return false;
      const Burst burst =
          track.burst(layout.grids[0].components[row], layout.center_frequency, more_seconds_, resolution_);
      // Times are rounded to nanoseconds.
      if (burst.end - burst.start + 3e-9 >= rules_.min_duration) write(burst);
      return true;
    });
  }

  void write(const Burst& burst) {
    if (!table_) return bursts_.push_back(burst);
    table_->add(Column::Kind::seconds, burst.start);
    table_->add(Column::Kind::seconds, burst.end);
    table_->add(Column::Kind::integer, burst.channel);
    table_->add(Column::Kind::frequency, std::round(burst.center * 1000) / 1000);
    table_->add(Column::Kind::single, burst.bandwidth);
    table_->add(Column::Kind::single, burst.snr);
  }

  Output& output_;
  SoundInfo sound_;
  BurstRules rules_;
  std::optional<Table> table_;
  std::vector<Burst> bursts_;  // If there is no table.
  RowReader peaks_;
  std::vector<std::list<Track>> tracks_;  // Of each channel.
  std::int64_t frames_ = 0;
  double resolution_ = 1;
  double more_seconds_ = 0;
  int gap_ = 0;      // In frames,
  int spacing_ = 0;  // and in unpadded bins.
};

}  // namespace

std::shared_ptr<Writer> burst_writer(Output& output, const InputInfo& input, const BurstRules& rules) {
  return std::make_shared<BurstWriter>(output, input, rules);
}

}  // namespace spectral::tool
