#include "origin/signal_rebuilder.h"

#include "common/frame_times.h"
#include "common/memory.h"

namespace spectral::gst {
namespace {

// Whether overlap-adding such frames is itself a crossfade from one to the next.
bool tapers(const Layout& layout) {
  const WindowKind kind = layout.window.kind;
  return 2 * std::int64_t{layout.x.step} <= layout.x.size && kind != WindowKind::rectangular &&
         kind != WindowKind::kaiser && kind != WindowKind::tukey;
}

}  // namespace

void SignalRebuilder::move_to(const std::shared_ptr<Gpu>& gpu) {
  if (synthesis_) synthesis_->move_to(gpu);
}

bool SignalRebuilder::is_changed(const SignalOrigin& origin, const Rows& rows) const {
  if (stretch_->base != origin.base || synthesis_->frames() != origin.frames || synthesis_->layout() != rows.layout)
    return true;
  return stretch_->lineage && rows.lineage && stretch_->lineage->revision != rows.lineage->revision &&
         !tapers(rows.layout);
}

// Hands the synthesis over to a crossfade. False if its settings cannot be carried on and no earlier ones are.
bool SignalRebuilder::continue_synthesis(const SignalOrigin& origin, const Rows& rows) {
  Stretch& stretch = *stretch_;
  std::optional<Continuation> continuation;
  if (stretch.lineage && stretch.base == origin.base && synthesis_->next_frame() == rows.first &&
      (!stretch.crossfade || stretch.crossfade->wants_live())) {
    continuation.emplace(std::move(*synthesis_), *stretch.lineage, origin);
  }
  if (stretch.crossfade) {
    stretch.crossfade->end_live(std::move(continuation));
  } else if (continuation) {
    stretch.crossfade.emplace(origin.format, std::move(*continuation), stretch.position);
  }
  return stretch.crossfade.has_value();
}

Samples SignalRebuilder::synthesize(const SignalOrigin& origin, const Rows& rows, Processor& on) {
  Stretch& stretch = *stretch_;
  const bool starts = !std::exchange(stretch.base, origin.base);
  if (!synthesis_ || synthesis_->frames() != origin.frames || synthesis_->layout() != rows.layout)
    synthesis_.emplace(origin.frames, rows.layout, on.gpu);
  const std::int64_t settled = origin.base + synthesis_->settled_from(rows.first);
  if (starts && stretch.crossfade) stretch.crossfade->start_live(settled);
  // Frames are missing before these, as when the element has just been linked.
  if (rows.first != synthesis_->next_frame() && (!starts || stretch.has_gap)) {
    stretch.crossfade.reset();
    stretch.position = std::max(stretch.position, settled);
    stretch.has_gap = true;
  }
  if (starts || rows.count > 0) stretch.lineage = origin.is_reframed ? nullptr : rows.lineage;
  return synthesis_->add(origin, rows.block, rows.first, rows.count, on);
}

Buffer SignalRebuilder::add(const SignalOrigin& origin, const Rows& rows, bool rings_out, Processor& on) {
  if (!stretch_ || stretch_->number != origin.stretch) {
    // The end of the last was lost.
    if (stretch_) synthesis_.reset();
    stretch_.emplace(Stretch{origin.stretch, origin.time});
  }
  Stretch& stretch = *stretch_;
  if (stretch.base) {
    const bool has_changed = is_changed(origin, rows);
    if ((has_changed || origin.is_reframed) && (continue_synthesis(origin, rows) || has_changed)) {
      synthesis_.reset();
      stretch.base.reset();
    }
  }
  // The last frames of a framing are padded, and a crossfade does better without them.
  Samples samples = origin.is_reframed && stretch.crossfade ? Samples{} : synthesize(origin, rows, on);
  const bool ended = origin.ended && !origin.is_reframed;
  if (origin.ended) stretch.base.reset();
  if (stretch.crossfade) {
    const std::optional<Samples> mix = stretch.crossfade->add(origin, samples, ended);
    if (!mix || stretch.crossfade->is_over()) stretch.crossfade.reset();
    samples = mix.value_or(samples);
  }
  if (!ended || !rings_out) samples.end = std::min(samples.end, origin.base + origin.length);
  Buffer buffer = to_buffer(origin, std::move(samples));
  if (ended) stretch_.reset();
  return buffer;
}

Buffer SignalRebuilder::to_buffer(const SignalOrigin& origin, Samples samples) {
  Stretch& stretch = *stretch_;
  const std::int64_t begin = std::max(samples.begin, stretch.position);
  if (begin >= samples.end) return nullptr;
  const std::int64_t stride = origin.format.stride();
  samples.block.data = {samples.block.data, samples.block.data.get() + (begin - samples.begin) * stride};
  Buffer buffer = origin.format.restore(make_buffer(samples.block, (samples.end - begin) * stride));
  if (std::exchange(stretch.has_gap, false) || begin != stretch.position) {
    GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    stretch.time = origin.time;
  }
  const int rate = origin.format.signal().rate;
  const GstClockTimeDiff start = samples_to_time(begin, rate);
  const GstClockTimeDiff nominal = samples_to_time(samples.end, rate) - start;
  const GstClockTimeDiff drift = slew(stretch.time, origin.time, nominal);
  GST_BUFFER_PTS(buffer.get()) = stretch.time + start;
  GST_BUFFER_DURATION(buffer.get()) = nominal + drift;
  GST_BUFFER_OFFSET(buffer.get()) = begin;
  GST_BUFFER_OFFSET_END(buffer.get()) = stretch.position = samples.end;
  stretch.time += drift;
  return buffer;
}

}  // namespace spectral::gst
