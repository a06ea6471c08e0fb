#include "jobs/plan.h"

#include <algorithm>

namespace spectral::tool {
namespace {

std::vector<const Job*>& registered_jobs() {
  static std::vector<const Job*> all;
  return all;
}

// A job's default for the second of these would override the user's value for the first, or contradict it.
constexpr std::pair<std::string_view, const char*> kRivals[] = {{"overlap", "hop-size"}, {"frames", "interval"}};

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
Element Plan::source(const Values& values) const {
  Element first = element(input_.is_sound ? "cudaframer" : "cudatile2d", values);
  if (input_.sound.iq) first.properties["iq"] = "true";
  if (input_.sound.center_frequency != 0)
    first.properties["center-frequency"] = number_text(input_.sound.center_frequency);
  if (share_.gpu >= 0) first.properties["cuda-device-id"] = text(share_.gpu);
  if (share_.threads > 1 && !input_.is_sound) first.properties["n-threads"] = text(share_.threads);
  return first;
}

void Plan::apply(const Assignment& given) {
  for (const std::string& factory : given.elements) {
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
