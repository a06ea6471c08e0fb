#include "common/computing.h"

#include "common/executor.h"
#include "common/memory.h"

namespace spectral::gst {

Wish ComputingBase::complete(const Wish& demand) const {
  return demand.or_else(ask_peers(sink_pad())).or_else(ask_peers(source_pad())).or_else(environment_wish());
}

void ComputingBase::check_wish() const {
  Wish demand = own_wish();
  require(demand.device >= -1, "cuda-device-id=", demand.device,
          " names no GPU: use 0 or more, or -1 to leave it open");
  require(demand.threads >= 0 && demand.threads <= 1024, "n-threads=", demand.threads,
          " is out of range: use 1 to 1024, or 0 for every core");
  demand.context = demand_.context;
  // At the start no GPU is opened yet, as the input may come in the context of another.
  if (!is_running() || demand == demand_) return;
  if (const Wish wish = complete(demand); wish.backend == Backend::cuda) open_gpu(wish);
}

void ComputingBase::resolve_wish() {
  Wish demand = own_wish();
  if (const std::unique_ptr<GstContext, UnrefMiniObject> given{gst_element_get_context(element(), kContextType)})
    gst_structure_get(gst_context_get_structure(given.get()), "context", G_TYPE_POINTER, &demand.context, nullptr);
  const Wish wish = complete(demand);
  if (demand == demand_ && wish == wish_) return;
  // The elements before this one follow it, and ask again. Not at the start, when they have just asked: a source that
  // negotiates anew behind a tee waits for the other branches, which wait for this one to preroll.
  if (demand != demand_ && gst_pad_has_current_caps(source_pad()) != FALSE)
    gst_pad_push_event(sink_pad(), gst_event_new_reconfigure());
  demand_ = demand;
  wish_ = wish;
  forget_runs();
}

void ComputingBase::negotiate() {
  resolve_wish();
  const Caps caps(gst_pad_get_current_caps(source_pad()));
  if (!caps) return;
  const Query query(gst_query_new_allocation(caps.get(), FALSE));
  defers_ = gst_pad_peer_query(source_pad(), query.get()) != FALSE &&
            gst_query_find_allocation_meta(query.get(), deferred_work_api(), nullptr) != FALSE;
}

std::optional<bool> ComputingBase::answer_query(GstQuery* query) {
  if (is_wish_query(query)) add_wish(query, published_wish());
  return std::nullopt;
}

std::shared_ptr<const Run> ComputingBase::make_run(Recipe recipe, const Run* earlier,
                                                   std::shared_ptr<Executor>& executor) {
  if (!executor) executor = std::make_shared<Executor>(element());
  Layout layout = layout_of(recipe);
  const Wish demand = earlier != nullptr ? demand_.or_else(earlier->demand) : demand_;
  return std::make_shared<const Run>(Run{
      std::move(recipe), std::move(layout), earlier != nullptr ? earlier->steps + "!" + factory_name() : factory_name(),
      demand, demand.or_else(wish_), executor, earlier != nullptr ? earlier->feed : feed_});
}

Buffer ComputingBase::make_output(const Work& work) const { return make_buffer(work, defers_); }

}  // namespace spectral::gst
