#include "lower/aliases.hpp"

#include <unordered_map>

#include "ir/analysis/dataflow.hpp"
#include "ir/walk.hpp"

namespace kernelc::lower {
namespace {

using ir::Stmt;
using ir::Variable;

struct Sharing {
  int height = 0;
  Span assigned;
};

struct Staleness {
  Span assigned;
  Span written;
};

struct Aliases {
  std::map<std::pair<const Variable*, const Variable*>, Sharing> pairs;  ///< Each in both orders.
  std::map<const Variable*, Staleness> stale;
};

/// Numbers the statements in the order in which they run, to tell when a variable is needed no more.
class Lifetimes {
 public:
  explicit Lifetimes(const ir::Function& kernel) { visit(kernel.body); }

  /// Whether nothing names the variable's present value from this statement's value on.
  [[nodiscard]] bool is_over(const Variable* variable, const Expr& root) const {
    return variable->is_private() && lifetimes_.at(variable).last < times_.at(&root);
  }

 private:
  struct Lifetime {
    int first;
    int last;
  };

  void visit(const ir::Block& block) {
    for (const Stmt& stmt : block) {
      const int begin = times_[&stmt.value] = ++clock_;
      const std::size_t earlier = mentions_.size();
      for (const Expr* root : {&stmt.target, &stmt.value}) ir::for_each_node(*root, [&](const Expr& e) { visit(e); });
      visit(stmt.body);
      visit(stmt.other);
      if (stmt.kind != Stmt::Kind::loop) continue;
      // What a loop takes from before it, it needs until its end.
      for (Lifetime* life : std::span(mentions_).subspan(earlier))
        life->last = life->first < begin ? clock_ : life->last;
    }
  }

  void visit(const Expr& e) {
    if (e.op == Op::call) visit(e.callee->body);
    if (e.variable == nullptr) return;
    mentions_.push_back(&lifetimes_.try_emplace(e.variable, Lifetime{clock_, 0}).first->second);
    mentions_.back()->last = clock_;
  }

  int clock_ = 0;
  std::unordered_map<const Expr*, int> times_;
  std::unordered_map<const Variable*, Lifetime> lifetimes_;
  std::vector<Lifetime*> mentions_;
};

class AliasFlow final : public ir::Dataflow<Aliases> {
 public:
  explicit AliasFlow(const ir::Module& module) : module_(module), lifetimes_(*module.kernel) {}

 private:
  void execute(Stmt& stmt, Point& point) override {
    if (stmt.kind == Stmt::Kind::overwrite) return overwrite(stmt, *point);
    if (stmt.kind == Stmt::Kind::share) return share(stmt, *point);
    ir::for_each_operand(stmt, [&](Expr& root) { evaluate(root, point); });
  }

  Point split(Expr& condition, Point& point) override {
    // Each branch copies the state, so that must not keep all the variables that there ever were.
    const auto is_over = [&](const Variable* variable) { return lifetimes_.is_over(variable, condition); };
    std::erase_if(point->pairs,
                  [&](const auto& pair) { return is_over(pair.first.first) || is_over(pair.first.second); });
    std::erase_if(point->stale, [&](const auto& stale) { return is_over(stale.first); });
    evaluate(condition, point);
    return condition.is(1) ? std::nullopt : point;
  }

  void join(Aliases& into, const Aliases& other) override { widen(into, other); }

  bool widen(Aliases& head, const Aliases& next) override {
    const std::size_t before = head.pairs.size() + head.stale.size();
    bool higher = false;
    for (const auto& [pair, sharing] : next.pairs) {
      Sharing& known = head.pairs.try_emplace(pair, sharing).first->second;
      higher = higher || known.height < sharing.height;
      known.height = std::max(known.height, sharing.height);
    }
    head.stale.insert(next.stale.begin(), next.stale.end());
    return higher || head.pairs.size() + head.stale.size() > before;
  }

  void evaluate(Expr& root, Point& point) {
    ir::for_each_node(root, [&](Expr& e) {
      if (!point) return;
      if (e.op == Op::call) run_function(*e.callee, point);
      if (e.op != Op::load) return;
      if (const auto stale = point->stale.find(e.variable); stale != point->stale.end()) {
        refuse(stale->second,
               "this changes an array or object that has another name, and kernelc cannot follow that alias", e.span);
      }
    });
  }

