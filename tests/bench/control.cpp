// What a control source costs.
#include <gst/controller/controller.h>

#include <ctime>

#include "bench/report.h"
#include "bench/sections.h"
#include "elements/audio.h"

namespace spectral::bench {
namespace {

struct ControlledJob {
  const char* steps;  // One of them is named `controlled`.
  const char* property;
  double first;  // The source moves from this value to the next, and no value between changes the result much.
  double last;
};

constexpr int kControlledRate = 48000;
constexpr int kControlledSeconds = 60;

// The processor time for `signal`, whose last results go to `results`.
double time_control(const ControlledJob& job, int frame_size, const test::Bytes& signal, bool is_controlled,
                    test::Floats& results) {
  test::Chain chain(text("cudaframer backend=cpu frame-size=", frame_size, " ! cudafft ! ", job.steps),
                    test::caps_of({.rate = kControlledRate}));
  GstObject* const object = GST_OBJECT(chain.element("controlled").get());
  g_object_set(object, job.property, job.first, nullptr);
  if (is_controlled) {
    const gst::Object<GstControlSource> ramp(gst_interpolation_control_source_new());
    g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, job.first);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), kControlledSeconds * GST_SECOND,
                                       job.last);
    gst_object_add_control_binding(object, gst_direct_control_binding_new_absolute(object, job.property, ramp.get()));
  }
  std::vector<test::Buffer> buffers(signal.size() / 4096);
  for (std::size_t index = 0; index < buffers.size(); ++index)
    buffers[index].reset(gst_buffer_new_memdup(&signal[4096 * index], 4096));
  gst_harness_set_drop_buffers(chain.harness(), TRUE);
  const std::clock_t start = std::clock();
  for (const test::Buffer& buffer : buffers) {
    if (&buffer == &buffers[buffers.size() - 20]) gst_harness_set_drop_buffers(chain.harness(), FALSE);
    gst_harness_push(chain.harness(), gst_buffer_ref(buffer.get()));
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  results.clear();
  for (const test::Buffer& buffer : chain.take())
    std::ranges::copy(test::to_floats(test::to_bytes(buffer.get())), std::back_inserter(results));
  double reached = 0;
  g_object_get(object, job.property, &reached, nullptr);
  if (is_controlled && std::abs(reached / job.last - 1) > 0.01)
    throw std::runtime_error("the control source was not followed");
  return seconds;
}

}  // namespace

void control_section(const Names& /*workloads*/) {
  gst_init(nullptr, nullptr);
  const test::Bytes signal = test::samples(test::tone(1.0 / 32, kControlledRate * kControlledSeconds, 0.5));
  const ControlledJob jobs[] = {
      {"cudapeak name=controlled post-messages=false", "threshold", -60, -40},
      {"cudafftfilter name=controlled ! cudaifft ! cudaoverlapadd", "max-frequency", 15000, 20000}};
  print_head("A minute of 48 kHz in buffers of 1024 samples on the CPU, in milliseconds of processor time",
             {"property", "frame-size", "fixed", "on a ramp", "cost"});
  for (const ControlledJob& job : jobs) {
    for (const int frame_size : {256, 2048}) {
      std::array<std::vector<double>, 2> times;
      std::array<test::Floats, 2> results;
      for (int round = 0; round < 14; ++round)
        times.at(round % 2).push_back(time_control(job, frame_size, signal, round % 2 == 1, results.at(round % 2)));
      if (!(test::relative_error(results[1], std::vector<double>(results[0].begin(), results[0].end())) < 1e-3))
        throw std::runtime_error(text("the results with a controlled ", job.property, " are wrong"));
      const double fixed_time = quantile(times[0]);
      const double controlled_time = quantile(times[1]);
      print_row({job.property, text(frame_size), fixed(1e3 * fixed_time, 1), fixed(1e3 * controlled_time, 1),
                 ratio(controlled_time / fixed_time)});
    }
  }
}

}  // namespace spectral::bench
