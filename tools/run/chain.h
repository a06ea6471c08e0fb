// Pipelines as values, from which both the running one and the printed line are made.
#pragma once

#include <map>

#include "output/writers.h"

namespace spectral::tool {

// As gst-launch-1.0 reads them, without its quotes.
using Values = std::map<std::string, std::string>;

struct Element {
  std::string factory;
  Values properties{};

  bool operator==(const Element&) const = default;
};

using Chain = std::vector<Element>;

inline Element caps_filter(const std::string& caps) { return {"capsfilter", {{"caps", caps}}}; }

inline Chain operator+(Chain chain, const Chain& more) {
  chain.insert(chain.end(), more.begin(), more.end());
  return chain;
}

// The way from the input to one output.
struct Branch {
  Chain chain;
  std::shared_ptr<Writer> writer{};  // Null if the chain ends in a sink of its own.
  Chain stand_in{};                  // The elements that come nearest to the writer,
  std::string afterwards{};          // and what it does beyond them.
};

// Branches share the elements that they start with.
struct Tree {
  Element element{};  // None at the root.
  std::vector<Tree> next{};
};

Tree tree_of(const std::vector<Chain>& chains);

// A gst-launch-1.0 line, ready for a shell, after comments on what the command does beyond it.
std::string launch_line(const Names& inputs, const Reading& reading, const InputInfo& info,
                        const std::vector<Branch>& branches);

}  // namespace spectral::tool
