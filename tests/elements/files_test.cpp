// npyenc while it plays, and warnings that must not repeat.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Files, 1);

const std::string kPairs = "cudaframer name=framer frame-size=2 overlap=0 center=false window=rectangular ! ";

class ScratchFile {
 public:
  ~ScratchFile() { std::filesystem::remove(path_); }

  std::string sink() const { return "filesink async=false location=" + path_; }
  std::string content() const { return (std::ostringstream() << std::ifstream(path_).rdbuf()).str(); }

 private:
  std::string path_ = text(::testing::TempDir(), "spectral-", getpid(), ".npy");
};

// `file` holds one header, and `frames` pairs of a ramp from `first` on.
void expect_pairs(const std::string& file, int first, int frames) {
  ASSERT_EQ(file.size(), 128 + 8 * frames);
  EXPECT_THAT(file.substr(0, 128), HasSubstr(text("'shape': (", frames, ", 1, 2), }")));
  EXPECT_EQ(Bytes(file.begin() + 128, file.end()), ramp(first, 2 * frames));
}

TEST_P(Files, TheCountIsCurrentAfterEveryBufferAndFlush) {
  const ScratchFile file;
  const Chain chain(kPairs + "npyenc ! tee name=tee ! " + file.sink() + " tee. ! identity", caps_of(kMono));
  for (int round = 0; round < 3; ++round) {
    for (int frames = 0; frames < 40 - 15 * round;) {
      const int more = between(random_, 1, 5);
      chain.push_all(ramp(100 * round + 2 * frames, 2 * more));
      expect_pairs(file.content(), 100 * round, frames += more);
    }
    chain.seek(0);
  }
}

TEST_P(Files, AnAverageHasAValidFileBeforeItsResult) {
  const ScratchFile file;
  const Chain chain(kPairs + "cudafft ! cudaaverage ! npyenc ! tee name=tee ! " + file.sink() + " tee. ! identity",
                    caps_of(kMono));
  chain.push_all(ramp(0, 8));
  expect_pairs(file.content(), 0, 0);
}

TEST_P(Files, AFlushEmptiesTheSpool) {
  Chain chain(kPairs + "npyenc streamable=false", caps_of(kMono));
  chain.push_all(ramp(0, 20));
  chain.seek(0);
  chain.push_all(ramp(50, 6), 8);
  expect_pairs(chain.finish_text(), 50, 3);
  EXPECT_EQ(chain.warning(), "");
}

TEST_P(Files, AChangeOfShapeEndsASpooledFileOnce) {
  Chain chain(kPairs + "npyenc streamable=false", caps_of(kMono));
  chain.push_all(ramp(0, 6));
  chain.set_caps(caps_of({.channels = 2, .rate = 1000}));
  chain.push_all(ramp(6, 8));
  std::string file;
  for (const Buffer& buffer : chain.finish()) std::ranges::copy(to_bytes(buffer.get()), std::back_inserter(file));
  expect_pairs(file, 0, 3);
  EXPECT_THAT(chain.error(), HasSubstr("a .npy file has one shape"));
}

TEST_P(Files, ASinkPrerollsWhileTheFileIsSpooled) {
  const Pipeline pipeline("audiotestsrc ! cudaframer ! npyenc streamable=false ! fakesink");
  for (const GstState state : {GST_STATE_PAUSED, GST_STATE_PLAYING, GST_STATE_PAUSED}) {
    pipeline.set_state(state);
    ASSERT_EQ(gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND), GST_STATE_CHANGE_SUCCESS);
  }
}

TEST_P(Files, EmptyMelBandsGiveOneWarningForEachBank) {
  Chain chain("cudaframer frame-size=16 ! cudafft ! cudamel name=mel", caps_of(kMono));
  const auto warnings_after = [&](const char* property, const char* value) {
    chain.set("mel", property, value);
    chain.push_all(ramp(0, 64), 64);
    return chain.count(GST_MESSAGE_WARNING);
  };
  EXPECT_EQ(warnings_after("bands", "80"), 1);
  EXPECT_EQ(warnings_after("output", "db"), 1);
  EXPECT_EQ(warnings_after("bands", "4"), 1);
  EXPECT_EQ(warnings_after("bands", "80"), 2);
}

}  // namespace
}  // namespace spectral::test
