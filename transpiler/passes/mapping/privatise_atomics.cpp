#include "passes/mapping/privatise_atomics.hpp"

#include <fmt/format.h>

#include <map>

#include "ir/analysis/ranges.hpp"
#include "ir/walk.hpp"
#include "passes/cleanup/prune.hpp"
#include "passes/mapping/cells.hpp"
#include "passes/mapping/shared_memory.hpp"
#include "passes/mapping/tiles/interior.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

constexpr int group_size = 256;
constexpr int cells_together = 16;
constexpr std::size_t largest_repeated_kernel = 100;
constexpr std::int64_t wanted_groups = 4096;

struct Tally {
  Atomic kind = Atomic::add;
  Span span;
  std::string obstacle;
  Variable* copy = nullptr;
};

using Tallies = std::map<Variable*, Tally, ById>;

Tallies find_tallies(const std::vector<Function*>& functions) {
  Tallies tallies;
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      for_each_operand(stmt, [&](const Expr& root) {
        for_each_node(root, [&](const Expr& e) {
          if (e.variable == nullptr || !e.variable->is_atomic) return;
          const auto kind = static_cast<Atomic>(e.value) == Atomic::sub ? Atomic::add : static_cast<Atomic>(e.value);
          Tally& tally = tallies.try_emplace(e.variable, Tally{kind, e.span}).first->second;
          if (e.op != Op::atomic || stmt.kind != Stmt::Kind::evaluate)
            tally = {kind, e.span, "its values are read here"};
          if (tally.obstacle.empty() && (kind != tally.kind || kind > Atomic::xor_))
            tally = {kind, e.span, "the order of its operations matters"};
        });
      });
    });
  }
  return tallies;
}

Expr identity(const Variable& array, Atomic kind) { return constant(array.type, kind == Atomic::and_ ? -1 : 0); }

/// Runs a workgroup's cells, four adjacent ones to a lane at a time.
void run_cells(Builder& code, const Expr& first, int rounds, int together, bool is_guarded) {
  const int run = std::min(together, 4);
  code.count("round", integer(0), integer(rounds), 1, [&](const Expr& round) {
    for (int i = 0; i < together; ++i) {
      const int offset = i / run * run * group_size + i % run;
      const Expr position =
          code.let("cell", first + local_index(code.module) * run + round * (together * group_size) + offset);
      code.when(is_guarded ? convert(Type::u32, position) < convert(Type::u32, cell_count(code.module)) : boolean(true),
                [&] {
                  run_cell(code, region_cell_at(code, position));
                  store_results(code, position);
                });
    }
  });
}

void write_main(Module& module, const Tallies& tallies, int rounds, int together) {
  const int cells = rounds * together * group_size;
  module.reflection.cells_per_group = cells;
  Builder code(module, start_main(module, {group_size, 1, 1}));
  const auto for_each_word = [&](const std::function<void(Variable*, const Tally&, const Expr&)>& body) {
    for (const auto& entry : tallies) {
      code.count("i", local_index(module), integer(entry.second.copy->element_count()), group_size,
                 [&](const Expr& i) { body(entry.first, entry.second, i); });
    }
  };
  for_each_word([&](Variable* array, const Tally& tally, const Expr& i) {
    code.evaluate(atomic(Atomic::store, tally.copy, list(i, identity(*array, tally.kind))));
  });
  code.add(statement(Stmt::Kind::barrier));
  const Expr group = code.let("group", group_number(module));
  const Expr first = code.let("first", group * cells);
  code.when(
      group < cell_count(module) / cells, [&] { run_cells(code, first, rounds, together, false); },
      [&] { run_cells(code, first, rounds * together, 1, true); });
  code.add(statement(Stmt::Kind::barrier));
  for_each_word([&](Variable* array, const Tally& tally, const Expr& i) {
    const Expr total = code.let("total", element(tally.copy, i));
    code.when(not_equal(total, identity(*array, tally.kind)),
              [&] { code.evaluate(atomic(tally.kind, array, list(i, total))); });
  });
}

}  // namespace

std::string privatise_atomics(Module& module) {
  analyse_ranges(module, *module.kernel);
  prune(module, *module.kernel);
  const auto functions = functions_from(module.kernel);
  Tallies tallies = find_tallies(functions);
  SharedMemory memory(module.target);
  for (auto& [array, tally] : tallies) {
    const auto length = static_cast<int>(module.size(*array, 0).value);
    const std::string& name = module.reflection.inputs.at(array->index).name;
    if (tally.obstacle.empty() && (length == 0 || !memory.reserve(length)))
      tally.obstacle = fmt::format("it has {} elements, and there is room for {}", length, memory.room());
    if (!tally.obstacle.empty()) {
      module.report(Severity::remark, tally.span,
                    fmt::format("'{}' is not kept in shared memory: {}", name, tally.obstacle));
      continue;
    }
    tally.copy = module.copy_variable(*array);
    tally.copy->storage = Storage::shared;
    tally.copy->shape = {length};
    module.report(Severity::remark, tally.span,
                  fmt::format("'{}' is kept in shared memory, and added up once for each workgroup", name));
  }
  std::erase_if(tallies, [](const auto& entry) { return entry.second.copy == nullptr; });
  if (tallies.empty()) return {};

  std::size_t size = 0;
  bool has_loops = false;
  for (Function* function : functions) {
    size += size_of(function->body);
    has_loops = has_loops || has_loop(function->body);
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op == Op::atomic && tallies.contains(e.variable)) e.variable = tallies[e.variable].copy;
    });
  }
  const int together = size <= largest_repeated_kernel && !has_loops ? cells_together : 1;
  const std::int64_t cells = region_of(module).cells();
  // A driver's budget of loop turns is for all an invocation's cells together.
  const auto rounds =
      has_loops && module.target.quirks.loop_budget != 0
          ? 1
          : static_cast<int>(std::clamp<std::int64_t>(cells / (wanted_groups * group_size * together), 1, 64));
  write_main(module, tallies, rounds, together);
  return fmt::format("{} cells each, counted in shared memory", rounds * together);
}

}  // namespace kernelc::passes::schedule
