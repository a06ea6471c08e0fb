#include "stream/head.h"

#include "core/logging.h"
#include "stream/placement.h"
#include "stream/source_copy.h"

namespace spectral {

Head::Ending Head::ending_for(const Source& source) const {
  const auto* frames = std::get_if<Frames>(&source);
  if (frames == nullptr || !signal_ || *frames == signal_->frames()) return Ending::none;
  return frames->signal == signal_->frames().signal ? Ending::framing : Ending::signal;
}

void Head::configure(const Source& source, const Embedding& embedding, const std::string& name, bool copies_source) {
  if (link_.own_chain() && link_.own_chain()->placement != completed(embedding.placement, embedding.fallback))
    gpu_.reset();
  const Ending ending = ending_for(source);
  link_.configure({source, {}}, embedding, name);
  link_.own_chain()->feedback->can_batch = embedding.can_batch;
  copies_source_ = copies_source;
  const auto* frames = std::get_if<Frames>(&source);
  if (ending == Ending::framing) {
    log_info(LogTopic::breaks, name, " cuts the signal in another way from sample ", base_ + signal_->length(), " on");
    base_ += signal_->length();
    signal_ = signal_->rest(*frames);
  } else if (frames != nullptr && (ending == Ending::signal || !signal_)) {
    signal_.emplace(*frames);
    provenance_ = std::make_shared<Provenance>();
    reset();
  }
}

const std::shared_ptr<Gpu>& Head::input_gpu() {
  const Chain& chain = *link_.own_chain();
  const Backend backend = chain.placement.backend;
  const bool has_gpu = backend == Backend::cuda || (backend == Backend::automatic && chain.feedback->has_moved);
  if (has_gpu != (gpu_ != nullptr)) gpu_ = has_gpu ? open_gpu(chain.placement) : nullptr;
  return gpu_;
}

ByteHistory& Head::history() {
  require(signal_.has_value(), "this stream takes pictures, not samples");
  signal_->history().pin_for(input_gpu());
  has_new_samples_ = true;
  return signal_->history();
}

Batch Head::batch_of(std::optional<Task> task, std::int64_t first_frame) const {
  Batch batch{link_.own_chain()->layout, first_frame, task ? task->frames : 0};
  if (task) batch.contents = deferred_contents(std::move(*task));
  return batch;
}

Batch Head::with_signal_copy(Batch batch, Ending ending) {
  if (!copies_source_) return batch;
  ByteHistory& history = signal_->history();
  batch.provenance = provenance_;
  batch.source = std::make_shared<SourceCopy>(SourceCopy{SignalCopy{
      signal_->frames(), stretch_, base_, history.share(0, history.size()), signal_->length(), batch.first_frame,
      batch.frames, ending == Ending::framing, ending != Ending::none && batch.frames == 0}});
  return batch;
}

void Head::cut(Ending ending, Results& results) {
  if (!signal_) return;
  if (ending != Ending::none) cut(Ending::none, results);
  const bool has_news = ending == Ending::none      ? std::exchange(has_new_samples_, false)
                        : ending == Ending::framing ? signal_->length() > 0
                                                    : base_ + signal_->history().size() > 0;
  if (!has_news) return;
  const std::size_t before = results.size();
  while (std::optional<Task> task = signal_->next(link_.own_chain(), ending != Ending::none)) {
    const std::int64_t first_frame = task->first_frame;
    results.push_back(with_signal_copy(batch_of(std::move(task), first_frame), ending));
  }
  // An overlap-add also passes on the samples that lie in no frame, and must learn of the end.
  if (copies_source_ && (ending != Ending::none || results.size() == before))
    results.push_back(with_signal_copy(batch_of(std::nullopt, signal_->next_frame()), ending));
  signal_->trim();
}

const Tiles& Head::tiles() const {
  require(!signal_, "this stream takes samples, not pictures");
  return std::get<Tiles>(link_.own_chain()->recipe.source);
}

void Head::push(const PictureBlocks& picture, bool copies, Results& results) {
  if (copies_source_)
    return push_copy(planes_of(picture, tiles().picture), dense_arrangement(tiles().picture), results);
  const auto operand = picture_operand(tiles(), picture, copies ? &picture_pool_ : nullptr);
  results.push_back(batch_of(Task{link_.own_chain(), operand}, pictures_++));
}

void Head::push_copy(const std::vector<Plane>& planes, const PictureArrangement& arrangement, Results& results) {
  const std::shared_ptr<Gpu>& home = planes.front().pixels.gpu;
  const Block pixels = copier_.copy(tiles().picture, planes, arrangement, home ? home : input_gpu());
  results.push_back(
      batch_of(Task{link_.own_chain(), picture_operand(tiles().picture, arrangement, pixels)}, pictures_++));
  results.back().source = std::make_shared<SourceCopy>(SourceCopy{PictureCopy{tiles(), arrangement, pixels}});
}

void Head::reset() {
  // No two stretches have one number, as an overlap-add may be given those of several streams in turn.
  static std::atomic<std::uint64_t> stretches = 0;
  stretch_ = ++stretches;
  base_ = pictures_ = 0;
  has_new_samples_ = false;
  if (signal_) signal_->clear();
}

}  // namespace spectral
