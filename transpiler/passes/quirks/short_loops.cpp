// SwiftShader, which runs WebGL where there is no GPU, unrolls no loop, and a turn costs it more than a texel does. So
// the loops of a small stencil are written out, as other drivers do by themselves.
//
//   before: d = -1; loop d <= 1 { body } step { d++ }
//   after:  d = -1; body; d++; body; d++; body; d++
#include "ir/analysis/affine.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

constexpr int most_turns = 5;
/// The operations that a shader may gain. The same driver is slow to compile a long one.
constexpr double most_growth = 2000;

/// The turns of a loop that counts from the constant that `start` assigns to another one, if they are few.
std::optional<int> few_turns_of(const Stmt& start, const Stmt& loop) {
  const Expr& test = loop.value;
  if (!is_comparison(test.op) || !test.args[0].is_scalar_load() || !test.args[1].is_constant()) return std::nullopt;
  Variable* counter = test.args[0].variable;
  const auto sets_counter = [&](const Stmt& stmt) { return stmt.assigns() && stmt.target.variable == counter; };
  if (counter->type != Type::i32 || !sets_counter(start) || !start.value.is_constant()) return std::nullopt;
  if (loop.other.size() != 1 || !sets_counter(loop.other[0]) || writes_of(loop.body).contains(counter))
    return std::nullopt;
  const auto next = affine_of(loop.other[0].value);
  if (!next || next->terms.size() != 1 || next->factor_of(counter) != 1) return std::nullopt;
  for (int turns = 0; turns <= most_turns; ++turns) {
    const double count = start.value.value + static_cast<double>(turns * next->constant);
    if (std::abs(count) > std::numeric_limits<std::int32_t>::max()) break;
    if (info(test.op).fold(count, test.args[1].value) == 0) return turns;
  }
  return std::nullopt;
}

/// A jump would leave the later turns nested within one another, and an inner loop outweighs the one around it.
bool is_straight(const Block& body) {
  return !any_stmt(body, [](const Stmt& stmt) { return stmt.is_jump() || is_loop(stmt); });
}

}  // namespace

void write_out_short_loops(Module& module) {
  if (!module.target.quirks.keeps_short_loops) return;
  double room = most_growth;
  rewrite(module.entry, [&](Stmt& stmt, Block& out) {
    // A loop that the compiler wrote has no span, and is there to keep the code short.
    const bool is_candidate = is_loop(stmt) && stmt.span.known() && !out.empty() && is_straight(stmt.body);
    const int turns = is_candidate ? few_turns_of(out.back(), stmt).value_or(0) : 0;
    const double growth = turns > 0 ? (turns - 1) * inlined_size(stmt) : 0;
    if (turns == 0 || growth > room) return out.push_back(std::move(stmt));
    room -= growth;
    for (int turn = 0; turn < turns; ++turn) {
      append(out, stmt.body);
      append(out, stmt.other);
    }
  });
}

}  // namespace kernelc::passes::quirks
