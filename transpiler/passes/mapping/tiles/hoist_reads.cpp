// A driver makes a read in every turn of a loop, even if its index never moves. This makes it once, before the loop. A
// thread that scans a table with a row of its own then holds that row in registers, once the loop along it is unrolled:
//
//   before: loop c { loop k < 2 { d += p[x][k] * q[c][k] } }
//   after:  p0 = p[x][0]; p1 = p[x][1]; loop c { d += p0 * q[c][0]; d += p1 * q[c][1] }
#include "passes/legalise/builtins/library.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// For each cell. A GPU's lane has about 250 registers, and a loop that reads shared tiles needs most of them itself.
int most_held_reads(const Tiles& layout) { return (layout.depth > 0 ? 32 : 128) / layout.cells(); }

bool reads_input(const Expr& e) { return e.op == Op::load && e.variable->space == AddressSpace::input; }

VariableSet written_by(const Stmt& loop) {
  VariableSet written;
  collect_writes(loop, written);
  return written;
}

/// Takes the invariant reads out of one loop.
class ReadHoister {
 public:
  ReadHoister(Builder& before, Stmt& loop, int room) : before_(before), varying_(written_by(loop)), room_(room) {
    visit(loop.value, true);
    visit(loop.body, as_counted(loop).has_value());
  }

  [[nodiscard]] bool has_hoisted() const { return !held_.empty(); }

 private:
  /// Code `is_certain` if it runs whenever the loop is reached.
  void visit(Block& block, bool is_certain) {
    for (Stmt& stmt : block) {
      if (is_loop(stmt)) {
        is_certain = false;  // It has had its own reads hoisted.
        continue;
      }
      for_each_operand(stmt, [&](Expr& root) { visit(root, is_certain); });
      for (Block* arm : {&stmt.body, &stmt.other}) {
        visit(*arm, false);
        is_certain = is_certain && !any_stmt(*arm, std::mem_fn(&Stmt::is_jump));
      }
    }
  }

  void visit(Expr& e, bool is_certain) {
    for (std::size_t i = 0; i < e.args.size(); ++i) visit(e.args[i], is_certain && (i == 0 || !is_lazy(e.op)));
    if (!reads_input(e) || reads_any(e, varying_)) return;
    auto held = std::ranges::find_if(held_, [&](const Held& other) { return same_code(other.read, e); });
    if (held == held_.end()) {
      // A read that the loop might not have made must not fail the run, nor trust a test that it no longer follows.
      if (std::ssize(held_) >= room_ || (!is_certain && before_.module.signature.bounds == Bounds::error)) return;
      if (!is_certain && any_node(e, builtins::may_pass_two_words)) return;
      e.is_inside = e.is_inside && is_certain;
      held = held_.insert(held, {e, before_.let(e.variable->name + "_held", e)});
    }
    e = held->value;
  }

  struct Held {
    Expr read;
    Expr value;
  };

  Builder& before_;
  VariableSet varying_;
  int room_;
  std::vector<Held> held_;
};

}  // namespace

bool walks_fixed_row(const Stmt& loop, VariableSet varying) {
  const Variable* counter = as_counted(loop)->counter;
  varying.erase(counter);
  return any_expr(loop.body,
                  [&](const Expr& e) { return reads_input(e) && reads_any(e, {counter}) && !reads_any(e, varying); });
}

void unroll_fixed_rows(Module& module, Block& code, const Tiles& layout, int budget) {
  for_each_stmt(code, [&](Stmt& outer) {
    if (!is_loop(outer) || !has_loop(outer.body)) return;
    const VariableSet varying = written_by(outer);
    unroll_loops(module, outer.body, budget, [&](const Stmt& inner, int turns) {
      return turns <= most_held_reads(layout) && walks_fixed_row(inner, varying);
    });
  });
}

bool hoist_reads(Module& module, Block& code, const Tiles& layout) {
  bool has_hoisted = false;
  insert_before_each(module, code, [&](Stmt& stmt, Builder& before) {
    if (is_loop(stmt) && ReadHoister(before, stmt, most_held_reads(layout)).has_hoisted()) has_hoisted = true;
  });
  return has_hoisted;
}

}  // namespace kernelc::passes
