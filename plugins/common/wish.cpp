#include "common/wish.h"

#include <algorithm>

#include "common/queries.h"

namespace spectral::gst {
namespace {

constexpr const char* kQueryName = "GstSpectralWish";

void write(GstStructure* fields, const Wish& wish) {
  gst_structure_set(fields, "backend", G_TYPE_INT, static_cast<int>(wish.backend), "device", G_TYPE_INT, wish.device,
                    "threads", G_TYPE_INT, wish.threads, nullptr);
}

Wish read(const GstStructure* fields) {
  int backend = 0;
  int device = -1;
  int threads = 1;
  gst_structure_get(fields, "backend", G_TYPE_INT, &backend, "device", G_TYPE_INT, &device, "threads", G_TYPE_INT,
                    &threads, nullptr);
  return {static_cast<Backend>(backend), device, threads};
}

}  // namespace

Wish ask_peers(GstPad* pad) {
  const Query query = new_custom_query(kQueryName);
  gst_pad_peer_query(pad, query.get());
  return read(gst_query_get_structure(query.get()));
}

bool is_wish_query(GstQuery* query) { return is_custom_query(query, kQueryName); }

void add_wish(GstQuery* query, const Wish& wish) {
  GstStructure* fields = gst_query_writable_structure(query);
  write(fields, read(fields).or_else(wish));
}

Wish environment_wish() {
  const char* given = g_getenv("GST_SPECTRAL_BACKEND");
  if (given == nullptr || *given == '\0') return {};
  const auto& names = Choices<Backend>::names;
  const auto* found = std::ranges::find(names, std::string_view(given));
  require(found != names.end(), "GST_SPECTRAL_BACKEND=", given, " names no back end: use auto, cpu or cuda");
  return {static_cast<Backend>(found - names.begin())};
}

}  // namespace spectral::gst
