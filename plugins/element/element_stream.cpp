// An element's Stream: where it computes, and whether its results leave computed.
#include "common/debug.h"
#include "element/element.h"
#include "memory/memory.h"
#include "negotiation/placement_query.h"
#include "stream/placement.h"

namespace spectral::gst {

void Element::check_placement() const {
  Placement demand = settings().placement;
  demand.context = embedding_.placement.context;
  // At the start no GPU is opened yet, as the input may come in the context of another.
  if (!last_good_ || demand == embedding_.placement) return;
  if (const Placement placement = ask_for_placement(demand, sink_, source_); placement.backend == Backend::cuda)
    open_gpu(placement);
}

void Element::resolve_placement() {
  Placement demand = settings().placement;
  if (const std::unique_ptr<GstContext, UnrefMiniObject> given{gst_element_get_context(element_, kContextType)})
    gst_structure_get(gst_context_get_structure(given.get()), "context", G_TYPE_POINTER, &demand.context, nullptr);
  embedding_.fallback = ask_for_placement(demand, sink_, source_);
  embedding_.name = factory_name();
  embedding_.observer = observer_;
  // The elements before this one follow it, and ask again. Not at the start, when they have just asked: a source that
  // negotiates anew behind a tee waits for the other branches, which wait for this one to preroll.
  if (std::exchange(embedding_.placement, demand) != demand && gst_pad_has_current_caps(source_) != FALSE)
    gst_pad_push_event(sink_, gst_event_new_reconfigure());
  if (stream_) StreamAccess::embed(*stream_, embedding_);
}

void Element::run(const Recipe& recipe) {
  resolve_placement();
  if (stream_) return stream_->update(recipe);
  StreamAccess::embed(stream_.emplace(recipe), embedding_);
}

void Element::negotiate() {
  if (!properties_->element_class().computes) return;
  resolve_placement();
  const Caps caps(gst_pad_get_current_caps(source_));
  if (!caps) return;
  const Query query(gst_query_new_allocation(caps.get(), FALSE));
  defers_ = gst_pad_peer_query(source_, query.get()) != FALSE &&
            gst_query_find_allocation_meta(query.get(), deferred_memory_api(), nullptr) != FALSE;
  log(Category::fusion, element_,
      defers_ ? "leaves its rows to the next element's kernel"
              : "ends a kernel: the next element takes no deferred memory");
}

Buffer Element::buffer_of(Batch&& batch, Buffer shell) const {
  if (!defers_) batch.block();
  return make_buffer(std::move(batch), observer_->element(), std::move(shell));
}

}  // namespace spectral::gst
