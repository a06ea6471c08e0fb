#include "elements/branch.h"

#include <gst/app/app.h>

namespace spectral::test {

GstPad* new_output(GstElement* tee) { return gst::Object<GstPad>(gst_element_request_pad_simple(tee, "src_%u")).get(); }

Branch::Branch(GstPad* output, const std::string& launch)
    : output_(output),
      bin_(GST_ELEMENT(gst_object_ref_sink(gst_parse_bin_from_description(launch.c_str(), TRUE, nullptr)))),
      input_(gst_element_get_static_pad(bin_.get(), "sink")) {
  gst_bin_add(GST_BIN(GST_ELEMENT_PARENT(GST_PAD_PARENT(output))), bin_.get());
  gst_element_sync_state_with_parent(bin_.get());
  link();
}

Branch::~Branch() {
  if (is_linked()) unlink();
  gst_element_set_locked_state(bin_.get(), TRUE);
  gst_element_set_state(bin_.get(), GST_STATE_NULL);
  gst_bin_remove(GST_BIN(GST_ELEMENT_PARENT(bin_.get())), bin_.get());
}

void Branch::link() { EXPECT_EQ(gst_pad_link(output_, input_.get()), GST_PAD_LINK_OK); }

void Branch::unlink() {
  const auto when_idle = [](GstPad* pad, GstPadProbeInfo*, void* input) {
    gst_pad_unlink(pad, GST_PAD(input));
    return GST_PAD_PROBE_REMOVE;
  };
  gst_pad_add_probe(output_, GST_PAD_PROBE_TYPE_IDLE, when_idle, input_.get(), nullptr);
  wait_until([&] { return !is_linked() && gst_pad_is_blocked(output_) == FALSE; });
}

Buffer Branch::pull() const {
  const gst::Object<GstElement> sink(gst_bin_get_by_name(GST_BIN(bin_.get()), "sink"));
  g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink.get()), 60 * GST_SECOND);
  return Buffer(sample != nullptr ? gst_buffer_ref(gst_sample_get_buffer(sample)) : nullptr);
}

}  // namespace spectral::test
