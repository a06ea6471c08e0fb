// Random seeks, flushes, changes of state and of properties, and relinks, thrown at a playing chain. It must post no
// error, never hang, and afterwards give what a new chain gives.
#include <array>
#include <list>
#include <set>

#include "elements/branch.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Chaos, 24);

struct Knob {
  const char* element;
  const char* property;
  std::vector<const char*> good;  // The first is the default.
  const char* bad = nullptr;
};

struct Scene {
  std::string source;
  std::string head;
  Strings ends;  // Any of them may be the main branch, or one that comes and goes.
  std::vector<Knob> knobs;
};

const Scene kSoundScene{
    "audiotestsrc name=source wave=silence samplesperbuffer=200 ! audio/x-raw, format=S16LE, rate=8000, channels=2",
    "cudaframer frame-size=128",
    {"cudapeak ! peakenc", "cudaifft ! cudaoverlapadd", "cudaaverage frames=5 ! cudapeak", "cudacorrelate ! cudapeak",
     "cudamel bands=8", "cudaifft ! cudaoverlapadd ! cudaspectrum"},
    {{"head", "frame-size", {"128", "64"}, "0"},
     {"head", "overlap", {"0.75", "0.5"}},
     {"head", "window", {"hann", "blackman"}},
     {"filter", "min-frequency", {"0", "300"}, "3900"},
     {"filter", "max-frequency", {"3500", "1000"}},
     {"filter", "mode", {"band", "gate"}, "fir"}}};

const Scene kPictureScene{"videotestsrc name=source pattern=black ! video/x-raw, format=I420, width=48, height=32",
                          "cudatile2d tile-width=16",
                          {"cudapeak ! peakenc", "cudaifft ! cudaoverlapadd", "cudacorrelate ! cudapeak ! peakoverlay",
                           "cudaaverage frames=2"},
                          {{"head", "tile-width", {"16", "8"}, "64"},
                           {"head", "overlap", {"0", "0.5"}},
                           {"head", "remove-mean", {"false", "true"}},
                           {"filter", "max-frequency", {"0.4", "0.2"}},
                           {"filter", "mode", {"band", "wiener"}, "fir"}}};

// Each buffer becomes noise that depends on its time alone.
GstPadProbeReturn fill_with_noise(GstPad* /*pad*/, GstPadProbeInfo* info, void* /*own*/) {
  GstBuffer* const buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
  Bytes bytes(gst_buffer_get_size(buffer));
  std::ranges::generate(bytes, std::minstd_rand(buffer->pts + 1));
  gst_buffer_fill(buffer, 0, bytes.data(), bytes.size());
  GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_GAP);
  info->data = buffer;
  return GST_PAD_PROBE_OK;
}

