#include "passes/long_loops.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/loops.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// With a budget of 65,535, enough for a million turns and for the loops around them.
constexpr int most_copies = 18;
/// The size that a repeated body may grow to. The driver's compile time grows faster than it does.
constexpr double code_budget = 2400;
/// A loop of no more turns is the driver's to unroll.
constexpr double short_loop = 64;

struct Weight {
  double turns = 0;
  double size = 0;
  bool has_long_loop = false;
};

class LoopBudget {
 public:
  explicit LoopBudget(Module& module) : module_(module) {}

  Weight weigh(const Block& block) {
    Weight total;
    const auto add = [&](const Weight& part, double times) {
      total.turns += part.turns == 0 ? 0 : part.turns * times;
      total.size += part.size;
      total.has_long_loop = total.has_long_loop || part.has_long_loop;
    };
    for (const Stmt& stmt : block) {
      const bool is_loop = stmt.kind == Stmt::Kind::loop;
      const double times = is_loop ? stmt.max_turns + 1 : 1;
      add({.turns = is_loop ? 1.0 : 0.0,
           .size = 1,
           .has_long_loop = is_loop && stmt.max_turns > short_loop && stmt.span.known()},
          times);
      for_each_operand(stmt, [&](const Expr& root) {
        for_each_node(root, [&](const Expr& e) {
          add(e.op == Op::call ? weigh(*e.callee) : Weight{.size = e.args.empty() ? 0.0 : 1.0}, times);
        });
      });
      add(weigh(stmt.body), times);
      add(weigh(stmt.other), times);
    }
    return total;
  }

  void repeat_if_innermost(Stmt& loop) {
    const Weight body = weigh(loop.body);
    if (loop.max_turns <= short_loop || !loop.span.known() || body.has_long_loop) return;
    const int copies =
        static_cast<int>(std::min<double>(most_copies, code_budget / (body.size + weigh(loop.other).size + 1)));
    if (copies < 2) return;
    close_body(module_, loop);
    const Block turn = loop.body;
    for (int copy = 1; copy < copies; ++copy) {
      Block next = loop.other;
      if (!loop.value.is(1)) next.push_back(break_unless(loop.value));
      append(next, turn);
      relabel(module_, next);
      append(loop.body, std::move(next));
    }
  }

 private:
  Weight weigh(const Function& function) {
    if (!weights_.contains(&function)) {
      const Weight weight = weigh(function.body);
      weights_[&function] = weight;
    }
    return weights_[&function];
  }

  Module& module_;
  std::unordered_map<const Function*, Weight> weights_;
};

void add_last_loop(Module& module, Span longest, int most_passes) {
  Builder code(module, module.entry->body);
  const Expr turns = code.var("lastTurns", integer(0));
  const Expr two = convert(Type::i32, load(module.uniform({.kind = Quantity::Kind::zero}))) + 2;
  code.repeat_while(turns < two, 2, [&] { code.set(turns, turns + 1); });
  code.when(not_equal(turns, two), [&] {
    const int site = module.add_fault(
        longest,
        fmt::format("the driver cut a loop short: it stops a thread after {} passes through all its loops together",
                    most_passes),
        "run on a GPU or a newer Mesa, or split the work over several runs");
    code.add(fault(integer(site), integer(0)));
  });
}

}  // namespace

void outlast_loop_budget(Module& module) {
  const bool cuts_loops = module.target.loop_budget != 0;
  if (!cuts_loops && !module.target.may_cut_loops) return;
  const int most_passes = cuts_loops ? module.target.loop_budget : known_loop_budget;
  LoopBudget budget(module);
  if (budget.weigh(module.entry->body).turns < most_passes) return;
  Span longest = module.span;
  double most_turns = 0;
  for (Function* function : functions_from(module.entry)) {
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      if (stmt.kind == Stmt::Kind::loop) {
        if (stmt.span.known() && stmt.max_turns > most_turns)
          std::tie(longest, most_turns) = std::pair(stmt.span, stmt.max_turns);
        if (cuts_loops) budget.repeat_if_innermost(stmt);
      }
      out.push_back(std::move(stmt));
    });
  }
  add_last_loop(module, longest, most_passes);
}

}  // namespace kernelc::passes
