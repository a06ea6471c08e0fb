#include "jobs/plan.h"
#include "output/rows.h"
#include "output/table.h"

namespace spectral::tool {
namespace {

// peakenc's columns, and then the nearest note of equal temperament and the way from there.
class NoteWriter final : public Writer {
 public:
  NoteWriter(Output& output, double a4)
      : table_(output, {"frame", "time", "channel", "frequency", "clarity", "note", "cents"}), a4_(a4) {}

  void take(GstSample* sample) override {
    pitches_.read(sample);
    const std::vector<Column> columns = peak_columns(pitches_.layout());
    for (std::int64_t frame = 0; frame < pitches_.frames(); ++frame) {
      const FrameLabel label{frames_++, pitches_.seconds(frame)};
      const auto add_line = [&](std::span<const double> values) {
        for (std::size_t at = 0; at < values.size(); ++at) table_.add(columns[at].kind, values[at]);
        add_note(values[3]);
      };
      each_peak(
          pitches_.layout(), columns, pitches_.values(frame).data(), [&](std::size_t) { return label; }, add_line,
          lists_empty_rows(pitches_.layout()));
    }
    table_.flush();
  }

 private:
  void add_note(double hz) {
    constexpr std::array kNames{"C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"};
    const double semitones = 12 * std::log2(hz / a4_) + 57;  // From C0.
    const double note = std::round(semitones);
    const double octave = std::floor(note / 12);
    std::isnan(hz)
        ? table_.add(Column::Kind::single, hz)
        : table_.add_word(text(kNames.at(static_cast<std::size_t>(note - 12 * octave)), static_cast<int>(octave)));
    // Adding 0 turns -0 into 0.
    table_.add(Column::Kind::single, std::round(1000 * (semitones - note)) / 10 + 0.0);
  }

  Table table_;
  double a4_;
  RowReader pitches_;
  std::int64_t frames_ = 0;
};

void plan_pitch(Plan& plan, Output& output) {
  require_stream(!plan.input().sound.iq, "it is IQ, and a pitch is of real sound: the job peaks finds carriers");
  const Chain chain{plan.first("cudapitch")};
  if (output.target().is_array()) return plan.end_in_bins(chain, output);
  plan.end_in_writer(chain, output, std::make_shared<NoteWriter>(output, plan.arguments().number("a4", 440)),
                     "then adds each frequency's note and cents");
}

const JobRegistration kPitch(
    {.name = "pitch",
     .summary = "The fundamental of a voice or an instrument every 10 ms, with its note and cents",
     .details = "An unvoiced frame has nan. Clarity is 1 for a sound that repeats exactly.",
     .examples = {{"flute.wav", "The notes of a melody"},
                  {"--min-frequency 60 --max-frequency 500 --channels mix speech.mp3 -o pitch.csv",
                   "The intonation of speech"}},
     .takes_sound = true,
     .prints_table = true,
     .formats = kTables + kArrays,
     .elements = {{"cudapitch", {{"post-messages", "false"}}}},
     .options = {{{"a4", "The frequency of the note A4", "Hz", {100, 1000}}, G_TYPE_DOUBLE, "", "440"}},
     .plan = plan_pitch});

}  // namespace
}  // namespace spectral::tool
