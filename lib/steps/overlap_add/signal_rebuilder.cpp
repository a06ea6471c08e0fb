#include "steps/overlap_add/signal_rebuilder.h"

#include "core/logging.h"

namespace spectral {
namespace {

// Whether overlap-adding such frames is itself a crossfade from one to the next.
bool tapers(const Layout& layout) {
  const WindowKind kind = layout.window.kind;
  return 2 * std::int64_t{layout.x.step} <= layout.x.size && kind != WindowKind::rectangular &&
         kind != WindowKind::kaiser && kind != WindowKind::tukey && kind != WindowKind::custom;
}

}  // namespace

void SignalRebuilder::move_to(const std::shared_ptr<Gpu>& gpu) {
  if (synthesis_) synthesis_->move_to(gpu);
}

bool SignalRebuilder::is_changed(const SignalCopy& source, const Rows& rows) const {
  if (stretch_->base != source.base || synthesis_->frames() != source.frames || synthesis_->layout() != rows.layout)
    return true;
  return stretch_->provenance && rows.provenance && stretch_->provenance->revision != rows.provenance->revision &&
         !tapers(rows.layout);
}

// Hands the synthesis over to a crossfade. False if its settings cannot be carried on and no earlier ones are.
bool SignalRebuilder::continue_synthesis(const SignalCopy& source, const Rows& rows) {
  Stretch& stretch = *stretch_;
  std::optional<Continuation> continuation;
  if (stretch.provenance && stretch.base == source.base && synthesis_->next_frame() == rows.first &&
      (!stretch.crossfade || stretch.crossfade->wants_live())) {
    continuation.emplace(std::move(*synthesis_), *stretch.provenance, source);
  }
  if (stretch.crossfade) {
    stretch.crossfade->end_live(std::move(continuation));
  } else if (continuation) {
    log_info(LogTopic::breaks, "an overlap-add fades to new settings from sample ", stretch.position, " on");
    stretch.crossfade.emplace(source.frames.signal, std::move(*continuation), stretch.position);
  }
  return stretch.crossfade.has_value();
}

Samples SignalRebuilder::synthesize(const SignalCopy& source, const Rows& rows, Workspace& on) {
  Stretch& stretch = *stretch_;
  const bool starts = !std::exchange(stretch.base, source.base);
  if (!synthesis_ || synthesis_->frames() != source.frames || synthesis_->layout() != rows.layout)
    synthesis_.emplace(source.frames, rows.layout, on.gpu());
  const std::int64_t settled = source.base + synthesis_->settled_from(rows.first);
  if (starts && stretch.crossfade) stretch.crossfade->start_live(settled);
  // Frames are missing before these, as when an element has just been linked.
  if (rows.first != synthesis_->next_frame() && (!starts || stretch.has_gap)) {
    stretch.crossfade.reset();
    stretch.position = std::max(stretch.position, settled);
    stretch.has_gap = true;
  }
  if (starts || rows.count > 0) stretch.provenance = source.is_reframed ? nullptr : rows.provenance;
  return synthesis_->add(source, rows.block, rows.first, rows.count, on);
}

Samples SignalRebuilder::add(const SignalCopy& source, const Rows& rows, bool rings_out, Workspace& on) {
  if (!stretch_ || stretch_->number != source.stretch) {
    // The end of the last was lost.
    if (stretch_) synthesis_.reset();
    stretch_.emplace(Stretch{source.stretch});
  }
  Stretch& stretch = *stretch_;
  if (stretch.base) {
    const bool has_changed = is_changed(source, rows);
    if ((has_changed || source.is_reframed) && (continue_synthesis(source, rows) || has_changed)) {
      synthesis_.reset();
      stretch.base.reset();
    }
  }
  // The last frames of a framing are padded, and a crossfade does better without them.
  Samples samples = source.is_reframed && stretch.crossfade ? Samples{} : synthesize(source, rows, on);
  const bool ended = source.ended && !source.is_reframed;
  if (source.ended) stretch.base.reset();
  if (stretch.crossfade) {
    const std::optional<Samples> mix = stretch.crossfade->add(source, samples, ended);
    if (!mix || stretch.crossfade->is_over()) stretch.crossfade.reset();
    samples = mix.value_or(samples);
  }
  if (!ended || !rings_out) samples.end = std::min(samples.end, source.base + source.length);
  samples = not_yet_given(source, std::move(samples));
  if (ended) stretch_.reset();
  return samples;
}

Samples SignalRebuilder::not_yet_given(const SignalCopy& source, Samples samples) {
  Stretch& stretch = *stretch_;
  const std::int64_t begin = std::max(samples.begin, stretch.position);
  if (begin >= samples.end) return {};
  samples.data.block = advanced(samples.data.block, (begin - samples.begin) * source.stride());
  samples.begin = begin;
  samples.follows_gap = std::exchange(stretch.has_gap, false) || begin != stretch.position;
  stretch.position = samples.end;
  return samples;
}

}  // namespace spectral
