#pragma once

#include <spectral/stream.h>

#include <vector>

#include "native/runner.h"

namespace spectral::python {

// Takes each item through a Stream, and so runs any recipe: on whole items, or on items that arrive piece by piece.
class ArrayStream final : public Runner {
 public:
  ArrayStream(const StreamedRecipe& recipe, const Place& place);

  // Goes on with each item. Until it has `ended`, each call has as many. Returns the results that each has now.
  Int64 push(const Array& in, bool ended, const Call& call);
  // Moves those to `out`.
  void take(const Array& out, const Call& call);

 private:
  using Sink = std::function<void(const Batch& results)>;

  void run_items(const Array& in, const Array& out, const Call& call) override;
  void make_streams(Int64 count);
  void feed(Stream& stream, const Array& in, Int64 item, bool ended, const Call& call, const Sink& sink) const;
  void store(const Batch& results, const Array& out, Int64 item, Int64& done) const;

  Recipe recipe_;
  Int64 most_units_;  // Samples or pictures for one push.
  std::vector<Stream> streams_;
  std::vector<std::vector<Batch>> results_;  // Of each.
};

}  // namespace spectral::python
