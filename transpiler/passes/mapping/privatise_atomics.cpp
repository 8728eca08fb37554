// Threads that count into a small array all wait for the same few words of memory. Where no thread looks at the old
// values, a workgroup can count many cells into a copy in shared memory, and add that to the array once.
//
//   before: bins[i] += v
//   after:  clear copy; barrier; for each cell { copy[i] += v }; barrier; add copy to bins
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/ranges.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr int counting_width = 256;  ///< Invocations in a workgroup.
constexpr std::size_t largest_unrolled_kernel = 100;
constexpr std::int64_t wanted_groups = 4096;

/// Lanes that add floats to one word of shared memory take turns, so a short array of them gets several copies.
constexpr int most_replicas = 32;
constexpr int words_for_replicas = 2048;

/// How the atomics on one array can be privatised.
struct Privatisation {
  Atomic merge = Atomic::add;  ///< Combines a word of the copy with the array's.
  Span span;
  std::string obstacle{};    ///< Why they cannot be.
  std::vector<int> shape{};  ///< The array's, and then the number of its replicas.
};

/// Integer atomics are faster than any others, so counts are integers here.
Type type_of_copy(const Variable& array) { return array.holds_counts ? Type::i32 : array.type; }

void make_room(Module& module, const Variable& array, Privatisation& plan, SharedMemory& memory) {
  double length = 1;
  for (int axis = 0; axis < array.rank(); ++axis)
    length *= plan.shape.emplace_back(static_cast<int>(module.size(array, axis).value));
  const auto words = static_cast<int>(std::min(length, i32_max));
  int replicas = 1;
  while (type_of_copy(array) == Type::f32 && replicas < most_replicas &&
         2 * replicas * length <= std::min(words_for_replicas, memory.room / 4))
    replicas *= 2;
  plan.shape.push_back(replicas);
  if (words == 0 || !memory.reserve(words * replicas))
    plan.obstacle = fmt::format("it has {} elements, and there is room for {}", words, memory.room);
}

/// In the order of the parameters. Only one kind of operation, which commutes, may touch an array.
std::map<Variable*, Privatisation, ById> privatisations(Module& module) {
  std::map<Variable*, Privatisation, ById> found;
  for (const auto& [array, accesses] : array_uses(module.kernel)) {
    if (!array->is_atomic) continue;
    for (const ArrayAccess& access : accesses) {
      const Atomic merge = atomic_kind(*access.node) == Atomic::sub ? Atomic::add : atomic_kind(*access.node);
      const Span span = access.node->span;
      Privatisation& plan = found.try_emplace(array, Privatisation{merge, span}).first->second;
      if (access.kind != ArrayAccess::Kind::update)
        plan = {merge, span,
                access.kind == ArrayAccess::Kind::write ? "a thread stores to it here" : "its values are read here"};
      if (!plan.obstacle.empty()) continue;
      const std::optional<Op> operation = commuting_operation(merge);
      if (merge != plan.merge || !operation) {
        plan = {merge, span, "the order of its operations matters"};
      } else if (const Type type = type_of_copy(*array);
                 type == Type::f64 || (type == Type::f32 && is_bit_operator(*operation))) {
        plan = {merge, span, "shared memory has no such atomic for its type"};
      }
    }
  }
  SharedMemory memory(module.target);
  for (auto& [array, plan] : found) {
    if (plan.obstacle.empty()) make_room(module, *array, plan, memory);
  }
  return found;
}

struct PrivateCopy {
  Variable* array;
  Variable* copy;
  Atomic merge;
  Span span;

  [[nodiscard]] int replicas() const { return copy->shape.back(); }

  [[nodiscard]] Expr identity() const {
    const Fact all = fact_of(copy->type);
    return constant(copy->type, merge == Atomic::min    ? all.high
                                : merge == Atomic::max  ? all.low
                                : merge == Atomic::and_ ? -1
                                                        : 0);
  }

  /// The indices of the array's element number `i`.
  [[nodiscard]] std::vector<Expr> indices_at(Expr i) const {
    std::vector<Expr> indices(array->rank());
    for (int axis = array->rank() - 1; axis > 0; --axis) {
      indices[axis] = with_fact(i % copy->shape[axis], Fact::whole(0, copy->shape[axis] - 1));
      i = with_fact(i / copy->shape[axis], i.fact);
    }
    indices.front() = std::move(i);
    return indices;
  }

  [[nodiscard]] Expr cell(const Expr& i, int replica) const {
    Expr cell = load(copy, indices_at(i));
    cell.args.push_back(integer(replica));
    cell.is_inside = true;
    return cell;
  }

  /// Applies element number `i` of every replica to the array.
  void merge_element(Builder& code, const Expr& i) const {
    Expr total = cell(i, 0);
    for (int replica = 1; replica < replicas(); ++replica)
      total = apply(commuting_operation(merge).value(), std::move(total), cell(i, replica));
    total = code.let("total", std::move(total));
    Expr update = atomic(merge, array, indices_at(i));
    update.args.push_back(convert(array->type, total));
    update.is_update = true;
    update.span = span;
    code.when(not_equal(total, identity()), [&] { code.evaluate(std::move(update)); });
  }
};

/// Points the kernel's atomics at copies in shared memory. `lane` picks the replica.
std::vector<PrivateCopy> redirect_atomics(Module& module, const Expr& lane) {
  std::vector<PrivateCopy> copies;
  for (const auto& [array, plan] : privatisations(module)) {
    if (!plan.obstacle.empty()) continue;
    Variable* copy = module.add_variable(array->name, type_of_copy(*array), plan.shape, AddressSpace::shared);
    copy->is_atomic = copy->is_mutable = true;
    const PrivateCopy& own = copies.emplace_back(PrivateCopy{array, copy, plan.merge, plan.span});
    const Expr replica =
        own.replicas() == 1 ? integer(0) : with_fact(lane & (own.replicas() - 1), Fact::whole(0, own.replicas() - 1));
    for_each_expr(module.kernel, [&](Expr& e) {
      if (e.variable != own.array) return;
      e.variable = copy;
      e.type = copy->type;
      e.args.back() = convert(copy->type, std::move(e.args.back()));
      e.args.insert(e.args.end() - 1, replica);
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
  const int cells = atomics.rounds * atomics.unroll * counting_width;
  module.reflection.cells_per_group = cells;
  Builder code(module, start_main(module, {counting_width, 1, 1}));
  const std::vector<PrivateCopy> copies = redirect_atomics(module, code.let("lane", local_index(module)));
  const auto for_each_element = [&](const std::function<void(const PrivateCopy&, const Expr&)>& body) {
    for (const PrivateCopy& own : copies) {
      code.count("i", local_index(module), integer(own.copy->element_count() / own.replicas()), counting_width,
                 [&](const Expr& i) { body(own, i); });
    }
  };
  for_each_element([&](const PrivateCopy& own, const Expr& i) {
    for (int replica = 0; replica < own.replicas(); ++replica) code.set(own.cell(i, replica), own.identity());
  });
  code.barrier();
  const Expr group = code.let("group", group_number(module));
  const Expr first = code.let("first", group * cells);
  code.when(
      group < cell_count(module) / cells, [&] { run_rounds(code, first, atomics.rounds, atomics.unroll, false); },
      [&] { run_rounds(code, first, atomics.rounds * atomics.unroll, 1, true); });
  code.barrier();
  for_each_element([&](const PrivateCopy& own, const Expr& i) { own.merge_element(code, i); });
}

}  // namespace kernelc::passes
