// Which rows of its inputs a region of the grid touches. A host that splits a run gives each piece only those.
#pragma once

#include <memory>

#include "kernelc/transpiler.hpp"

namespace kernelc {

/// Of one input. It may hold more rows than a run touches, but never fewer.
struct Footprint {
  Window touched{};
  Window written{};         ///< It lies within `touched`.
  Location widest{};        ///< The access that may touch the most rows.
  Location widest_write{};  ///< Likewise, of those that write.
};

/// Not thread-safe: callers on several host threads must take turns.
class Footprints {
 public:
  /// `request` is that of the kernel's untuned shader. Throws CompileError.
  Footprints(const Script& script, const Entry& kernel, const Request& request);
  ~Footprints();

  /// One for each of the call's arguments, for the threads of its region. That shader must serve the call.
  [[nodiscard]] std::vector<Footprint> of(const Call& call);

  /// Whether the calls differ in nothing that a footprint depends on.
  [[nodiscard]] bool are_same_for(const Call& a, const Call& b) const;

 private:
  class Analysis;
  std::unique_ptr<Analysis> analysis_;
};

}  // namespace kernelc
