// Threads that count into a small array all wait for the same few words of memory. Where no thread looks at the old
// values, a workgroup can count many cells into a copy in shared memory, and add that to the array once.
//
//   before: Atomics.add(bins, i, 1)
//   after:  clear copy; barrier; for each cell { Atomics.add(copy, i, 1) }; barrier; add copy to bins
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/ranges.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr int counting_width = 256;  ///< Invocations in a workgroup.
constexpr std::size_t largest_unrolled_kernel = 100;
constexpr std::int64_t wanted_groups = 4096;

/// How the atomics on one array can be privatised.
struct Privatisation {
  Atomic merge = Atomic::add;  ///< Combines a word of the copy with the array's.
  Span span;
  std::string obstacle{};  ///< Why they cannot be.
};

/// In the order of the parameters. Only one kind of operation, which commutes, may touch an array.
std::map<Variable*, Privatisation, ById> privatisations(Module& module) {
  std::map<Variable*, Privatisation, ById> found;
  for (const auto& [array, accesses] : array_uses(module.kernel)) {
    if (!array->is_atomic) continue;
    for (const ArrayAccess& access : accesses) {
      const auto operation = static_cast<Atomic>(access.node->value);
      const Atomic merge = operation == Atomic::sub ? Atomic::add : operation;
      const Span span = access.node->span;
      Privatisation& plan = found.try_emplace(array, Privatisation{merge, span}).first->second;
      if (access.kind != ArrayAccess::Kind::update) plan = {merge, span, "its values are read here"};
      if (plan.obstacle.empty() && (merge != plan.merge || merge > Atomic::xor_))
        plan = {merge, span, "the order of its operations matters"};
    }
  }
  SharedMemory memory(module.target);
  for (auto& [array, plan] : found) {
    const auto length = static_cast<int>(module.size(*array, 0).value);
    if (plan.obstacle.empty() && (length == 0 || !memory.reserve(length)))
      plan.obstacle = fmt::format("it has {} elements, and there is room for {}", length, memory.room);
  }
  return found;
}

struct PrivateCopy {
  Variable* array;
  Variable* copy;
  Atomic merge;

  [[nodiscard]] Expr identity() const { return constant(array->type, merge == Atomic::and_ ? -1 : 0); }
};

/// Points the kernel's atomics at copies in shared memory.
std::vector<PrivateCopy> redirect_atomics(Module& module) {
  std::vector<PrivateCopy> copies;
  for (const auto& [array, plan] : privatisations(module)) {
    if (!plan.obstacle.empty()) continue;
    Variable* copy = module.copy_variable(*array);
    copy->space = AddressSpace::shared;
    copy->shape = {static_cast<int>(module.size(*array, 0).value)};
    copies.push_back({array, copy, plan.merge});
    for_each_expr(module.kernel, [&](Expr& e) {
      if (e.variable == copies.back().array) e.variable = copy;
    });
  }
  return copies;
}

/// Runs a workgroup's cells, four adjacent ones to a lane at a time.
void run_rounds(Builder& code, const Expr& first, int rounds, int unroll, bool is_guarded) {
  const int run = std::min(unroll, 4);
  code.count("round", integer(0), integer(rounds), 1, [&](const Expr& round) {
    for (int i = 0; i < unroll; ++i) {
      const int offset = i / run * run * counting_width + i % run;
      const Expr position =
          code.let("cell", first + local_index(code.module) * run + round * (unroll * counting_width) + offset);
      code.when(is_guarded ? is_below(position, cell_count(code.module)) : boolean(true), [&] {
        run_cell(code, region_cell_at(code, position));
        store_results(code, position);
      });
    }
  });
}

}  // namespace

std::vector<Candidate> propose_privatised_atomics(Module& module) {
  analyse_ranges(module, *module.kernel);
  prune(module, *module.kernel);
  bool has_copies = false;
  for (const auto& [array, plan] : privatisations(module)) {
    const std::string& name = module.reflection.inputs.at(array->index).name;
    module.report(Severity::remark, plan.span,
                  plan.obstacle.empty()
                      ? fmt::format("'{}' is kept in shared memory, and added up once for each workgroup", name)
                      : fmt::format("'{}' is not kept in shared memory: {}", name, plan.obstacle));
    has_copies = has_copies || plan.obstacle.empty();
  }
  if (!has_copies) return {};

  const bool has_loops = has_stmt(functions_from(module.kernel), Stmt::Kind::loop);
  const int unroll = kernel_size(module) <= largest_unrolled_kernel && !has_loops ? 16 : 1;
  // A driver's budget of loop turns is for all an invocation's cells together.
  const int most_rounds = has_loops && module.target.quirks.loop_budget != 0 ? 1 : 64;
  const auto rounds = static_cast<int>(region_of(module).cells() / (wanted_groups * counting_width * unroll));
  return {
      {schedule::PrivatisedAtomics{std::clamp(rounds, 1, most_rounds), unroll}, module.target.machine.privatised_gain}};
}

void write_main(Module& module, schedule::PrivatisedAtomics atomics) {
  const std::vector<PrivateCopy> copies = redirect_atomics(module);
  const int cells = atomics.rounds * atomics.unroll * counting_width;
  module.reflection.cells_per_group = cells;
  Builder code(module, start_main(module, {counting_width, 1, 1}));
  const auto for_each_word = [&](const std::function<void(const PrivateCopy&, const Expr&)>& body) {
    for (const PrivateCopy& own : copies) {
      code.count("i", local_index(module), integer(own.copy->element_count()), counting_width,
                 [&](const Expr& i) { body(own, i); });
    }
  };
  for_each_word([&](const PrivateCopy& own, const Expr& i) {
    code.evaluate(atomic(Atomic::store, own.copy, list(i, own.identity())));
  });
  code.barrier();
  const Expr group = code.let("group", group_number(module));
  const Expr first = code.let("first", group * cells);
  code.when(
      group < cell_count(module) / cells, [&] { run_rounds(code, first, atomics.rounds, atomics.unroll, false); },
      [&] { run_rounds(code, first, atomics.rounds * atomics.unroll, 1, true); });
  code.barrier();
  for_each_word([&](const PrivateCopy& own, const Expr& i) {
    const Expr total = code.let("total", element(own.copy, i));
    code.when(not_equal(total, own.identity()), [&] { code.evaluate(atomic(own.merge, own.array, list(i, total))); });
  });
}

}  // namespace kernelc::passes
