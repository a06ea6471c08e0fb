#include "jobs/plan.h"
#include "output/rows.h"
#include "output/table.h"

namespace spectral::tool {
namespace {

constexpr double kRowTones[] = {697, 770, 852, 941};
constexpr double kColumnTones[] = {1209, 1336, 1477, 1633};

// The two strongest peaks, within 2% of a row's tone and a column's, and within 10 dB of each other.
char key_of(std::span<const float> first, std::span<const float> second) {
  const auto place = [](const double(&tones)[4], double hz) {
    return std::ranges::find_if(tones, [&](double tone) { return std::abs(hz / tone - 1) < 0.02; }) - tones;
  };
  const std::ptrdiff_t row = place(kRowTones, std::min(first[0], second[0]));
  const std::ptrdiff_t column = place(kColumnTones, std::max(first[0], second[0]));
  return second[2] > first[2] - 10 && row < 4 && column < 4 ? "123A456B789C*0#D"[4 * row + column] : '\0';
}

// A key counts in its third frame. One frame without it does not end it.
class KeyWriter final : public Writer {
 public:
  explicit KeyWriter(Output& output) : table_(output, {"time", "channel", "key"}) {}

  void take(GstSample* sample) override {
    peaks_.read(sample);
    const Layout& layout = peaks_.layout();
    require_usage(layout.max_peaks >= 2, "a key has two tones: --max-peaks must be 2 or more");
    const std::vector<int>& channels = layout.grids[0].components;
    runs_.resize(channels.size());
    for (std::int64_t frame = 0; frame < peaks_.frames(); ++frame, ++frames_) {
      for (std::size_t row = 0; row < channels.size(); ++row) {
        const char key = key_of(peaks_.peak(frame, row, 0), peaks_.peak(frame, row, 1));
        if (key == '\0') continue;
        Run& run = runs_[row];
        run = {key, frames_, key == run.key && frames_ - run.last_frame <= 2 ? run.frames + 1 : 1};
        if (run.frames != 3) continue;
        table_.add_number(adopt(g_strdup_printf("%.2f", peaks_.seconds(frame))));
        table_.add(Column::Kind::integer, channels[row]);
        table_.add_word({key});
      }
    }
    table_.flush();
  }

 private:
  struct Run {
    char key = '\0';
    std::int64_t last_frame = 0;
    std::int64_t frames = 0;
  };

  Table table_;
  RowReader peaks_;
  std::vector<Run> runs_;
  std::int64_t frames_ = 0;
};

void read_for_dtmf(const Arguments& /*arguments*/, Reading& reading) {
  if (reading.new_rate == 0) reading.new_rate = 8000;
}

void plan_dtmf(Plan& plan, Output& output) {
  plan.end_in_writer(Chain{plan.source()} + plan.elements({"cudafft", "cudapeak"}), output,
                     std::make_shared<KeyWriter>(output),
                     "then names a key where its two tones lead three frames running");
}

const JobRegistration kDtmf(
    {.name = "dtmf",
     .summary = "The telephone keys in a sound",
     .details = "Each has its time and channel. The sound is resampled to 8 kHz first.",
     .examples = {{"call.wav", "The keys of a call"}, {"--threshold -60 call.wav -o keys.jsonl", "Faint ones too"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables,
     .elements = {{"cudaframer", {{"frame-size", "256"}, {"hop-size", "80"}, {"fft-size", "512"}}},
                  {"cudafft"},
                  {"cudapeak",
                   {{"max-peaks", "3"},
                    {"min-frequency", "300"},
                    {"threshold", "-45"},
                    {"min-distance", "6"},
                    {"post-messages", "false"}}}},
     .owners = {"cudapeak"},
     .adjust_reading = read_for_dtmf,
     .plan = plan_dtmf});

}  // namespace
}  // namespace spectral::tool
