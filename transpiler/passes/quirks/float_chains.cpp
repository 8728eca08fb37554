#include "passes/quirks/float_chains.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr int most_paths = 1024;

/// How a float was made.
struct Chain {
  int paths = 1;              ///< 0 if the driver's walk stops here, at a float that need not be whole.
  bool is_constant = false;   ///< The driver folds it, whatever it was made of.
  bool has_fraction = false;  ///< A literal that is not whole.
};

class ChainCutter {
 public:
  explicit ChainCutter(Routines& routines) : routines_(routines) {}

  void visit(Block& block, int depth) {
    for (Stmt& stmt : block) {
      if (stmt.assigns() && is_float(stmt.target.type) && stmt.target.variable->rank() == 0) assign(stmt, depth);
      visit(stmt.body, depth + 1);
      visit(stmt.other, depth + 1);
    }
  }

 private:
  struct State {
    Chain chain;
    int depth = 0;  ///< Of the first assignment. A deeper one may not run, and leaves the paths of the old value too.
  };

  void assign(Stmt& stmt, int depth) {
    Chain chain = chain_of(stmt.value);
    State& state = states_.try_emplace(stmt.target.variable, State{.depth = depth}).first->second;
    if (depth > state.depth && chain.paths != 0) chain = {.paths = chain.paths + state.chain.paths};
    if (chain.paths > most_paths && !has_effect(stmt.value)) {
      stmt.value = builtins::hidden(routines_, std::move(stmt.value));
      chain = {.paths = 0};
    }
    state.chain = chain;
  }

  [[nodiscard]] Chain chain_of(const Expr& e) const {
    if (e.is_constant()) return {.is_constant = true, .has_fraction = e.value != std::floor(e.value)};
    if (e.op == Op::convert && !is_float(e.args[0].type)) return {};
    if (e.op == Op::lane || e.op == Op::sample || e.op == Op::native) return {.paths = 0};
    if (e.op == Op::load) {
      const auto state = states_.find(e.variable);
      return state != states_.end() ? state->second.chain
                                    : Chain{.paths = e.variable->storage == Storage::parameter ? 1 : 0};
    }
    Chain whole{.paths = 0, .is_constant = true};
    for (const Expr& arg : e.args) {
      const Chain part = is_float(arg.type) ? chain_of(arg) : Chain{};
      if (part.paths == 0) return part;
      whole = {whole.paths + part.paths, whole.is_constant && part.is_constant,
               whole.has_fraction || part.has_fraction};
    }
    if (whole.is_constant && !e.args.empty()) return {.is_constant = true};
    if (whole.has_fraction || e.op == Op::divide) return {.paths = 0};
    // A helper may choose between its argument and a sum of it.
    return {.paths = std::min(e.op == Op::call ? 2 * whole.paths : whole.paths, most_paths + 1)};
  }

  Routines& routines_;
  std::unordered_map<const Variable*, State> states_;
};

}  // namespace

void cut_float_chains(Routines& routines, Function& function) { ChainCutter(routines).visit(function.body, 0); }

}  // namespace kernelc::passes
