// Pushes a tone into an appsrc, and prints the time and frequency of each peak that reaches an appsink.
#include <gst/app/app.h>
#include <gst/spectral/spectral.h>

#include <cmath>
#include <vector>

int main() {
  gst_init(nullptr, nullptr);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "appsrc name=source format=time caps=audio/x-raw,format=F32LE,channels=1,rate=8000,layout=interleaved ! "
      "cudaframer frame-size=2000 overlap=0 center=false ! cudafft ! cudapeak ! appsink name=sink sync=false",
      nullptr);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  std::vector<float> tone(4000);
  for (int n = 0; float& sample : tone) sample = static_cast<float>(std::sin(2 * G_PI * 440 * n++ / 8000));
  gst_app_src_push_buffer(GST_APP_SRC(source), gst_buffer_new_memdup(tone.data(), sizeof(float) * tone.size()));
  gst_app_src_end_of_stream(GST_APP_SRC(source));

  while (GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 60 * GST_SECOND)) {
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    GstSpectralMap peaks;  // [frame][channel][rank][x, y, level, phase], and always on the host.
    gst_spectral_map(buffer, gst_sample_get_caps(sample), GST_MAP_READ, &peaks, nullptr);
    for (gint64 frame = 0; frame < peaks.shape[0]; ++frame) {
      g_print("%.3f s: %.1f Hz\n",
              1e-9 * static_cast<double>(gst_spectral_frame_time(buffer, gst_sample_get_caps(sample), frame)),
              static_cast<const float*>(peaks.data)[4 * frame]);
    }
    gst_spectral_unmap(&peaks, nullptr, nullptr);
    gst_sample_unref(sample);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}
