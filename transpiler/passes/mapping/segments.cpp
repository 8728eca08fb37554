// In sparse rows, lists of neighbours and the like, each cell walks its own segment of some long arrays, and the next
// cell's segment follows. Lanes that each read their own all touch different lines of memory. So the workgroup reads
// all its segments together, a chunk at a time. It also works out whatever depends on the position alone, such as a
// gather, and leaves that in shared memory. Each cell then takes its own turns, in their order.
//
//   before: loop i < end { sum += values[i] * v[columns[i]] }
//   after:  loop chunk { a[lane] = values[chunk + lane]; b[lane] = v[columns[chunk + lane]]; barrier
//                        loop i < min(end, chunk's end) { sum += a[i - chunk] * b[i - chunk] }; barrier }
//
// Nothing is assumed of the data: the loop itself follows, and takes any turns that lay outside the chunks.
#include "ir/analysis/affine.hpp"
#include "passes/legalise/legalise.hpp"
#include "passes/mapping/ranged_loops.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

using schedule::Segments;

constexpr std::size_t most_staged_values = 4;
constexpr std::size_t largest_staged_value = 200;
/// Shorter segments do not repay the barriers. With longer ones, a chunk has turns for too few lanes.
constexpr int shortest_mean_segment = 12;
constexpr int longest_mean_segment = 128;
constexpr double longest_other_loop = 32;
/// Measured on sparse rows: from 3 where the gathers are random, to 4 where they are near each other.
constexpr double segments_gain = 3;

bool is_input_element(const Expr& e) { return e.op == Op::load && e.variable->space == AddressSpace::input; }

bool is_long_loop(const Stmt& stmt) {
  return is_loop(stmt) && stmt.span.known() && stmt.max_turns > longest_other_loop;
}

/// Takes out of a loop's body the values that any lane can work out from a position in the arrays.
class Stager {
 public:
  struct Staged {
    Expr value;  ///< In terms of `position`.
    Variable* chunk;
  };

  Stager(Module& module, const Dependence& dependence, const Stmt& loop, int chunk_size, SharedMemory& memory)
      : position(module.add_mutable("position", Type::i32)),
        slot(module.add_mutable("slot", Type::i32)),
        turn(loop),
        module_(module),
        dependence_(dependence),
        counter_(as_ranged(loop)->counter),
        chunk_size_(chunk_size),
        memory_(memory) {
    collect_writes(loop, written_);
    find_offset();
    visit(turn.body, {});
  }

  /// The position of the loop's next turn.
  [[nodiscard]] Expr next_position() const { return load(counter_) + offset_.to_expr(); }

  /// The positions at which every array that is walked has an element.
  [[nodiscard]] std::int64_t positions() const {
    std::int64_t count = max_axis;
    for (const Staged& each : staged) {
      for_each_node(each.value, [&](const Expr& e) {
        const auto index = is_input_element(e) ? affine_of(e.args[0]) : std::nullopt;
        if (!index || index->terms.size() != 1 || index->factor_of(position) < 1) return;
        const auto length = static_cast<std::int64_t>(module_.length(*e.variable, 0).fact.low);
        count = std::min(count, divide_up(length - index->constant, index->factor_of(position)));
      });
    }
    return count;
  }

  Variable* position;
  Variable* slot;  ///< A turn's place in the chunk.
  Stmt turn;       ///< The loop, reading the chunks.
  std::vector<Staged> staged;

 private:
  /// What each variable of the body stands for, where that depends on the position alone.
  using Values = std::map<const Variable*, Expr>;

  /// A loop may count from 0, and read `values[start + k]`. Its position is then `start + k`.
  void find_offset() {
    bool is_found = false;
    for_each_expr(turn.body, [&](const Expr& e) {
      const auto index = !is_found && is_input_element(e) ? affine_of(e.args[0]) : std::nullopt;
      if (!index || index->factor_of(counter_) != 1) return;
      is_found = true;
      for (const auto& [variable, factor] : index->terms) {
        if (!written_.contains(variable) && dependence_.of(variable) != 0) offset_.terms[variable] = factor;
      }
    });
  }

  [[nodiscard]] std::optional<Expr> by_position(const Expr& e, const Values& values) const {
    if (auto form = affine_of(e); form && form->factor_of(counter_) != 0) {
      form->add(offset_, -form->factor_of(counter_));
      Expr sum = load(position) * integer(form->terms.extract(counter_).mapped());
      const auto rest = by_position(form->to_expr(), values);
      return rest ? std::optional(std::move(sum) + *rest) : std::nullopt;
    }
    if (const auto known = values.find(e.variable); known != values.end()) return known->second;
    if (e.op == Op::native ||
        (e.variable != nullptr && (written_.contains(e.variable) || dependence_.of(e.variable) != 0)))
      return std::nullopt;
    Expr result = e;
    result.is_inside = false;  // It is worked out for positions that no turn has, and whatever the tests around it.
    for (Expr& arg : result.args) {
      auto part = by_position(arg, values);
      if (!part) return std::nullopt;
      arg = std::move(*part);
    }
    std::size_t size = 0;
    return any_node(result, [&](const Expr&) { return ++size > largest_staged_value; }) ? std::nullopt
                                                                                        : std::optional(result);
  }

