#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/ffmpeg.h"

namespace spectral::tool {
namespace {

// That of the captures which the excerpt touches.
double center_frequency_of(const nlohmann::json& captures, double rate, const Reading& reading) {
  double center = 0;
  for (const nlohmann::json& capture : captures) {
    require_stream(capture.value("core:header_bytes", 0) == 0, "its data has headers among the samples");
    const double start = rate > 0 ? capture.value("core:sample_start", 0.0) / rate : 0;
    const double own = capture.value("core:frequency", center);
    if (start >= reading.end) break;
    require_stream(&capture == &captures.front() || start <= reading.start || own == center, "it is retuned at ", start,
                   " s: take one capture at a time, with --start and --duration");
    center = own;
  }
  return center;
}

}  // namespace

std::string sigmf_metadata(const SoundInfo& sound, std::vector<Burst> bursts) {
  using Json = nlohmann::ordered_json;
  Json global{{"core:version", "1.2.0"},
              {"core:datatype", !sound.datatype.empty() ? sound.datatype
                                : sound.iq              ? "cf32_le"
                                                        : "rf32_le"},
              {"core:sample_rate", sound.rate},
              {"core:num_channels", sound.channels / (sound.iq ? 2 : 1)}};
  if (sound.raw_file.empty()) global["core:metadata_only"] = true;
  if (!sound.raw_file.empty()) global["core:dataset"] = std::filesystem::path(sound.raw_file).filename();
  std::ranges::stable_sort(bursts, {}, &Burst::start);
  Json annotations = Json::array();
  for (const Burst& burst : bursts) {
    annotations.push_back(
        {{"core:sample_start", sound.samples_in(burst.start)},
         {"core:sample_count", sound.samples_in(burst.end) - sound.samples_in(burst.start)},
         {"core:freq_lower_edge", burst.center - burst.bandwidth / 2},
         {"core:freq_upper_edge", burst.center + burst.bandwidth / 2},
         {"core:label", "burst"},
         {"core:comment", text("channel ", burst.channel, ", SNR ", std::round(10.0 * burst.snr) / 10, " dB")},
         {"core:generator", "cudaspectral bursts"}});
  }
  const Json capture{{"core:sample_start", 0}, {"core:frequency", sound.center_frequency}};
  const Json metadata{{"global", global}, {"captures", Json::array({capture})}, {"annotations", annotations}};
  return metadata.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Recording read_sigmf(const std::string& name, const Reading& reading) {
  std::filesystem::path path = name;
  std::ifstream file(path.replace_extension("sigmf-meta"));
  require_system(file.is_open(), path);
  try {
    const nlohmann::json metadata = nlohmann::json::parse(file);
    const nlohmann::json& global = metadata.at("global");
    require_stream(global.value("core:trailing_bytes", 0) == 0, "its data ends in bytes that are no samples");
    Recording recording{.datatype = global.at("core:datatype").get<std::string>(),
                        .channels = global.value("core:num_channels", 1),
                        .rate = reading.rate >= 0 ? reading.rate : global.value("core:sample_rate", 0.0)};
    path.replace_extension("sigmf-data");
    recording.data = path.replace_filename(global.value("core:dataset", path.filename().string()));
    require_system(access(recording.data.c_str(), R_OK) == 0, recording.data);
    recording.center_frequency =
        center_frequency_of(metadata.value("captures", nlohmann::json::array()), recording.rate, reading);
    return recording;
  } catch (const nlohmann::json::exception& error) {
    throw StreamError(text("its metadata is not SigMF:", std::strchr(error.what(), ' ')));
  }
}

}  // namespace spectral::tool
