#include "passes/legalise/scopes.hpp"

#include <map>
#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

bool needs_scope(const Variable& variable) { return variable.is_private() || variable.storage == Storage::thread; }

/// A step from a block into one of its statements.
struct Step {
  Block* block;
  std::size_t position;
};

struct Extent {
  std::vector<Step> first;  ///< The path to the first use, cut back to the block that has them all.
  std::size_t last = 0;     ///< In that block.
  int assignments = 0;
};

/// Declarations to add to each block, by position.
using Insertions = std::unordered_map<Block*, std::multimap<std::size_t, Stmt>>;

class Placer {
 public:
  void place(Function& function) {
    visit(function.body);
    Insertions inserted;
    for (Variable* variable : order_) {
      const Extent& extent = extents_[variable];
      const auto [block, position] = extent.first.back();
      Stmt& first = (*block)[position];
      const bool is_set_there = first.kind == Stmt::Kind::assign && first.target.variable == variable &&
                                first.target.args.empty() &&
                                !any_node(first.value, [&](const Expr& e) { return e.variable == variable; });
      variable->is_mutable =
          !is_set_there || extent.assignments > 1 || first.value.op == Op::any || variable->rank() > 0;
      Stmt& declaration =
          is_set_there ? first : inserted[block].emplace(position, assignment(variable, any(variable->type)))->second;
      declaration.kind = Stmt::Kind::declare;
      declaration.starts_for =
          is_set_there && extent.last == position + 1 && (*block)[extent.last].kind == Stmt::Kind::loop;
    }
    insert(function.body, inserted);
  }

 private:
  void visit(Block& block) {
    path_.push_back({&block, 0});
    for (std::size_t i = 0; i < block.size(); ++i) {
      path_.back().position = i;
      Stmt& stmt = block[i];
      note_uses(stmt);
      visit(stmt.body);
      // A loop's step stands in its header, outside the body.
      if (stmt.kind != Stmt::Kind::loop) visit(stmt.other);
      if (stmt.kind == Stmt::Kind::loop) std::ranges::for_each(stmt.other, [&](const Stmt& step) { note_uses(step); });
    }
    path_.pop_back();
  }

  void note_uses(const Stmt& stmt) {
    const auto note = [&](const Expr& e) {
      if (e.variable == nullptr || e.variable->storage != Storage::local) return;
      const auto [entry, is_first] = extents_.try_emplace(e.variable);
      Extent& extent = entry->second;
      if (is_first) {
        order_.push_back(e.variable);
        extent.first = path_;
      }
      while (extent.first.size() > path_.size() || extent.first.back().block != path_[extent.first.size() - 1].block)
        extent.first.pop_back();
      extent.last = path_[extent.first.size() - 1].position;
      extent.assignments += &e == &stmt.target ? 1 : 0;
    };
    for_each_node(stmt.target, note);
    for_each_node(stmt.value, note);
  }

  static void insert(Block& block, Insertions& inserted) {
    if (block.empty()) return;
    for (Stmt& stmt : block) {
      insert(stmt.body, inserted);
      insert(stmt.other, inserted);
    }
    auto& declarations = inserted[&block];
    auto next = declarations.begin();
    Block out;
    out.reserve(block.size() + declarations.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (; next != declarations.end() && next->first == i; ++next) out.push_back(std::move(next->second));
      if (block[i].kind != Stmt::Kind::assign || block[i].value.op != Op::any) out.push_back(std::move(block[i]));
    }
    block = std::move(out);
  }

  std::vector<Step> path_;
  std::unordered_map<Variable*, Extent> extents_;
  std::vector<Variable*> order_;
};

}  // namespace

VariableSet shared_variables(const std::vector<Function*>& functions) {
  std::unordered_map<const Variable*, const Function*> owners;
  VariableSet shared;
  for (const Function* function : functions) {
    const auto note = [&](const Variable* variable) {
      if (needs_scope(*variable) && owners.try_emplace(variable, function).first->second != function)
        shared.insert(variable);
    };
    std::ranges::for_each(function->parameters, note);
    for_each_mention(function->body, [&](const Expr& e) { note(e.variable); });
  }
  return shared;
}

void place_variables(Module& module) {
  const auto functions = functions_from(module.entry);
  const VariableSet shared = shared_variables(functions);
  for (Function* function : functions) {
    for (Variable*& parameter : function->parameters) {
      if (!shared.contains(parameter)) continue;
      Variable* global = std::exchange(parameter, module.copy_variable(*parameter));
      parameter->storage = Storage::parameter;
      function->body.insert(function->body.begin(), assignment(global, load(parameter)));
    }
    for_each_mention(function->body, [&](const Expr& e) {
      Storage& storage = e.variable->storage;
      if (shared.contains(e.variable)) {
        storage = Storage::global;
      } else if (storage == Storage::result || storage == Storage::thread) {
        storage = Storage::local;
      }
    });
    Placer().place(*function);
  }
}

}  // namespace kernelc::passes