  void visit(Block& block, Values values) {
    for (Stmt& stmt : block) {
      VariableSet changed;
      collect_writes(stmt, changed);
      const bool sets_scalar = stmt.assigns() && stmt.target.variable->rank() == 0 && stmt.value.op != Op::any;
      auto value = sets_scalar ? by_position(stmt.value, values) : std::nullopt;
      if (!value && !is_loop(stmt)) {
        for_each_operand(stmt, [&](Expr& root) { stage(root, values); });
        for (Block* arm : {&stmt.body, &stmt.other}) visit(*arm, values);
      }
      for (const Variable* variable : changed) values.erase(variable);
      if (value && stmt.target.variable != counter_) values[stmt.target.variable] = std::move(*value);
    }
  }

  /// Replaces the largest parts that are worth sharing.
  void stage(Expr& e, const Values& values) {
    const auto value = e.type == Type::f32 || is_word(e.type) ? by_position(e, values) : std::nullopt;
    const auto moves = [&](const Expr& part) { return is_input_element(part) && reads_any(part, {position}); };
    if (value && !is_whole_array(e) && any_node(*value, moves)) {
      if (Variable* chunk = chunk_for(*value)) {
        chunk->fact = join(chunk->fact, e.fact);  // Of the elements that are read.
        e = with_fact(element(chunk, load(slot)), e.fact);
        return;
      }
    }
    for (Expr& arg : e.args) stage(arg, values);
  }

  /// Null if there is no room for another.
  Variable* chunk_for(const Expr& value) {
    const auto same = std::ranges::find_if(staged, [&](const Staged& other) { return same_code(other.value, value); });
    if (same != staged.end()) return same->chunk;
    if (staged.size() == most_staged_values || !memory_.reserve(chunk_size_)) return nullptr;
    staged.push_back({value, module_.add_variable("staged", value.type, {chunk_size_}, AddressSpace::shared)});
    return staged.back().chunk;
  }

  Module& module_;
  const Dependence& dependence_;
  Variable* counter_;
  int chunk_size_;
  SharedMemory& memory_;
  VariableSet written_;
  Affine offset_;  ///< The position, less the counter.
};

/// What one lane has, given to all.
Expr broadcast(Builder& code, int from, const Expr& value) {
  const Expr shared = load(code.module.add_variable("broadcast", Type::i32, {}, AddressSpace::shared));
  code.when(equal(local_index(code.module), from), [&] { code.set(shared, value); });
  code.barrier();
  return code.var("received", shared);
}

/// Writes the loop over chunks, as the top of this file shows it.
void add_staged_turns(Builder& code, const Stmt& loop, const Stager& stager, Segments layout) {
  const int size = layout.lanes * layout.reads;
  const Expr turns = count_turns(code, loop);
  const Expr next = code.var("next", stager.next_position());
  // The chunks run from the first lane's start to the last lane's end. From here on, positions count from that start.
  const Expr begin = broadcast(code, 0, next);
  code.set(next, next - begin);
  Expr length = broadcast(code, layout.lanes - 1, next + turns);
  const int longest = 2 * longest_mean_segment * layout.lanes;
  const Expr last = integer(stager.positions() - 1);
  const Expr is_usable = is_below(length, integer(longest)) && begin >= 0 && length - 1 <= last - begin;
  length = code.let("length", select(is_usable, length, integer(0)));
  const Expr end = code.let("end", select(is_below(next, length), minimum(next + turns, length), next));

  const Expr chunk = code.var("chunk", integer(0));
  code.repeat_while(chunk < length, divide_up(longest, size), [&] {
    std::vector<Stmt> stores;
    for (int i = 0; i < layout.reads; ++i) {
      const Expr slot = local_index(code.module) + i * layout.lanes;
      // The second `min` changes nothing, but shows that the reads need no guards.
      const Expr position = convert(Type::u32, begin + minimum(chunk + slot, length - 1));
      code.set(load(stager.position), convert(Type::i32, minimum(position, convert(Type::u32, last))));
      for (const auto& [value, array] : stager.staged)
        stores.push_back(assignment(element(array, slot), code.let("fetched", value)));
    }
    code.add(std::move(stores));  // After all the reads, so that those are in flight together.
    code.barrier();
    const Expr stop = code.let("stop", minimum(end, chunk + size));
    code.repeat_while(next < stop, size, [&] {
      code.set(load(stager.slot), next - chunk);
      add_whole_turn(code, stager.turn);
      code.set(next, next + 1);
    });
    code.barrier();
    code.set(chunk, chunk + size);
  });
}

