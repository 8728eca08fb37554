// What a Program holds.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "script/program.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {

struct Program::State {
  State(std::vector<SourceFile> files, const Resolver& resolver) : project(std::move(files), resolver) {}

  [[nodiscard]] const Runnable& runnable(const Entry& entry) const { return catalogue.runnables.at(entry.index); }
  Outer to_outer(const Value& value, Span span);

  Project project;
  Catalogue catalogue;
  std::vector<Entry> entries;

  /// Values are worked out when they are first asked for. This guards the catalogue's evaluators, and what follows.
  std::mutex mutex;
  std::map<Reference, std::shared_ptr<const Constant>> converted;
};

}  // namespace kernelc::script
