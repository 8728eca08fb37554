// A rotation takes the sine and the cosine of one angle, and one routine gives both. A driver inlines each call and
// does not merge the copies, since they branch. So a second call with the same angle takes the first one's result.
//
//   before: c = sineCosine(a).y; s = sineCosine(a).x
//   after:  both = sineCosine(a); c = both.y; s = both.x
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

/// The two calls of a pair stand a block's cells apart at most, and a longer memory would only cost time.
constexpr std::size_t most_remembered = 32;

struct Pair {
  Expr call;
  Expr result;
};

/// Only where the statement surely evaluates the call, since its angle may hold a read that can fail the run.
void share(Builder& code, Expr& e, std::vector<Pair>& known) {
  for (std::size_t i = 0; i < (is_lazy(e.op) ? 1 : e.args.size()); ++i) share(code, e.args[i], known);
  if (e.op != Op::call || e.callee->name != sine_cosine_routine) return;
  const auto same = std::ranges::find_if(known, [&](const Pair& pair) { return same_code(pair.call, e); });
  if (same != known.end()) {
    e = same->result;
    return;
  }
  if (known.size() == most_remembered) known.erase(known.begin());
  known.push_back({e, code.let("both", e)});
  e = known.back().result;
}

}  // namespace

void share_sine_pairs(Module& module, Block& block) {
  Block out;
  Builder code(module, out);
  std::vector<Pair> known;
  for (Stmt& stmt : block) {
    if (stmt.kind != Stmt::Kind::loop) for_each_operand(stmt, [&](Expr& root) { share(code, root, known); });
    share_sine_pairs(module, stmt.body);
    share_sine_pairs(module, stmt.other);
    if (!known.empty()) {
      VariableSet written;
      collect_writes(stmt, written);
      std::erase_if(known, [&](const Pair& pair) { return reads_any(pair.call.args[0], written); });
    }
    out.push_back(std::move(stmt));
  }
  block = std::move(out);
}

}  // namespace kernelc::passes::builtins
