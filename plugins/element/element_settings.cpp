// How an element takes on new settings. Until it has worked, a bad one is an error. From then on it is a warning, and
// the last good settings stay in force until the wanted ones work, which a change anywhere in the chain may bring
// about.
#include "common/debug.h"
#include "element/element.h"

namespace spectral::gst {

void Element::set(std::size_t property, SettingValue value) {
  const std::scoped_lock lock(settings_mutex_);
  if (get(property) == value) return;
  std::vector<SettingValue> values = wanted_settings()->values;
  values.at(property) = std::move(value);
  wanted_ = properties_->with_values(std::move(values));
  changed_ = true;
}

SettingValue Element::get(std::size_t property) {
  const std::scoped_lock lock(settings_mutex_);
  return controlled_.contains(property) ? controlled_[property] : wanted_->values.at(property);
}

void Element::set_controlled(std::size_t property, double value) {
  const std::scoped_lock lock(settings_mutex_);
  controlled_[property] = value;
}

Element::Snapshot Element::wanted_settings() {
  const std::scoped_lock lock(settings_mutex_);
  if (controlled_.empty()) return wanted_;
  std::vector<SettingValue> values = wanted_->values;
  for (const auto& [property, value] : std::exchange(controlled_, {})) values[property] = value;
  return wanted_ = properties_->with_values(std::move(values));
}

Element::Snapshot Element::published_settings() {
  const std::scoped_lock lock(settings_mutex_);
  return last_good_ ? last_good_ : wanted_;
}

void Element::publish(Snapshot settings) {
  const std::scoped_lock lock(settings_mutex_);
  last_good_ = std::move(settings);
}

std::optional<Format> Element::check_settings(const Format& input) {
  require(settings_->fault.empty(), settings_->fault);
  check_placement();
  return check(input);
}

std::string Element::objection_to(const Snapshot& candidate, const Format& input) {
  const Snapshot in_force = std::exchange(settings_, candidate);
  std::string objection;
  try {
    if (std::optional<Format> output = check_settings(input))
      objection = propose_downstream(source_, std::move(*output));
  } catch (const std::exception& error) {
    objection = error.what();
  }
  settings_ = in_force;
  if (!objection.empty()) log(Category::negotiation, element_, "refuses a change: ", objection);
  return objection;
}

void Element::answer(Proposal& proposal) {
  if (!proposal.objection.empty()) return;
  Snapshot candidate = wanted_settings();
  proposal.objection = objection_to(candidate, proposal.format);
  if (!proposal.objection.empty() && last_good_ && last_good_ != candidate) {
    candidate = last_good_;
    proposal.objection = objection_to(candidate, proposal.format);
  }
  if (proposal.objection.empty()) {
    promised_ = candidate;
    proposed_ = proposal.format;
  } else {
    has_objected_ = true;
  }
}

void Element::warn_of(const std::string& objection) {
  if (std::exchange(objection_, objection) == objection || objection.empty()) return;
  post_settings_warning(element_, text(factory_name(), " keeps its last good settings: ", objection));
}

Element::Snapshot Element::choose_settings(bool has_new_caps) {
  Snapshot wanted = wanted_settings();
  const bool were_proposed =
      has_new_caps && promised_ && gst_caps_is_equal(proposed_.caps.get(), input_caps()) != FALSE;
  const Snapshot promised = were_proposed ? std::exchange(promised_, nullptr) : nullptr;
  if (wanted == last_good_ && (!promised || promised == wanted)) return wanted;
  const Format input{input_caps_, were_proposed ? proposed_.framing : std::nullopt};
  const std::string objection = objection_to(wanted, input);
  if (objection.empty() && GST_PAD_IS_FLUSHING(source_)) {
    // The elements downstream have not been heard.
    changed_ = true;
    if (!has_new_caps) return last_good_;
  }
  // Settings that were promised only wait for the last frames of the old format.
  if (wanted != promised_ || has_new_caps) warn_of(objection);
  if (objection.empty()) return wanted;
  return promised ? promised : last_good_;
}

void Element::apply_settings(bool has_new_caps) {
  changed_ = false;
  // An element upstream is waiting for a change here.
  if (!has_new_caps && std::exchange(has_objected_, false)) gst_pad_push_event(sink_, gst_event_new_reconfigure());
  const Snapshot chosen = last_good_ ? choose_settings(has_new_caps) : wanted_settings();
  if (chosen == last_good_ && !has_new_caps) return;
  const bool is_checked = last_good_ && !has_new_caps;
  settings_ = chosen;
  try {
    if (!is_checked) check_settings({input_caps_});
    if (last_good_) publish(chosen);
    configure(input_caps_.get());
    publish(chosen);
  } catch (const std::exception&) {
    // So that no buffer gets through an element that is half configured.
    publish(nullptr);
    changed_ = true;
    throw;
  }
}

}  // namespace spectral::gst
