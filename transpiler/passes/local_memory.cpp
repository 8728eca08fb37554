#include "passes/local_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>

#include "ir/walk.hpp"
#include "passes/support.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr const char* remedy = "use a smaller array, or spread its elements over the grid and over several runs";

std::int64_t bytes_of(const Variable& array) {
  return std::int64_t{array.element_count()} * (array.type == Type::f64 || array.type == Type::wide ? 8 : 4);
}

/// Each array, with the first place in the source that names it.
std::map<const Variable*, Span, ById> local_arrays(const Module& module) {
  std::map<const Variable*, Span, ById> arrays;
  const auto note = [&](const Variable* variable, Span span) {
    if (!variable->is_private() || variable->rank() == 0) return;
    Span& first = arrays[variable];
    if (!first.known()) first = span;
  };
  for (const Function* function : functions_from(module.entry)) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.assigns()) note(stmt.target.variable, stmt.span);
    });
    for_each_mention(function->body, [&](const Expr& e) { note(e.variable, e.span); });
  }
  for (auto& [array, span] : arrays) span = span.known() ? span : module.span;
  return arrays;
}

}  // namespace

void check_local_memory(Module& module) {
  const Target& target = module.target;
  if (target.max_local_elements == 0 && target.promised_local_bytes == 0) return;
  const auto arrays = local_arrays(module);
  std::int64_t total = 0;
  for (const auto& [array, span] : arrays) {
    if (target.max_local_elements != 0 && array->element_count() > target.max_local_elements) {
      module.refuse(span,
                    fmt::format("this local array has {} elements, and WebGL's limit is {}", array->element_count(),
                                target.max_local_elements),
                    remedy);
    }
    total += bytes_of(*array);
  }
  if (target.promised_local_bytes == 0 || total <= target.promised_local_bytes) return;
  const auto largest = std::ranges::max_element(arrays, {}, [](const auto& entry) { return bytes_of(*entry.first); });
  module.report(Severity::warning, largest->second,
                fmt::format("this kernel's local arrays take {} bytes, and WGSL promises only {}, so a browser may "
                            "reject the shader",
                            total, target.promised_local_bytes),
                remedy);
}

}  // namespace kernelc::passes
