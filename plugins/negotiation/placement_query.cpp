#include "negotiation/placement_query.h"

#include "negotiation/queries.h"
#include "stream/placement.h"

namespace spectral::gst {
namespace {

constexpr const char* kPlacementQuery = "GstSpectralPlacement";

Placement placement_in(GstQuery* query) {
  int backend = 0;
  Placement placement;
  gst_structure_get(gst_query_get_structure(query), "backend", G_TYPE_INT, &backend, "device", G_TYPE_INT,
                    &placement.device, "threads", G_TYPE_INT, &placement.threads, nullptr);
  placement.backend = static_cast<Backend>(backend);
  return placement;
}

Placement placement_of_peers(GstPad* pad) {
  const Query query = new_custom_query(kPlacementQuery);
  gst_pad_peer_query(pad, query.get());
  return placement_in(query.get());
}

Placement placement_of_environment() {
  const char* given = g_getenv("GST_SPECTRAL_BACKEND");
  if (given == nullptr || *given == '\0') return {};
  const std::vector<Choice>& backends = placement_description().settings.front().choices.list;
  const auto found = std::ranges::find(backends, std::string_view(given), &Choice::name);
  require(found != backends.end(), "GST_SPECTRAL_BACKEND=", given, " names no back end: use auto, cpu or cuda");
  return {static_cast<Backend>(found - backends.begin())};
}

}  // namespace

Placement ask_for_placement(const Placement& demand, GstPad* sink_pad, GstPad* source_pad) {
  const Placement with_upstream = completed(demand, placement_of_peers(sink_pad));
  return completed(completed(with_upstream, placement_of_peers(source_pad)), placement_of_environment());
}

bool is_placement_query(GstQuery* query) { return is_custom_query(query, kPlacementQuery); }

void add_placement(GstQuery* query, const Placement& demand) {
  const Placement both = completed(placement_in(query), demand);
  gst_structure_set(gst_query_writable_structure(query), "backend", G_TYPE_INT, static_cast<int>(both.backend),
                    "device", G_TYPE_INT, both.device, "threads", G_TYPE_INT, both.threads, nullptr);
}

}  // namespace spectral::gst
