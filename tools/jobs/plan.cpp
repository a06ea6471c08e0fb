#include "jobs/plan.h"

#include <algorithm>
#include <bit>

namespace spectral::tool {
namespace {

std::vector<const Job*>& registered_jobs() {
  static std::vector<const Job*> all;
  return all;
}

// A job's default for the second of these would override the user's value for the first, or contradict it.
constexpr std::pair<std::string_view, const char*> kRivals[] = {
    {"overlap", "hop-size"}, {"frames", "interval"}, {"window-location", "frame-size"}, {"window-location", "window"}};

}  // namespace

JobRegistration::JobRegistration(Job own) : job(std::move(own)) {
  registered_jobs().push_back(&job);
  std::ranges::sort(registered_jobs(), {}, [](const Job* each) { return std::string_view(each->name); });
}

const std::vector<const Job*>& jobs() { return registered_jobs(); }

std::vector<Option> size_options() {
  return {{{"width", "The width of a picture", "pixels", {64, 16384}}, G_TYPE_INT},
          {{"height", "Its height", "pixels", {64, 16384}}, G_TYPE_INT}};
}

std::vector<Option> plot_options(const char* scale) {
  std::vector<Option> options = size_options();
  options.push_back({{.name = "frequency-scale",
                      .help = "The spacing of a plot's frequencies",
                      .choices = {nullptr, {{"linear", ""}, {"log", ""}}}},
                     G_TYPE_STRING,
                     "",
                     scale});
  return options;
}

PlotStyle plot_style(const Arguments& arguments, int height, const char* scale) {
  return {static_cast<int>(arguments.number("width", 1200)), static_cast<int>(arguments.number("height", height)),
          arguments.value("frequency-scale", scale) == "log"};
}

Element Plan::element(const std::string& factory, const Values& values) const {
  Element element = *std::ranges::find(arguments_.job->elements, factory, &Element::factory);
  for (const auto& [name, value] : values) element.properties[name] = value;
  for (const auto& [chosen, rival] : kRivals) {
    if (arguments_.setting(factory, std::string(chosen))) element.properties.erase(rival);
  }
  return element;
}

Chain Plan::elements(const Names& factories) const {
  Chain chain;
  for (const std::string& factory : factories) chain.push_back(element(factory));
  return chain;
}

Chain Plan::optional(const std::string& factory) const {
  return arguments_.sets(factory) ? Chain{element(factory)} : Chain{};
}

// Sound is read no faster than one thread transforms it.
Element Plan::first(const std::string& factory, const Values& values) const {
  Element first = element(factory, values);
  if (share_.gpu >= 0) first.properties["cuda-device-id"] = text(share_.gpu);
  if (share_.threads > 1 && !input_.is_sound) first.properties["n-threads"] = text(share_.threads);
  return first;
}

Element Plan::source(const Values& values) const {
  Element source = first(input_.is_sound ? "cudaframer" : "cudatile2d", values);
  if (input_.sound.iq) source.properties["iq"] = "true";
  if (input_.sound.center_frequency != 0)
    source.properties["center-frequency"] = number_text(input_.sound.center_frequency);
  return source;
}

std::optional<std::string> Plan::withhold(const std::string& factory, const std::string& name) {
  withheld_.push_back(factory + "." + name);
  return arguments_.setting(factory, name);
}

Values Plan::frames_to_fit(std::int64_t usual, int frames) const {
  const std::int64_t most = input_.sound.samples_in(input_.end - input_.start) / frames;
  return {{"frame-size", text(most >= 16 && most < usual ? std::bit_floor<std::uint64_t>(most) : usual)}};
}

bool Plan::has_periods() const {
  return arguments_.setting("cudaaverage", "interval").value_or("0") != "0" ||
         arguments_.setting("cudaaverage", "frames").value_or("0") != "0";
}

void Plan::apply(const Assignment& given) {
  for (const std::string& factory : given.elements) {
    if (std::ranges::count(withheld_, factory + "." + given.name) > 0) return;
    bool is_there = false;
    for (Branch& branch : branches_) {
      for (Element& element : branch.chain) {
        if (element.factory != factory) continue;
        element.properties[given.name] = given.value;
        is_there = true;
      }
    }
    if (is_there) return;
  }
  throw UsageError(
      text(given.option, " is a setting of ", given.elements[0], ", which is not used for this input and output"));
}

std::vector<Branch> Plan::finish() {
  for (const Assignment& given : arguments_.assignments) apply(given);
  return std::move(branches_);
}

}  // namespace spectral::tool
