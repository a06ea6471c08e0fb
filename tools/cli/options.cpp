// The options of a job: those of all jobs, its own, and the settings of its elements.
#include <algorithm>

#include "core/steps.h"
#include "element/param_specs.h"
#include "element/settings.h"
#include "input/readers.h"
#include "jobs/job.h"
#include "stream/placement.h"

namespace spectral::tool {
namespace {

constexpr Range kAnyTime{0, 1e9};

bool writes(const Job& job, const char* format) { return std::ranges::count(job.formats, format) > 0; }

std::vector<Option> input_options(const Job& job) {
  std::vector<Option> options{
      {{"start", "Where to start, such as 90, 1:30 or 250ms. Results keep the input's times", "s", kAnyTime},
       G_TYPE_DOUBLE},
      {{"duration", "How much to take", "s", {0, 1e9, true}}, G_TYPE_DOUBLE},
      {{"rate",
        !job.takes_pictures ? "The sample rate of raw IQ"
        : job.takes_sound   ? "The sample rate of raw IQ, or how many still pictures make a second, if not 25"
                            : "How many still pictures make a second, if not 25",
        "Hz",
        {0, G_MAXINT}},
       G_TYPE_DOUBLE}};
  static_assert(kSequenceRate == 25);
  if (!job.takes_sound) return options;
  options.push_back({{.name = "from",
                      .help = "The format of raw IQ whose name does not say, as on standard input",
                      .choices = {nullptr,
                                  {{"cu8", "Unsigned bytes, as from rtl_sdr"},
                                   {"cs8", "Signed bytes, as from a HackRF"},
                                   {"cs16", "16-bit integers"},
                                   {"cf32", "Floats"}}}},
                     G_TYPE_STRING});
  options.push_back({{"resample", "Change the sound's rate first", "Hz", {1, 1e7}}, G_TYPE_INT});
  if (job.takes_pictures && !job.restores_input)
    options.push_back({{"pictures", "Of a video, take the pictures and not the sound"}});
  return options;
}

std::vector<Option> output_options(const Job& job) {
  Option format{{"to", "The format, for a folder, for standard output or for a name that does not say"}, G_TYPE_STRING};
  for (const std::string& each : job.formats) format.setting.choices.list.push_back({each.c_str(), ""});
  std::vector<Option> options{
      {{"out", "A file, a folder, or - for standard output. It may be given more than once"}, G_TYPE_STRING, "OUTPUT"},
      format,
      {{"literal", "Take -o for one file's name, even with no extension or with %d in it"}},
      {{"resume", "Skip each input whose output is there and is not older"}}};
  if (writes(job, "wav") && std::ranges::count(job.options, "depth", &Option::name) == 0)
    options.push_back(
        {{.name = "depth", .help = "The samples to write, if not as the input has them", .choices = sample_depths()},
         G_TYPE_STRING});
  if (writes(job, "mkv"))
    options.push_back({{"codec", "FFmpeg's encoder for a video, such as libx265 or ffv1"}, G_TYPE_STRING, "NAME"});
  if (writes(job, "wav") || writes(job, "mkv"))
    options.push_back({{"play", "Play the result on the speakers or in a window"}});
  return options;
}

std::vector<Option> running_options() {
  std::vector<Option> options{{{"jobs", "How many cores to use, if not all", "", {1, 1024}}, G_TYPE_INT},
                              {{"print-pipeline", "Print a gst-launch-1.0 line that does the same, and write nothing"}},
                              {{"verbose", "Say where each run of elements computes"}},
                              {{"help", "Show this help"}}};
  for (const Setting& setting : placement_description().settings)
    options.push_back({.setting = setting,
                       .type = G_TYPE_INT,
                       .elements = {"cudaframer", "cudatile2d", "cudapitch", "cudaconvolve", "cudadenoise", "cudapiv",
                                    "cudaregister"}});
  return options;
}

GType type_of(const std::string& factory) {
  return gst_element_factory_get_element_type(
      Object<GstElementFactory>(gst_element_factory_find(factory.c_str())).get());
}

// What may stand before the dot of --STEP.NAME. The first is the step's own name, where the element is one.
Names step_names(const std::string& factory) {
  const auto& element =
      *static_cast<const gst::ElementClass*>(g_type_get_qdata(type_of(factory), gst::description_quark()));
  const Description* const step = element.source ? &description_of(*element.source)
                                  : element.step ? &description_of(*element.step)
                                                 : nullptr;
  Names names;
  if (step != nullptr && step->summary == element.summary) names.emplace_back(step->name);
  if (factory.starts_with("cuda")) names.push_back(factory.substr(4));
  names.push_back(factory);
  return names;
}

std::string initial_of(GParamSpec* spec, const Element& element) {
  if (element.properties.contains(spec->name)) return element.properties.at(spec->name);
  const GValue* const value = g_param_spec_get_default_value(spec);
  if (G_VALUE_HOLDS_DOUBLE(value)) return number_text(g_value_get_double(value));
  if (G_VALUE_HOLDS_STRING(value)) return g_value_get_string(value);
  return GST_VALUE_HOLDS_ARRAY(value) ? "" : adopt(gst_value_serialize(value));
}

OptionGroup element_options(const Element& element) {
  const Names steps = step_names(element.factory);
  OptionGroup group{"Settings of " + element.factory};
  guint count = 0;
  const Owned<void, g_type_class_unref> type(g_type_class_ref(type_of(element.factory)));
  g_autofree GParamSpec** specs = g_object_class_list_properties(G_OBJECT_CLASS(type.get()), &count);
  const std::vector<Setting>& placement = placement_description().settings;
  for (GParamSpec* const spec : std::span(specs, count)) {
    const auto* const setting = static_cast<const Setting*>(g_param_spec_get_qdata(spec, gst::description_quark()));
    if (setting == nullptr || std::ranges::any_of(placement, [&](const Setting& each) { return &each == setting; }))
      continue;
    Option& option = group.options.emplace_back(Option{.setting = *setting,
                                                       .type = spec->value_type,
                                                       .initial = initial_of(spec, element),
                                                       .elements = {element.factory}});
    for (const std::string& step : steps) option.spellings.push_back(step + "." + setting->name);
  }
  return group;
}

// Each bare name becomes an option of its own, shown in place of the first setting that it may stand for.
// The command's `own` options keep their names.
void add_bare_names(const Job& job, const std::vector<OptionGroup>& own, std::vector<OptionGroup>& groups) {
  std::map<std::string, std::vector<Option*>> by_name;
  for (OptionGroup& group : groups) {
    for (Option& option : group.options) by_name[option.setting.name].push_back(&option);
  }
  for (const OptionGroup& group : own) {
    for (const Option& option : group.options) by_name.erase(option.name());
  }
  OptionGroup unshown;
  for (auto& [name, options] : by_name) {
    std::ranges::stable_sort(options, {},
                             [&](const Option* option) { return std::ranges::find(job.owners, option->elements[0]); });
    Option& bare = *options[0];
    unshown.options.push_back(bare);
    Names qualified;
    for (const Option* option : options) qualified.push_back("--" + option->name());
    for (const Option* other : std::span(options).subspan(1)) bare.elements.push_back(other->elements[0]);
    if (options.size() > 1) bare.remark = "This is " + joined(qualified, ", or where that is not in use, ");
    bare.spellings = {name};
  }
  groups.push_back(std::move(unshown));
}

}  // namespace

Choices sample_depths() { return {nullptr, {{"16", ""}, {"24", ""}, {"32", ""}, {"float", ""}}}; }

std::vector<OptionGroup> options_of(const Job& job) {
  if (job.run != nullptr) return {{"Options", {{{"help", "Show this help"}}}}};
  std::vector<OptionGroup> settings;
  for (const Element& element : job.elements) settings.push_back(element_options(element));
  std::vector<OptionGroup> groups{{"Options of this job", job.options},
                                  {"Input", input_options(job)},
                                  {"Output", output_options(job)},
                                  {"Running", running_options()}};
  add_bare_names(job, groups, settings);
  groups.insert(groups.end(), settings.begin(), settings.end());
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  return groups;
}

}  // namespace spectral::tool
