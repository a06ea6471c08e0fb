#include "origin/synthesis.h"

#include "common/executor.h"

namespace spectral::gst {

Samples Synthesis::add(const SignalOrigin& origin, const Block& rows, std::int64_t first, std::int64_t count,
                       Processor& on) {
  const std::int64_t stride = origin.format.stride();
  SignalView view{nullptr, (origin.first_byte() + stride - 1) / stride, origin.length, 0, first, count};
  const SampleRange out = adder_.next_samples(view, origin.ended);
  SampleRange read{out.begin, std::min(out.end, origin.length)};
  if (frames_.remove_mean && count > 0) {
    const SampleRange framed = samples_read(frames_, first, count, origin.length);
    read = {std::min(read.begin, framed.begin), std::max(read.end, framed.end)};
  }
  view.first_sample = read.begin;
  view.data = on.stager.place(pieces_of(origin.chunks, read.begin * stride, read.end * stride), nullptr);
  const std::shared_ptr<std::byte> samples = on.results.take((out.end - out.begin) * stride);
  adder_.add(on.stager.place(Bytes(rows.data.get(), count * layout_.frame_bytes()), rows.gpu), view, origin.ended,
             samples.get(), on.stream.get());
  on.stager.finish();
  next_frame_ = origin.ended ? 0 : first + count;
  return {{samples, on.gpu, on.landing}, origin.base + out.begin, origin.base + out.end};
}

std::int64_t Synthesis::settled_from(std::int64_t first) const {
  const Axis& axis = layout_.x;
  const std::int64_t start = first * axis.step + axis.origin;
  if (layout_.taps > 0) return std::max<std::int64_t>(start, 0) + layout_.taps - 1;
  return start < 0 ? axis.size : start + std::max(axis.size - axis.step, 0);
}

Continuation::Continuation(Synthesis synthesis, const Lineage& lineage, const SignalOrigin& origin)
    : synthesis_(std::move(synthesis)),
      own_{.frames = origin.frames, .format = origin.format, .base = origin.base},
      cutter_(origin.frames, origin.format.stride()),
      run_(std::make_shared<const Run>(Run{.recipe = {origin.frames, lineage.steps},
                                           .layout = synthesis_.layout(),
                                           .wish = {Backend::cpu},
                                           .executor = std::make_shared<Executor>(nullptr),
                                           .feed = std::make_shared<Feed>()})) {
  require_stream(layout_of(run_->recipe) == run_->layout, "the frames are not those that the elements before made");
  synthesis_.move_to(nullptr);
  cutter_.resume(synthesis_.next_frame(), origin.first_byte());
}

std::optional<std::vector<Samples>> Continuation::add(const SignalOrigin& origin, bool ended) {
  ByteHistory& history = cutter_.history();
  const std::int64_t stride = origin.format.stride();
  const std::int64_t first_new = history.size() - (origin.base - own_.base) * stride;
  if (first_new < origin.first_byte()) return std::nullopt;
  history.append(origin.chunks, first_new, origin.length * stride);
  own_.chunks = history.share(0, history.size());
  own_.length = cutter_.length();
  std::vector<Samples> parts;
  while (const std::optional<Work> work = cutter_.next(run_, ended))
    parts.push_back(synthesis_.add(own_, run_->executor->execute(*work), work->first_frame, work->frames, cpu_));
  own_.ended = ended;
  parts.push_back(synthesis_.add(own_, {}, cutter_.next_frame(), 0, cpu_));
  cutter_.trim();
  return parts;
}

}  // namespace spectral::gst