// A chain whose input is live has no worker. This source only says so, and still seeks and prerolls.
GstPadProbeReturn pass_for_live(GstPad* /*pad*/, GstPadProbeInfo* info, void* /*own*/) {
  GstQuery* const query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return GST_PAD_PROBE_OK;
  gst_query_set_latency(query, TRUE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

// Its sink is not `async`, as a bin can lose track of prerolls that flushes cut short, and then waits for ever.
class Player {
 public:
  Player(const Scene& scene, const std::string& link, const std::string& end, bool has_worker)
      : scene_(scene),
        pipeline_(text(scene.source, " ! ", scene.head, " name=head n-threads=", has_worker ? 2 : 1, link,
                       " ! cudafft ! cudafftfilter name=filter ! tee name=t ! queue max-size-buffers=3 ! ", end,
                       " ! appsink name=sink async=false sync=false max-buffers=1 drop=true")) {
    const gst::Object<GstPad> pad(gst_element_get_static_pad(pipeline_.element("source").get(), "src"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, fill_with_noise, nullptr, nullptr);
    if (!has_worker) gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, pass_for_live, nullptr, nullptr);
    // A pad that a tee makes while caps or a segment pass can miss them.
    for (GstPad*& output : outputs_) output = new_output(pipeline_.element("t").get());
    restore_settings();
    pipeline_.preroll();
  }

  void act(std::mt19937& random) {
    switch (between(random, 0, 7)) {
      case 0: return seek(between(random, 0, 5000), -1, GST_SEEK_FLAG_FLUSH);
      case 1: return loop_once(random);
      case 2: return flush();
      case 3:
        return change_state(one_of(random, {GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING}));
      case 4:
      case 5: return turn(scene_.knobs.at(random() % scene_.knobs.size()), random);
      default: return relink(random);
    }
  }

  // The first second, with the default settings and no restart.
  Bytes replay() {
    branches_.clear();
    restore_settings();
    // Until they are in force.
    play_segment(0, 500, GST_SEEK_FLAG_FLUSH);
    pipeline_.set_state(GST_STATE_PAUSED);
    g_object_set(pipeline_.element("sink").get(), "max-buffers", 0, nullptr);
    seek(0, 1000, GST_SEEK_FLAG_FLUSH);
    Bytes all;
    for (const Buffer& buffer : pipeline_.collect()) std::ranges::copy(to_bytes(buffer.get()), std::back_inserter(all));
    // A CSV's header comes once.
    if (!all.empty() && std::string_view(reinterpret_cast<char*>(all.data()), all.size()).starts_with("time"))
      all.erase(all.begin(), std::ranges::find(all, '\n') + 1);
    return all;
  }

  // With their details, as a race may not come back.
  std::string error() {
    std::string found;
    for (const Message& message : pipeline_.all()) {
      if (message->type != GST_MESSAGE_ERROR || excused_.contains(message.get())) continue;
      g_autoptr(GError) error = nullptr;
      g_autofree char* details = nullptr;
      gst_message_parse_error(message.get(), &error, &details);
      found += text(error->message, " ", details, "\n");
    }
    return found;
  }

 private:
  void set(const Knob& knob, const char* value) const {
    gst_util_set_object_arg(G_OBJECT(pipeline_.element(knob.element).get()), knob.property, value);
  }

  void restore_settings() const {
    for (const Knob& knob : scene_.knobs) set(knob, knob.good[0]);
  }

  // Waits until a segment has come through since the last flush or start.
  void settle() const {
    const gst::Object<GstPad> pad(gst_element_get_static_pad(pipeline_.element("sink").get(), "sink"));
    wait_until([&] { return gst::Event(gst_pad_get_sticky_event(pad.get(), GST_EVENT_SEGMENT, 0)) != nullptr; });
  }

  // A bad value is an error until the chain has worked.
  void turn(const Knob& knob, std::mt19937& random) const {
    if (knob.bad == nullptr || one_in(random, 2)) return set(knob, knob.good.at(random() % knob.good.size()));
    settle();
    set(knob, knob.bad);
  }

  // In milliseconds. A `stop` of -1 is none.
  void seek(int start, int stop, int flags) const {
    EXPECT_TRUE(gst_element_seek(pipeline_.element("source").get(), 1, GST_FORMAT_TIME, GstSeekFlags(flags),
                                 GST_SEEK_TYPE_SET, start * GST_MSECOND, GST_SEEK_TYPE_SET,
                                 stop < 0 ? -1 : stop * GST_MSECOND));
  }

  void play_segment(int start, int stop, int flags) {
    const int before = pipeline_.count(GST_MESSAGE_SEGMENT_DONE);
    pipeline_.set_state(GST_STATE_PLAYING);
    seek(start, stop, flags | GST_SEEK_FLAG_SEGMENT);
    wait_until([&] { return pipeline_.count(GST_MESSAGE_SEGMENT_DONE) > before || !error().empty(); });
  }

  void loop_once(std::mt19937& random) {
    const int start = between(random, 0, 1000);
    play_segment(start, start + between(random, 1, 300), one_of<int>(random, {GST_SEEK_FLAG_FLUSH, 0}));
    seek(start, -1, GST_SEEK_FLAG_NONE);
  }

  void flush() const {
    gst_element_send_event(pipeline_.element("source").get(), gst_event_new_flush_start());
    gst_element_send_event(pipeline_.element("source").get(), gst_event_new_flush_stop(TRUE));
    // A source that was not live stands still until it is told where to go on.
    seek(0, -1, GST_SEEK_FLAG_FLUSH);
  }

  void change_state(GstState state) {
    const std::size_t before = pipeline_.all().size();
    pipeline_.set_state(state);
    if (state >= GST_STATE_PAUSED) return;
    // A tee or a ghost pad refuses caps that come as it stops, and the source reports that flow.
    for (const Message& message : std::span(pipeline_.all()).subspan(before)) {
      const GstStructure* flow = nullptr;
      if (message->type == GST_MESSAGE_ERROR) gst_message_parse_error_details(message.get(), &flow);
      if (flow != nullptr) excused_.insert(message.get());
    }
    restore_settings();
    pipeline_.preroll();
  }

  // No data reaches a branch's sink: paused, it would hold up the tee, and with it the main branch's preroll.
  void relink(std::mt19937& random) {
    if (branches_.size() < outputs_.size() && (branches_.empty() || one_in(random, 3))) {
      branches_.emplace_back(outputs_.at(branches_made_++ % outputs_.size()),
                             text("queue max-size-buffers=3 ! ", scene_.ends.at(random() % scene_.ends.size()),
                                  " ! valve drop=true ! fakesink async=false"));
    } else if (one_in(random, 3)) {
      branches_.pop_front();
    } else if (branches_.back().is_linked()) {
      branches_.back().unlink();
    } else {
      branches_.back().link();
    }
  }

  const Scene& scene_;
  Pipeline pipeline_;
  std::array<GstPad*, 3> outputs_{};
  std::size_t branches_made_ = 0;
  std::list<Branch> branches_;
  std::set<const GstMessage*> excused_;
};

TEST_P(Chaos, LeavesAChainAsGoodAsNew) {
  const Watchdog watchdog;
  const bool has_worker = GetParam().seed % 2 == 0;
  const Scene& scene = GetParam().seed / 2 % 3 == 2 ? kPictureScene : kSoundScene;
  const std::string link = one_of(random_, {"", " ! queue max-size-buffers=3"});
  const std::string& end = scene.ends.at(random_() % scene.ends.size());
  SCOPED_TRACE(text(scene.head, link, " ... ", end));
  Player player(scene, link, end, has_worker);
  for (int round = 0; round < 60; ++round) {
    player.act(random_);
    g_usleep(one_of(random_, {0, 100, 3000}));
    ASSERT_EQ(player.error(), "") << round;
  }
  const Bytes expected = Player(scene, link, end, has_worker).replay();
  ASSERT_FALSE(expected.empty());
  EXPECT_TRUE(player.replay() == expected);
  EXPECT_EQ(player.error(), "");
}

}  // namespace
}  // namespace spectral::test
