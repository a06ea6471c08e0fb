#include "negotiation/proposal.h"

namespace spectral::gst {
namespace {

constexpr const char* kProposalQuery = "GstSpectralProposal";

}  // namespace

std::string propose_downstream(GstPad* source_pad, Format format) {
  const Caps current(gst_pad_get_current_caps(source_pad));
  const bool is_new = !current || gst_caps_is_equal(current.get(), format.caps.get()) == FALSE;
  if (!is_new && !format.framing) return "";
  if (is_new && gst_pad_peer_query_accept_caps(source_pad, format.caps.get()) == FALSE) {
    g_autofree char* caps = gst_caps_to_string(format.caps.get());
    return text("the next element does not take ", caps);
  }
  Proposal proposal{std::move(format)};
  // Serialized, so that each element answers in its streaming thread.
  const auto type = static_cast<GstQueryType>(int{GST_QUERY_CUSTOM} | GST_QUERY_TYPE_SERIALIZED);
  const Query query(
      gst_query_new_custom(type, gst_structure_new(kProposalQuery, "proposal", G_TYPE_POINTER, &proposal, nullptr)));
  gst_pad_peer_query(source_pad, query.get());
  return proposal.objection;
}

Proposal* proposal_in(GstQuery* query) {
  const GstStructure* fields = GST_QUERY_IS_SERIALIZED(query) ? gst_query_get_structure(query) : nullptr;
  if (fields == nullptr || gst_structure_has_name(fields, kProposalQuery) == FALSE) return nullptr;
  return static_cast<Proposal*>(g_value_get_pointer(gst_structure_get_value(fields, "proposal")));
}

}  // namespace spectral::gst
