#include "cpu/mergers.h"

#include "cpu/executable.h"

namespace spectral::cpu {
namespace {

class Means final : public Merger<MeanArgs> {
 public:
  explicit Means(const ProgramSource& source)
      : loader_(std::visit([](const auto& kind) { return make_loader(kind); }, source)) {}

  void run(const MeanArgs& args, void* /*stream*/) override {
    loader_->start(args.source, args.rows);
    for (int row = 0; row < args.rows; ++row) args.means[row] = loader_->mean(row);
  }

 private:
  std::unique_ptr<Loader> loader_;
};

std::unique_ptr<Merger<MeanArgs>> make_means(const ProgramSource& source, const std::shared_ptr<Gpu>& /*gpu*/) {
  return std::make_unique<Means>(source);
}

template <class Args, class Shape>
std::unique_ptr<Merger<Args>> make(const Shape& shape, const std::shared_ptr<Gpu>& /*gpu*/) {
  return make_merger(shape);
}

}  // namespace

const Mergers& mergers() {
  static constexpr Mergers kAll{make, make, make_means, make};
  return kAll;
}

}  // namespace spectral::cpu