/// Stages each loop of the cell that walks a segment. Returns whether there is one, and no other loop that matters.
bool stage_segments(Module& module, Block& cell, Segments layout) {
  const Dependence dependence(cell);
  SharedMemory memory(module.target);
  std::vector<Span> staged_loops;
  bool has_other_loop = false;
  Block out;
  Builder code(module, out);
  for (const Stmt& stmt : cell) {
    const auto ranged = as_ranged(stmt);
    const bool is_own = ranged && ranged->is_narrow() && (dependence.of_control(stmt) & 1) != 0;
    std::optional<Stager> stager;
    if (is_own && memory.reserve(2 * 4)) stager.emplace(module, dependence, stmt, layout.lanes * layout.reads, memory);
    const std::int64_t mean = stager && !stager->staged.empty() ? stager->positions() / region_of(module).cells() : 0;
    if (mean >= shortest_mean_segment && mean <= longest_mean_segment) {
      add_staged_turns(code, stmt, *stager, layout);
      staged_loops.push_back(stmt.span);
    } else if (any_stmt({stmt}, is_long_loop)) {
      if (stager && !stager->staged.empty()) {
        module.report(Severity::remark, stmt.span,
                      fmt::format("each cell reads its own segment: sharing pays only with {} to {} entries a cell",
                                  shortest_mean_segment, longest_mean_segment));
      }
      has_other_loop = true;
    }
    code.add(stmt);
  }
  cell = std::move(out);
  for (const Span span : staged_loops) {
    module.report(Severity::remark, span,
                  has_other_loop ? "each cell reads its own segment, so that the kernel's other loops can be tuned"
                                 : "the workgroup reads its cells' segments together");
  }
  return !staged_loops.empty() && !has_other_loop;
}

/// The kernel with no calls and no labelled blocks, and with the bounds of its loops in variables.
Block cell_for_segments(Module& module) {
  Inlined kernel = inline_kernel(module);
  for (std::size_t i = 0; i < module.results.size(); ++i) {
    for_each_mention(kernel.code, [&](Expr& e) {
      if (e.variable == kernel.results[i]) e.variable = module.results[i];
    });
  }
  const ThreadsWithin threads(module, region_of(module));
  simplify(module, kernel.code);
  remove_blocks(module, kernel.code);
  normalise(module, kernel.code);
  hoist_reads(module, kernel.code, {});
  narrow_ranged_loops(module, kernel.code);
  simplify(module, kernel.code);
  return std::move(kernel.code);
}

}  // namespace

std::vector<Candidate> propose_segments(Module& module) {
  const Segments layout{.lanes = std::min(Segments{}.lanes, module.target.limits.max_invocations)};
  if (!module.target.layouts.shared_tiles || !any_stmt(functions_from(module.kernel), is_long_loop)) return {};
  Module copy = module.clone();
  copy.entry = copy.add_function("cell");
  copy.entry->body = cell_for_segments(copy);
  // A value that is worked out for no turn must not fail the run.
  if (copy.signature.bounds == Bounds::error || can_fail(copy)) return {};
  copy.diagnostics.clear();
  if (stage_segments(copy, copy.entry->body, layout)) return {{layout, segments_gain}};
  std::ranges::move(copy.diagnostics, std::back_inserter(module.diagnostics));
  return {};
}

void write_main(Module& module, Segments layout) {
  module.report(Severity::remark, module.span, "tuned: " + describe(layout));
  Block cell = cell_for_segments(module);
  stage_segments(module, cell, layout);
  {
    const ThreadsWithin threads(module, region_of(module));
    simplify(module, cell);
  }
  unroll_ranged_loops(module, cell, module.target.layouts.unroll_budget);

  // The lanes past the last cell repeat it, since all must reach each barrier.
  const std::int64_t cells = region_of(module).cells();
  module.reflection.fixed_groups = divide_up(cells, layout.lanes);
  Builder code(module, start_main(module, {layout.lanes, 1, 1}));
  const Expr number = code.let("number", group_number(module) * layout.lanes + local_index(module));
  const Expr last = integer(cells - 1);
  const Cell place = region_cell_at(code, code.let("cell", select(is_below(number, last), number, last)));
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
    code.set(load(module.thread.at(axis)), place.at(axis) + integer(module.call->origin.at(axis)));
  code.add(std::move(cell));
  code.when(is_below(number, integer(cells)), [&] { store_results(code, number); });
}

}  // namespace kernelc::passes
