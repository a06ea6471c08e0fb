// The ends of branches: a writer, and the stock elements that stand in for it in a printed line.
#include "jobs/plan.h"

namespace spectral::tool {
namespace {

Element sink_for(const std::string& name) {
  return name == "-" ? Element{"fdsink", {{"sync", "false"}}} : Element{"filesink", {{"location", name}}};
}

std::string escaping_percent(const std::string& name) {
  std::string escaped;
  for (const char each : name) escaped.append(each == '%' ? 2 : 1, each);
  return escaped;
}

Chain still_stand_in(const Target& target) {
  const Element encoder = target.format == "jpg" ? Element{"jpegenc", {{"quality", "95"}}}
                                                 : Element{target.format == "png" ? "pngenc" : "avenc_tiff"};
  if (target.name == "-") return {encoder, sink_for("-")};
  const std::optional<Numbering>& numbers = target.numbering;
  const std::string pattern =
      !numbers ? escaping_percent(target.name)
               : text(escaping_percent(numbers->before), numbers->digits > 0 ? text("%0", numbers->digits) : "%", "d",
                      escaping_percent(numbers->after));
  return {encoder, {"multifilesink", {{"location", pattern}}}};
}

// A live input sets the pace itself.
Chain player(const std::string& medium, bool is_live) {
  return {{medium + "convert"}, {"auto" + medium + "sink", is_live ? Values{{"sync", "false"}} : Values{}}};
}

}  // namespace

void Plan::end_in_writer(const Chain& chain, const Output& output, std::shared_ptr<Writer> writer,
                         const std::string& afterwards, const std::string& part) {
  const Target& target = output.target();
  const bool is_peaks =
      (chain.back().factory == "cudapeak" || chain.back().factory == "cudapitch") && !target.is_array();
  const std::string name = (target.name == "-" ? "bins" : target.name) + (part.empty() ? "" : "." + part);
  const Chain stand_in = is_peaks ? Chain{{"peakenc"}, sink_for("-")}
                                  : Chain{{"npyenc"}, sink_for(target.format == "npy" ? target.name : name + ".npy")};
  branches_.push_back({chain, std::move(writer), stand_in, afterwards});
}

void Plan::end_in_bins(const Chain& chain, Output& output, bool has_times) {
  const Target& target = output.target();
  if (target.is_table())
    return end_in_writer(chain, output, table_writer(output, has_times), "then writes that array as a table");
  end_in_writer(chain, output, array_writer(output),
                target.format == "npz" ? "then packs that array with its axes" : "");
}

void Plan::end_in_peaks(const Chain& chain, Output& output) {
  const Target& target = output.target();
  if (target.is_array()) return end_in_bins(chain, output);
  if (target.is_table()) {
    const Element encoder = element("peakenc", target.format == "csv" ? Values{} : Values{{"format", target.format}});
    return branches_.push_back({chain + Chain{encoder}, text_writer(output), {sink_for(target.name)}});
  }
  require_usage(!input_.is_sound, "the peaks of sound make no picture: the jobs spectrum and spectrogram draw it");
  end_in_pictures(chain + Chain{element("peakoverlay")}, output, true);
}

void Plan::end_in_sound(const Chain& chain, Output& output) {
  const Target& target = output.target();
  if (target.is_played()) return branches_.push_back({chain + player("audio", input_.is_live)});
  InputInfo stored = input_;
  Chain stand_in{{"audioconvert", {{"dithering", "none"}}}};
  if (const std::string depth = arguments_.value("depth"); !depth.empty()) {
    stored.sound.is_stored_as_float = depth == "float";
    stored.sound.stored_bits = depth == "float" ? 32 : std::stoi(depth);
    stand_in.push_back(caps_filter(text("audio/x-raw,format=", depth == "float" ? "F32" : "S" + depth, "LE")));
  }
  branches_.push_back({chain, sound_writer(output, stored, warn_),
                       stand_in + Chain{{target.format + "enc"}, sink_for(target.name)},
                       arguments_.has("depth") ? "computes in floats, and rounds only at the end" : ""});
}

Encoding Plan::encoding(const Output& output, bool is_drawn) const {
  return {output.target().format, arguments_.value("codec"), input_.pictures.origin, is_drawn, input_.start, warn_};
}

void Plan::end_in_pictures(const Chain& chain, Output& output, bool is_drawn) {
  const Target& target = output.target();
  if (target.is_played()) {
    // With none of these, autovideosink may crash in a driver for frame buffers.
    require_stream(
        g_getenv("DISPLAY") != nullptr || g_getenv("WAYLAND_DISPLAY") != nullptr || access("/dev/dri", F_OK) == 0,
        "there is no display to play it on: name a file for the pictures");
    return branches_.push_back({chain + player("video", input_.is_live)});
  }
  const Chain video{
      {"openh264enc"}, {"h264parse"}, {target.format == "mkv" ? "matroskamux" : "mp4mux"}, sink_for(target.name)};
  branches_.push_back({chain, picture_writer(output, encoding(output, is_drawn)),
                       Chain{{"videoconvert"}} + (target.is_video() ? video : still_stand_in(target)),
                       target.is_video() ? "encodes with FFmpeg, and keeps a video's sound"
                       : is_drawn        ? ""
                                         : "keeps the picture's depth and channels"});
}

}  // namespace spectral::tool
