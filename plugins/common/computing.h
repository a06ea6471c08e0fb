// The base of the elements that compute: they pick a back end, and defer their work if downstream takes it.
#pragma once

#include <type_traits>

#include "common/element.h"
#include "common/work.h"

namespace spectral::gst {

class ComputingBase : public Element {
 protected:
  // What the element's own properties say: in the streaming thread, and for any other.
  virtual Wish own_wish() const = 0;
  virtual Wish published_wish() = 0;

  // For check().
  void check_wish() const;
  // Finds out where to compute, if the settings or the links may have changed that.
  void resolve_wish();
  const Wish& wish() const { return wish_; }
  const Wish& own_demand() const { return demand_; }
  // Of the runs that start here.
  Feed& feed() const { return *feed_; }

  // `earlier` with this element and `recipe`, or a run that starts here. `executor` is made if it is null.
  std::shared_ptr<const Run> make_run(Recipe recipe, const Run* earlier, std::shared_ptr<Executor>& executor);
  Buffer make_output(const Work& work) const;

  // The wish has changed, and runs made before are out of date.
  virtual void forget_runs() = 0;

  void negotiate() override;
  std::optional<bool> answer_query(GstQuery* query) override;

 private:
  Wish complete(const Wish& demand) const;

  Wish demand_;
  Wish wish_;
  bool defers_ = false;
  std::shared_ptr<Feed> feed_ = std::make_shared<Feed>();
};

// Settings derives from Wish.
template <class Settings, class Base = ComputingBase>
class Computing : public With<Settings, Base> {
 protected:
  static void list_wish(Properties<Settings>& properties) {
    properties.add(
        "backend",
        "Where to compute; auto follows the rest of the chain, then GST_SPECTRAL_BACKEND, then its own judgement",
        &Wish::backend);
    properties.add("cuda-device-id", "Which GPU; -1 follows the rest of the chain or the input, and else takes GPU 0",
                   &Wish::device);
    properties.add("n-threads", "Threads on the CPU; 0 is one for each core, and 1 follows the rest of the chain",
                   &Wish::threads);
  }

 private:
  Wish own_wish() const final { return this->settings(); }
  Wish published_wish() final { return *this->published(); }
};

}  // namespace spectral::gst