  void overwrite(const Stmt& note, Aliases& aliases) const {
    const Variable* target = note.target.variable;
    const bool is_whole = note.value.is(1);
    if (is_whole) aliases.stale.erase(target);
    for (const auto& [other, sharing] : partners(aliases, target)) {
      if (sharing.height > note.height) {
        const Staleness staleness{sharing.assigned, note.span};
        if (!other->is_private())
          refuse(staleness, "this writes to a copy of part of an input or a constant, which is read-only here", {});
        aliases.stale.emplace(other, staleness);
      } else if (is_whole) {
        aliases.pairs.erase({target, other});
        aliases.pairs.erase({other, target});
      }
    }
  }

  static void share(const Stmt& note, Aliases& aliases) {
    const Variable* source = note.value.variable;
    const Variable* target = note.target.variable;
    auto others = partners(aliases, source);
    others.emplace_back(source, Sharing{note.height, note.span});
    for (const auto& [other, sharing] : others) {
      for (const auto& pair : {std::pair(other, target), std::pair(target, other)}) {
        Sharing& known = aliases.pairs[pair];
        known = {std::max(known.height, std::min(sharing.height, note.height)), note.span};
      }
    }
  }

  static std::vector<std::pair<const Variable*, Sharing>> partners(const Aliases& aliases, const Variable* of) {
    std::vector<std::pair<const Variable*, Sharing>> found;
    for (auto it = aliases.pairs.lower_bound({of, nullptr}); it != aliases.pairs.end() && it->first.first == of; ++it) {
      found.emplace_back(it->first.second, it->second);
    }
    return found;
  }

  [[noreturn]] void refuse(const Staleness& staleness, std::string message, Span read) const {
    const syntax::Sources& sources = module_.sources;
    Diagnostic error = sources.error(staleness.written, std::move(message),
                                     "assign a copy, as in [...values]; or bind the second name once, with const; or "
                                     "write through the first, as in list[i].x = 0");
    error.notes.push_back({sources.locate(staleness.assigned), "the alias is made here"});
    if (read.known()) error.notes.push_back({sources.locate(read), "and it is read through the other name here"});
    throw CompileError({std::move(error)});
  }

  const ir::Module& module_;
  const Lifetimes lifetimes_;
};

/// Most kernels only ever replace their copies whole, and need no paths followed.
bool may_write_a_copy(const std::vector<ir::Function*>& functions) {
  ir::VariableSet copies;
  int tallest = 0;
  ir::for_each_stmt(functions, [&](const Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::share) return;
    copies.insert({stmt.target.variable, stmt.value.variable});
    tallest = std::max(tallest, stmt.height);
  });
  return ir::any_stmt(functions, [&](const Stmt& stmt) {
    return stmt.kind == Stmt::Kind::overwrite && stmt.height < tallest && copies.contains(stmt.target.variable);
  });
}

}  // namespace

Stmt overwrite_note(const Cell& cell, int height, Span span) {
  return {.kind = Stmt::Kind::overwrite,
          .height = height,
          .span = span,
          .target = ir::load(cell.store->variable),
          .value = ir::boolean(cell.indices.empty())};
}

Stmt share_note(Variable* to, Variable* from, int height, Span span) {
  return {.kind = Stmt::Kind::share,
          .height = height,
          .span = span,
          .target = ir::load(to),
          .value = {.op = Op::any, .type = from->type, .variable = from}};
}

void check_aliases(ir::Module& module) {
  if (may_write_a_copy(ir::functions_from(module.kernel))) {
    AliasFlow::Point start = Aliases{};
    AliasFlow(module).run_function(*module.kernel, start);
  }
  ir::rewrite(module.kernel, [&](Stmt& stmt, ir::Block& out) {
    if (stmt.kind != Stmt::Kind::share && stmt.kind != Stmt::Kind::overwrite) out.push_back(std::move(stmt));
  });
}

}  // namespace kernelc::lower
