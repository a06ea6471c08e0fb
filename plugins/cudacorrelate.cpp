#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/queries.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"
#include "video/lateness.h"

namespace spectral::gst {

SPECTRAL_CHOICES(Reference, "previous", "pair", "first", "channel");

namespace {

struct CorrelateSettings : Correlate, Wish {};

// Spectra and their references, each some frames apart.
class CrossMaterial final : public Material {
 public:
  CrossMaterial(Block own, Block reference, Reference kind, std::size_t frame_bytes)
      : own_(std::move(own)), reference_(std::move(reference)), kind_(kind), frame_bytes_(frame_bytes) {}

  std::shared_ptr<Gpu> gpu() const override { return own_.gpu; }
  Input place(std::int64_t first_frame, std::int64_t frames, Stager& stager) const override {
    const auto place = [&](const Block& block, std::size_t step) {
      return stager.place(
          {block.data.get() + first_frame * step * frame_bytes_, ((frames - 1) * step + 1) * frame_bytes_}, block.gpu);
    };
    const std::size_t step = kind_ == Reference::pair ? 2 : 1;
    return RowsView{place(own_, step), frames,
                    kind_ == Reference::channel ? nullptr : place(reference_, kind_ == Reference::first ? 0 : step)};
  }

 private:
  Block own_;
  Block reference_;
  Reference kind_;
  std::size_t frame_bytes_;
};

// It starts a run: spectra reach memory before it, so that each is computed once, though most are used twice.
class CorrelateElement final : public Computing<CorrelateSettings, StepElement> {
 public:
  static Description description() {
    return {"cudacorrelate", "Correlator", "Filter/Analyzer", "Correlates complex spectra with reference spectra",
            kBinsCaps,       kBinsCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("reference", "What each row is compared with", &Correlate::reference);
    properties.add("weighting", "phase whitens the spectra, for a sharp peak", &Correlate::weighting);
  }

 private:
  Step step() const override { return Correlate(settings()); }

  void propose(GstQuery* /*allocation*/) override {}

  void configure(const GstCaps* input) override {
    StepElement::configure(input);
    if (kept_for_ != std::pair{input_layout(), settings().reference}) kept_ = {};
    kept_for_ = {input_layout(), settings().reference};
  }

  void process(Buffer buffer) override {
    const FrameTimes& times = admit(buffer.get());
    if (times.count() == 0) return;
    const Reference kind = settings().reference;
    if (times.is_picture() && !follows_on(times.first())) return;
    const Block spectra = lasting_bytes_of(buffer.get());
    const auto frame = [&](std::int64_t index) {
      return Block{{spectra.data, spectra.data.get() + index * input_layout().frame_bytes()}, spectra.gpu};
    };
    if (kind == Reference::channel) return emit(times, 0, times.count(), spectra, {});
    if (kind == Reference::first) return emit(times, 0, times.count(), spectra, kept_ = kept_.data ? kept_ : spectra);
    const std::int64_t used = kept_.data ? 1 : 0;
    if (used == 1) emit(times, 0, 1, spectra, kept_);
    const std::int64_t start = kind == Reference::pair ? used : 0;
    const std::int64_t left = times.count() - start;
    emit(times, start + 1, kind == Reference::pair ? left / 2 : left - 1, frame(start + 1), frame(start));
    kept_ = kind == Reference::pair && left % 2 == 0 ? Block{} : frame(times.count() - 1);
  }

  // Forgets the reference if pictures were lost on the way. False for the second of a pair that has lost its first.
  bool follows_on(std::int64_t picture) {
    const std::optional<std::int64_t> last = std::exchange(last_picture_, picture);
    if (!last || picture <= *last + 1 || settings().reference == Reference::first) return true;
    kept_ = {};
    return settings().reference != Reference::pair || picture % 2 == 0;
  }

  void emit(const FrameTimes& times, std::int64_t index, std::int64_t count, const Block& own, const Block& reference) {
    const std::int64_t step = settings().reference == Reference::pair ? 2 : 1;
    const auto material =
        std::make_shared<CrossMaterial>(own, reference, settings().reference, input_layout().frame_bytes());
    for (std::int64_t done = 0, frames = 0; done < count && flowing(); done += frames) {
      frames = std::min(count - done, frames_per_buffer(output_layout()));
      if (times.is_picture() && lateness_.is_late(element(), segment(), times.time(0), times.picture_duration()))
        return;
      Buffer output = make_output({lone_run(), material, done, frames});
      times.stamp(output.get(), index + done * step, frames * step);
      GST_BUFFER_OFFSET(output.get()) /= step;
      GST_BUFFER_OFFSET_END(output.get()) /= step;
      push(std::move(output));
    }
  }

  // A picture keeps its reference over a break, as when two files follow each other.
  void reset() override {
    if (kept_for_.first.dimensions == 1) kept_ = {};
  }

  void rewind() override {
    StepElement::rewind();
    kept_ = {};
    last_picture_.reset();
    lateness_.reset();
  }

  // A picture that was dropped before this element would spoil a result, so late results are dropped here.
  bool take_upstream_event(GstEvent* event) override {
    if (GST_EVENT_TYPE(event) != GST_EVENT_QOS || !spans_pictures()) return false;
    const bool drops =
        any_peer_answers(sink_pad(), kMayDropQuery) && !any_peer_answers(source_pad(), kEveryPictureQuery);
    drops ? lateness_.observe(event) : lateness_.reset();
    return true;
  }

  std::optional<bool> answer_query(GstQuery* query) override {
    if (is_custom_query(query, kEveryPictureQuery) && spans_pictures()) return true;
    return StepElement::answer_query(query);
  }

  bool spans_pictures() { return published()->reference != Reference::channel; }

  Lateness lateness_;
  std::optional<std::int64_t> last_picture_;
  Block kept_;
  std::pair<Layout, Reference> kept_for_;
};

}  // namespace

bool register_correlate(GstPlugin* plugin) { return register_element<CorrelateElement>(plugin); }

}  // namespace spectral::gst
