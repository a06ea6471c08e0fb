#include "cli/help.h"

#include <algorithm>
#include <sstream>

namespace spectral::tool {
namespace {

constexpr const char* kSummary = "FFTs of sound, radio, pictures and video, on a GPU or with SIMD";
constexpr const char* kUsage = "[OPTIONS] INPUT... [-o OUTPUT]";

struct Entry {
  std::string term;
  std::string meaning;
};

struct Section {
  std::string title;
  std::vector<Entry> entries;
  bool is_code = false;  // Terms are commands.
};

std::vector<Section> general_sections() {
  Section all{"Jobs"};
  for (const Job* job : jobs()) all.entries.push_back({job->name, job->summary});
  return {all,
          {"Input",
           {{"FILE, URI, -", "Sound, a picture or a video. Still pictures in order are a sequence"},
            {"FOLDER", "The files in it and under it that the job can read"},
            {"IQ", ".cu8, .cs8, .cs16, .cf32 or .complex with --rate; a two-channel WAV with --iq; or .sigmf-meta"},
            {"mic, camera", "Until Ctrl-C, or for --duration"},
            {"gst:ELEMENTS", "Any GStreamer source of raw sound or video, such as 'gst:alsasrc device=hw:1'"}}},
          {"Output",
           {{"(none)", "Tables go to standard output"},
            {"-o FILE", "Its extension picks the format. It appears only when whole, and is never an input"},
            {"-o out%04d.png", "A numbered sequence of pictures"},
            {"-o FOLDER/", "A result for each input, on all cores and GPUs, under the input's own folders and stem"}}},
          {"Exit status",
           {{"0", "Every result was written"},
            {"1", "An input or an output failed"},
            {"2", "Bad usage"},
            {"130", "Ctrl-C came before the end of a file or a batch"}}},
          {"Examples",
           {{"cudaspectral spectrogram song.mp3 -o song.png", "A picture of a sound"},
            {"cudaspectral features --preset whisper clips/ -o features/", "A folder of recordings"},
            {"cudaspectral peaks --help", "A job's options and examples"}},
           true}};
}

Entry entry_of(const Option& option) {
  const Names choices = option.choices();
  const std::string_view unit = option.setting.unit;
  const std::string value = !option.placeholder.empty()                                     ? option.placeholder
                            : !choices.empty()                                              ? "CHOICE"
                            : option.type == G_TYPE_NONE || option.type == G_TYPE_BOOLEAN   ? ""
                            : option.name().ends_with("location")                           ? "FILE"
                            : option.type == G_TYPE_STRING || option.type == GST_TYPE_ARRAY ? "LIST"
                            : unit == "s" || unit == "ns"                                   ? "TIME"
                                                                                            : "N";
  const std::string letter = option.name() == "out" ? "-o, " : "";
  Names sentences{unit == "s" ? option.setting.help : help_text(option.setting)};
  if (unit == "ns") sentences.emplace_back("Or with a unit, such as 1s or 250ms");
  if (!choices.empty()) sentences.push_back("One of " + joined(choices));
  if (!option.initial.empty()) sentences.push_back("Default: " + option.initial);
  if (!option.remark.empty()) sentences.push_back(option.remark);
  return {
      letter + (option.type == G_TYPE_BOOLEAN ? "--[no-]" : "--") + option.name() + (value.empty() ? "" : " " + value),
      joined(sentences, ". ")};
}

std::vector<Section> job_sections(const Job& job) {
  std::vector<Section> sections{{"Examples", {}, true}};
  for (const Example& example : job.examples)
    sections[0].entries.push_back(
        {text("cudaspectral ", job.name, *example.arguments != '\0' ? " " : "", example.arguments), example.meaning});
  for (const OptionGroup& group : options_of(job)) {
    if (group.title.empty()) continue;
    sections.push_back({group.title});
    for (const Option& option : group.options) sections.back().entries.push_back(entry_of(option));
  }
  return sections;
}

// Goes on in the present line, which has `indent` characters.
std::string wrapped(const std::string& words, std::size_t indent) {
  constexpr std::size_t kColumns = 100;
  std::string lines;
  std::istringstream stream(words);
  std::size_t column = indent;
  for (std::string word; stream >> word; column += word.size()) {
    if (column > indent) {
      const bool fits = ++column + word.size() <= kColumns;
      lines += fits ? " " : '\n' + std::string(column = indent, ' ');
    }
    lines += word;
  }
  return lines + '\n';
}

std::string as_plain_text(const std::vector<Section>& sections, std::size_t indent) {
  std::string page;
  for (const Section& section : sections) {
    page += '\n' + section.title + ":\n";
    for (const auto& [term, meaning] : section.entries) {
      const std::size_t own = section.is_code ? 6 : indent;
      const bool fits = term.size() + 4 <= own;
      page += "  " + term + (fits ? std::string(own - 2 - term.size(), ' ') : '\n' + std::string(own, ' ')) +
              wrapped(meaning, own);
    }
  }
  return page;
}

std::string roff(const std::string& words) {
  std::string escaped = "\\&";
  for (const char each : words)
    escaped += each == '-' ? "\\-" : each == '\'' ? "\\(aq" : each == '\\' ? "\\e" : std::string{each};
  return escaped + '\n';
}

std::string as_roff(const std::vector<Section>& sections, const char* heading) {
  std::string page;
  for (const Section& section : sections) {
    page += text(heading, " ", section.title, "\n");
    for (const auto& [term, meaning] : section.entries) page += ".TP\n.B\n" + roff(term) + roff(meaning);
  }
  return page;
}

std::string about(const Job& job) {
  return text(job.summary, ". ", job.details,
              job.formats.empty() ? "" : " It writes ." + joined(job.formats, ", .") + ".");
}

}  // namespace

std::string general_help() {
  return text(kSummary, ".\n\nUsage: cudaspectral JOB ", kUsage, "\n", as_plain_text(general_sections(), 19),
              "\n--version, --man and --completion print the version, a man page and completion for bash.\n");
}

std::string job_help(const Job& job) {
  return text("Usage: cudaspectral ", job.name, job.run != nullptr ? "" : text(" ", kUsage), "\n\n",
              wrapped(about(job), 0), as_plain_text(job_sections(job), 30));
}

std::string man_page() {
  std::string page =
      text(".TH CUDASPECTRAL 1 \"\" \"", PACKAGE, " ", VERSION, "\"\n.nh\n.ad l\n.SH NAME\ncudaspectral \\- ", kSummary,
           "\n.SH SYNOPSIS\n.B cudaspectral\n", roff(text("JOB ", kUsage)), as_roff(general_sections(), ".SH"));
  for (const Job* job : jobs())
    page += text(".SH cudaspectral ", job->name, "\n", roff(about(*job)), as_roff(job_sections(*job), ".SS"));
  return page + ".SH SEE ALSO\n.BR gst\\-launch\\-1.0 (1)\n";
}

std::string completion_script() {
  Names names;
  std::string values;
  std::string options;
  for (const Job* job : jobs()) {
    names.emplace_back(job->name);
    Names own;
    for (const OptionGroup& group : options_of(*job)) {
      for (const Option& option : group.options) {
        own.push_back("--" + option.name());
        if (option.type == G_TYPE_BOOLEAN) own.push_back("--no-" + option.name());
        if (!option.choices().empty())
          values +=
              text("    ", job->name, ":--", option.name(), ":*) words='", joined(option.choices(), " "), "' ;;\n");
      }
    }
    options += text("    ", job->name, ":*:-*) words='", joined(own, " "), "' ;;\n");
  }
  return text(
      "# shellcheck shell=bash disable=SC2207\n_cudaspectral() {\n  local words= word=${COMP_WORDS[COMP_CWORD]}\n",
      "  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n", values, options, "  esac\n",
      "  if ((COMP_CWORD == 1)); then words='", joined(names, " "), " --help --version'; fi\n",
      "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _cudaspectral cudaspectral\n");
}

}  // namespace spectral::tool
