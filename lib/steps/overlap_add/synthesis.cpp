#include "steps/overlap_add/synthesis.h"

#include "stream/executor.h"

namespace spectral {

Samples Synthesis::add(const SignalCopy& source, const Block& rows, std::int64_t first, std::int64_t count,
                       Workspace& on) {
  const std::int64_t stride = source.stride();
  SignalView view{nullptr, (source.first_byte() + stride - 1) / stride, source.length, 0, first, count};
  const SampleRange out = adder_.next_samples(view, source.ended);
  SampleRange read{out.begin, std::min(out.end, source.length)};
  if (frames_.remove_mean && count > 0) {
    const SampleRange framed = samples_read(frames_, first, count, source.length);
    read = {std::min(read.begin, framed.begin), std::max(read.end, framed.end)};
  }
  view.first_sample = read.begin;
  view.data = on.place(pieces_of(source.chunks, read.begin * stride, read.end * stride), home_of(source.chunks));
  const Computed samples = on.room_for_result((out.end - out.begin) * stride);
  adder_.add(on.place(rows, count * layout_.frame_bytes()), view, source.ended, samples.writable(), on.stream());
  on.finish();
  next_frame_ = source.ended ? 0 : first + count;
  return {samples, source.base + out.begin, source.base + out.end};
}

std::int64_t Synthesis::settled_from(std::int64_t first) const {
  const Axis& axis = layout_.x;
  const std::int64_t start = first * axis.step + axis.origin;
  if (layout_.taps > 0) return std::max<std::int64_t>(start, 0) + layout_.taps - 1;
  return start < 0 ? axis.size : start + std::max(axis.size - axis.step, 0);
}

Continuation::Continuation(Synthesis synthesis, const Provenance& provenance, const SignalCopy& source)
    : synthesis_(std::move(synthesis)),
      own_{.frames = source.frames, .base = source.base},
      queue_(source.frames),
      chain_(std::make_shared<const Chain>(Chain{.recipe = {source.frames, provenance.steps},
                                                 .layout = std::make_shared<const Layout>(synthesis_.layout()),
                                                 .name = "the fading settings",
                                                 .placement = {Backend::cpu},
                                                 .executor = std::make_shared<Executor>(nullptr),
                                                 .feedback = std::make_shared<Feedback>()})) {
  require(layout_of(chain_->recipe) == *chain_->layout, "the frames are not those that the steps before made");
  synthesis_.move_to(nullptr);
  queue_.resume(synthesis_.next_frame(), source.first_byte());
}

std::optional<std::vector<Samples>> Continuation::add(const SignalCopy& source, bool ended) {
  ByteHistory& history = queue_.history();
  const std::int64_t stride = source.stride();
  const std::int64_t first_new = history.size() - (source.base - own_.base) * stride;
  if (first_new < source.first_byte()) return std::nullopt;
  history.append(source.chunks, first_new, source.length * stride);
  own_.chunks = history.share(0, history.size());
  own_.length = queue_.length();
  std::vector<Samples> parts;
  while (const std::optional<Task> task = queue_.next(chain_, ended))
    parts.push_back(
        synthesis_.add(own_, chain_->executor->execute(*task).block, task->first_frame, task->frames, cpu_));
  own_.ended = ended;
  parts.push_back(synthesis_.add(own_, {}, queue_.next_frame(), 0, cpu_));
  queue_.trim();
  return parts;
}

}  // namespace spectral
