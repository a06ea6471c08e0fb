#include "run/chain.h"

#include "file_names.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

bool is_made_of(const std::string& word, const char* signs) {
  return !word.empty() && std::ranges::all_of(word, [&](char each) {
    return g_ascii_isalnum(each) || std::strchr(signs, each) != nullptr;
  });
}

std::string shell_word(const std::string& word) {
  return is_made_of(word, "-_./=,+%:@") ? word : adopt(g_shell_quote(word.c_str()));
}

std::string property_word(const std::string& name, const std::string& value) {
  if (is_made_of(value, "-_./+%")) return name + "=" + value;
  std::string escaped;
  for (const char each : value) escaped += each == '"' || each == '\\' ? std::string{'\\', each} : std::string{each};
  return shell_word(name + "=\"" + escaped + '"');
}

std::string words_of(const Element& element) {
  if (element.factory == "capsfilter") return shell_word(element.properties.at("caps"));
  std::string words = element.factory;
  for (const auto& [name, value] : element.properties) words += " " + property_word(name, value);
  return words;
}

std::string words_after(const Tree& tree, int& tees) {
  const auto from = [&](const Tree& next) { return " ! " + words_of(next.element) + words_after(next, tees); };
  if (tree.next.size() <= 1) return tree.next.empty() ? "" : from(tree.next[0]);
  const std::string tee = text("tee", ++tees);
  std::string words = " ! tee name=" + tee;
  for (const Tree& next : tree.next) words += " \\\n  " + tee + ". ! queue" + from(next);
  return words;
}

std::string bytes_of(const std::string& name) {
  return name == "-" ? "fdsrc" : "filesrc " + property_word("location", name);
}

std::string decoding_of(const std::string& name, const InputInfo& info) {
  const std::string extension = extension_of(name);
  const std::string decoder =
      extension == "bmp" || extension == "tif" ? " ! typefind ! gdkpixbufdec" : " ! decodebin async-handling=true";
  return (name == "-" || is_path(name) ? bytes_of(name) + decoder : "uridecodebin " + property_word("uri", name)) +
         (info.is_sound ? " ! audioconvert"
                        : text(" ! videoconvert ! video/x-raw,format=", info.pictures.video.finfo->name));
}

std::string source_words(const Names& inputs, const Reading& reading, const InputInfo& info, Names& remarks) {
  if (const std::string elements = source_elements(inputs[0]); !elements.empty()) {
    Names words;
    g_auto(GStrv) parts = g_strsplit(elements.c_str(), " ", -1);
    for (char** part = parts; *part != nullptr; ++part) {
      if (**part != '\0') words.push_back(g_str_equal(*part, "!") ? *part : shell_word(*part));
    }
    return joined(words, " ");
  }
  if (is_raw(inputs[0], reading)) {
    const auto [name, sound] = describe_raw(inputs[0], reading);
    return text(bytes_of(name), " ! audio/x-raw,format=", sound.format_info().name, ",rate=", sound.rate,
                ",channels=", sound.channels, ",layout=interleaved");
  }
  remarks.emplace_back("decodes with libsndfile or FFmpeg, which read more files rightly than GStreamer's decoders");
  if (inputs.size() == 1) return decoding_of(inputs[0], info);
  remarks.emplace_back("times the pictures by --rate");
  std::string words = "concat name=all";
  for (const std::string& name : inputs) words += " \\\n  " + decoding_of(name, info) + " ! all.";
  return words + " \\\n  all.";
}

}  // namespace

Tree tree_of(const std::vector<Chain>& chains) {
  Tree root;
  for (const Chain& chain : chains) {
    Tree* tree = &root;
    for (const Element& element : chain) {
      const auto same = std::ranges::find(tree->next, element, &Tree::element);
      tree = same != tree->next.end() ? &*same : &tree->next.emplace_back(Tree{element});
    }
  }
  return root;
}

std::string launch_line(const Names& inputs, const Reading& reading, const InputInfo& info,
                        const std::vector<Branch>& branches) {
  Names remarks;
  std::string line = "gst-launch-1.0 -q -e " + source_words(inputs, reading, info, remarks);
  if (reading.start > 0 || std::isfinite(reading.end)) remarks.emplace_back("cuts out --start and --duration");
  if (info.is_sound && reading.new_rate != 0) {
    line += text(" ! audioresample ! audio/x-raw,rate=", reading.new_rate);
    remarks.emplace_back("resamples as FFmpeg does");
  }
  if (reading.length > 0) remarks.push_back(text("pads or cuts the sound to ", reading.length, " s"));
  std::vector<Chain> chains;
  for (const Branch& branch : branches) {
    chains.push_back(branch.chain + branch.stand_in);
    if (branches.size() > 1 && branch.writer) chains.back().back().properties["async"] = "false";
    if (!branch.afterwards.empty()) remarks.push_back(branch.afterwards);
  }
  std::string comments;
  for (const std::string& remark : remarks) comments += "# cudaspectral " + remark + ".\n";
  int tees = 0;
  return comments + line + words_after(tree_of(chains), tees) + '\n';
}

}  // namespace spectral::tool
