// A few cells with long loops leave most of a GPU idle, and each waits for its reads one after another. So all of a
// team's lanes work out a chunk of the loop's terms, into a tile in shared memory. One lane then runs the recurrence
// over the tile, in the source's order, while the others fetch the next chunk:
//
//   before: loop k { sum += a[y][k] }
//   after:  loop chunk { t = a[y][chunk + lane]; if (folds) { sum += each of tile }; barrier; tile[lane] = t; barrier }
//
// The lanes that fold are the workgroup's first, one for each team, so that they fill one warp and do not hold up
// several. A team hands its folding lane the recurrence's variables through shared memory, and gets them back there.
//
// Where the order cannot matter, each lane first runs the recurrence on its own turns, and only their totals are
// folded.
#include "ir/analysis/definitions.hpp"
#include "passes/cleanup/cleanup.hpp"
#include "passes/mapping/teams/teams.hpp"

namespace kernelc::passes {
namespace {

/// A lane takes four adjacent turns at a time, so that their reads can be one vector.
constexpr int quad = 4;
/// Reading the tile takes as long as several additions, so the fold reads this many quads ahead.
constexpr int most_quads_folded_together = 16;

/// One term's values for a chunk: a row of quads for each team, or one row if all teams have the same values.
struct TermTile {
  Variable* term;
  Variable* storage;  ///< Floats are stored as vectors.
  int pitch;          ///< Quads between rows. It is odd, so that the folding lanes read different memory banks.

  void write(Builder& code, const Expr& team, const Expr& column, std::span<const Expr> values) const {
    const Expr place = team * pitch + column;
    if (storage->type == Type::f32x4)
      return code.set(element(storage, place), make(Op::vector, Type::f32x4, {values.begin(), values.end()}));
    for (int i = 0; i < quad; ++i) code.set(element(storage, place * quad + i), values[i]);
  }

  [[nodiscard]] std::array<Expr, quad> read(Builder& code, const Expr& team, const Expr& column) const {
    const Expr place = team * pitch + column;
    const Expr vector = storage->type == Type::f32x4 ? code.var("terms", element(storage, place)) : Expr{};
    std::array<Expr, quad> values;
    for (int i = 0; i < quad; ++i)
      values.at(i) = vector.exists() ? lane(vector, i) : element(storage, place * quad + i);
    return values;
  }
};

class LoopDivider {
 public:
  LoopDivider(Module& module, const RowCode& code, const Teams& layout, const TeamPosition& position)
      : module_(module), layout_(layout), position_(position), budget_(module.target.layouts.unroll_budget / 2) {
    for (const Block* part : {&code.row, &code.cell})
      for_each_mention(*part, [&](const Expr& e) { ++mentions_[e.variable]; });
  }

  /// Goes only where all lanes go, since all must reach each barrier. The block runs `times` times.
  void visit(Block& block, double times) {
    Block out;
    Builder code(module_, out);
    for (Stmt& stmt : block) {
      if (is_loop(stmt)) {
        visit_loop(code, stmt, times);
      } else {
        code.add(std::move(stmt));
      }
    }
    block = std::move(out);
  }

  [[nodiscard]] bool fits() const {
    SharedMemory memory(module_.target);
    return std::ranges::all_of(shared_, [&](const Variable* array) {
      const int words = array->type == Type::f32x4 ? 4 : array->type == Type::f64 || array->type == Type::wide ? 2 : 1;
      return memory.reserve(array->element_count() * words);
    });
  }

  Work folding;

 private:
  /// How a loop's whole quads are dealt out.
  struct Chunks {
    int quads;  ///< Of the loop.
    int each;   ///< That a lane takes from a chunk.
    int depth;  ///< In a chunk.

    [[nodiscard]] int count() const { return divide_up(quads, depth); }
  };

  [[nodiscard]] VariableSet named_outside(const Stmt& loop) const {
    std::unordered_map<const Variable*, int> inside;
    for_each_mention(std::span(&loop, 1), [&](const Expr& e) { ++inside[e.variable]; });
    VariableSet outside;
    for (const auto& [variable, count] : inside) {
      if (count < mentions_.at(variable)) outside.insert(variable);
    }
    return outside;
  }

  void visit_loop(Builder& code, Stmt& loop, double times) {
    const auto counted = as_counted(loop);
    std::variant<SplitLoop, const char*> split = "its number of turns is not known before it runs";
    if (counted && counted->turns < least_divided_turns) split = "it is short";
    if (counted && counted->turns >= least_divided_turns) split = split_loop(module_, loop, named_outside(loop));
    if (std::holds_alternative<SplitLoop>(split) && quad * operations(loop.body) > 2 * budget_)
      split = "copies of its body would be slow to compile";
    if (const auto* parts = std::get_if<SplitLoop>(&split)) return divide(code, loop, *parts, times);

    module_.report(Severity::remark, loop.span,
                   fmt::format("a team cannot divide this loop: {}", std::get<const char*>(split)));
    const bool is_innermost = !has_loop(loop.body);
    if (counted && !has_own_jump(loop.body, Stmt::Kind::break_)) visit(loop.body, times * counted->turns);
    Block whole = block_of(std::move(loop));
    if (is_innermost) unroll_long_loops(module_, whole, quad, budget_);
    code.add(std::move(whole));
  }

  void divide(Builder& code, const Stmt& loop, const SplitLoop& split, double times) {
    const int turns = as_counted(loop)->turns;
    const int affordable = has_loop(split.terms) ? 1 : std::max(1, budget_ / quad / operations(loop.body));
    const int most = std::min(layout_.turns / quad, affordable);
    const int fewest_chunks = divide_up(turns / quad, layout_.lanes * most);
    const int each = divide_up(turns / quad, layout_.lanes * fewest_chunks);
    const Chunks chunks{turns / quad, each, each * layout_.lanes};
    tiles_in_use_.clear();
    if (auto reordered = reorder(module_, split, *as_counted(loop))) {
      module_.report(Severity::remark, loop.span, "a team divides this loop's turns, since their order cannot matter");
      divide_in_any_order(code, loop, split, std::move(*reordered), chunks, times);
    } else {
      module_.report(Severity::remark, loop.span,
                     "a team works out this loop's terms together, and one lane takes them in order");
      divide_in_order(code, loop, split, chunks, times);
    }
    // No lane may hand the state over again until all have taken it back.
    if (times > 1) code.barrier();
    // Every lane runs the last few turns itself. Their counter is hidden, so that the driver keeps them in a loop, and
    // folds nothing here that it cannot fold in the other turns.
    if (turns % quad == 0) return;
    const Expr first = convert(Type::i32, module_.hidden_zero()) + integer(turns - turns % quad);
    code.count("last", with_fact(first, Fact::whole(turns - turns % quad, turns)), integer(turns), 1,
               [&](const Expr& turn) { add_turn(code, loop, turn); });
  }

  void divide_in_order(Builder& code, const Stmt& loop, const SplitLoop& split, const Chunks& chunks, double times) {
    Variable* counter = as_counted(loop)->counter;
    const std::vector<TermTile> tiles = make_tiles(split, counter, chunks.depth);
    const std::vector<Variable*> slots = hand_over(code, split.state);
    const auto fold = [&](const Expr& chunk, int quads, double repeats) {
      add_fold(code, split, slots, times * repeats, [&] {
        add_counted(code, quads, loop.span, [&](const Expr& column) {
          add_quad_of_turns(code, split.recurrence, tiles, column,
                            [&](int i) { code.set(load(counter), (chunk * chunks.depth + column) * quad + i); });
        });
      });
    };
    for_each_chunk(code, loop, chunks, [&](const Expr& chunk) {
      const auto values = work_out_terms(code, split, counter, chunks, chunk);
      code.when(chunk > 0, [&] { fold(chunk - 1, chunks.depth, chunks.count() - 1); });
      if (chunks.count() > 1) code.barrier();  // No lane may fill a tile again until it has been folded.
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        for (int own = 0; own < chunks.each; ++own) {
          tiles[i].write(code, position_.team, position_.lane + own * layout_.lanes,
                         std::span(values[i]).subspan(static_cast<std::size_t>(own) * quad, quad));
        }
      }
      code.barrier();  // No lane may fold a tile until all have filled it.
    });
    const int last = chunks.count() - 1;
    fold(integer(last), chunks.quads - last * chunks.depth, 1);
    take_back(code, split, slots);
  }

  void divide_in_any_order(Builder& code, const Stmt& loop, const SplitLoop& split, LaneRecurrence own,
                           const Chunks& chunks, double times) {
    Variable* counter = as_counted(loop)->counter;
    const SplitLoop& totals = own.combination;
    code.add(std::move(own.start));
    const std::vector<Variable*> slots = hand_over(code, totals.state);
    for_each_chunk(code, loop, chunks, [&](const Expr& chunk) {
      const auto values = work_out_terms(code, split, counter, chunks, chunk);
      std::size_t turn = 0;
      for_own_turns(code, counter, chunks, chunk, [&](const Expr& exists) {
        for (std::size_t i = 0; i < values.size(); ++i) code.set(load(split.passed[i]), values[i][turn]);
        ++turn;
        code.when(exists, [&] { code.add(own.step); });
      });
    });
    const int pitch = layout_.lanes | 1;
    std::vector<Variable*> tiles;
    for (Variable* result : totals.passed) {
      tiles.push_back(tile_storage(result->type, layout_.teams * pitch));
      code.set(element(tiles.back(), position_.team * pitch + position_.lane), load(result));
    }
    code.barrier();
    add_fold(code, totals, slots, times, [&] {
      add_counted(code, layout_.lanes, loop.span, [&](const Expr& column) {
        for (std::size_t i = 0; i < tiles.size(); ++i)
          code.set(load(totals.passed[i]), element(tiles[i], position_.local * pitch + column));
        code.add(totals.recurrence);
      });
    });
    take_back(code, totals, slots);
  }

  static void for_each_chunk(Builder& code, const Stmt& loop, const Chunks& chunks,
                             const std::function<void(const Expr&)>& body) {
    chunks.count() == 1 ? body(integer(0)) : add_counted(code, chunks.count(), loop.span, body);
  }

  /// Each term's values, for this lane's turns of a chunk. No branch stands between their reads, so all are in flight
  /// together.
  std::vector<std::vector<Expr>> work_out_terms(Builder& code, const SplitLoop& split, Variable* counter,
                                                const Chunks& chunks, const Expr& chunk) const {
    std::vector<std::vector<Expr>> values(split.passed.size());
    for_own_turns(code, counter, chunks, chunk, [&](const Expr& /*exists*/) {
      code.add(split.terms);
      for (std::size_t i = 0; i < values.size(); ++i) values[i].push_back(code.var("held", load(split.passed[i])));
    });
    return values;
  }

  /// Sets the counter to each turn that this lane takes from a chunk. A lane that is left over at the loop's end takes
  /// the last quad again, so that its reads need no branch; `exists` is then false.
  void for_own_turns(Builder& code, Variable* counter, const Chunks& chunks, const Expr& chunk,
                     const std::function<void(const Expr& exists)>& body) const {
    for (int own = 0; own < chunks.each; ++own) {
      const Expr wanted = chunk * chunks.depth + position_.lane + own * layout_.lanes;
      const bool may_be_over = (chunks.count() - 1) * chunks.depth + (own + 1) * layout_.lanes > chunks.quads;
      const Expr taken = code.var("quad", with_fact(may_be_over ? minimum(wanted, chunks.quads - 1) : wanted,
                                                    Fact::whole(0, chunks.quads - 1)));
      for (int i = 0; i < quad; ++i) {
        code.set(load(counter), with_fact(taken * quad + i, Fact::whole(0, chunks.quads * quad)));
        body(may_be_over ? wanted < chunks.quads : boolean(true));
      }
    }
  }

  void add_quad_of_turns(Builder& code, const Block& recurrence, const std::vector<TermTile>& tiles, const Expr& column,
                         const std::function<void(int)>& start_turn) const {
    std::vector<std::array<Expr, quad>> values;
    values.reserve(tiles.size());
    for (const TermTile& tile : tiles) values.push_back(tile.read(code, position_.local, column));
    for (int turn = 0; turn < quad; ++turn) {
      start_turn(turn);
      for (std::size_t i = 0; i < tiles.size(); ++i) code.set(load(tiles[i].term), values[i].at(turn));
      code.add(recurrence);
    }
  }

  /// Has each folding lane run `turns` on the state of the team that it serves, in variables of its own.
  void add_fold(Builder& code, const SplitLoop& split, const std::vector<Variable*>& slots, double times,
                const Builder::Body& turns) {
    const VariableSet written = writes_of(split.recurrence);
    Function fold;
    fold.body = code.collect([&] {
      for (std::size_t i = 0; i < slots.size(); ++i) code.set(load(split.state[i]), element(slots[i], position_.local));
      turns();
      for (std::size_t i = 0; i < slots.size(); ++i) {
        if (written.contains(split.state[i])) code.set(element(slots[i], position_.local), load(split.state[i]));
      }
    });
    give_own_variables(module_, fold.body);
    unroll_long_loops(module_, fold.body, most_quads_folded_together, budget_ / 2);
    normalise(module_, fold.body);
    remove_dead_code(fold);
    const Work work = measure(module_, fold.body, position_.lane.variable);
    folding.arithmetic += work.arithmetic * times;
    folding.memory += work.memory * times;
    code.add(branch(position_.local < layout_.teams, std::move(fold.body)));
  }

  /// Every lane of a team has the same values, and writes them. A barrier follows before the first fold.
  std::vector<Variable*> hand_over(Builder& code, const std::vector<Variable*>& state) {
    std::vector<Variable*> slots;
    for (Variable* variable : state) {
      slots.push_back(add_shared(variable->name + "_state", variable->type, layout_.teams));
      code.set(element(slots.back(), position_.team), load(variable));
    }
    return slots;
  }

  void take_back(Builder& code, const SplitLoop& split, const std::vector<Variable*>& slots) const {
    const VariableSet written = writes_of(split.recurrence);
    code.barrier();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (written.contains(split.state[i])) code.set(load(split.state[i]), element(slots[i], position_.team));
    }
  }

  std::vector<TermTile> make_tiles(const SplitLoop& split, const Variable* counter, int depth) {
    const Definitions definitions(split.terms);
    const auto may_differ = [&](const Expr& e) {
      return e.variable != nullptr && e.variable->is_private() && e.variable != counter;
    };
    std::vector<TermTile> tiles;
    for (Variable* term : split.passed) {
      const bool is_common = !any_node(*definitions.of(term).front(), may_differ);
      const int pitch = is_common ? 0 : depth | 1;
      const int quads = is_common ? depth : pitch * layout_.teams;
      tiles.push_back(
          {term, term->type == Type::f32 ? tile_storage(Type::f32x4, quads) : tile_storage(term->type, quads * quad),
           pitch});
    }
    return tiles;
  }

  /// A tile is free once its loop has ended, so the next loop uses the same memory.
  Variable* tile_storage(Type type, int length) {
    Variable*& tile = tiles_[{type, tiles_in_use_[type]++}];
    if (tile == nullptr) tile = add_shared("terms_tile", type, length);
    tile->shape[0] = std::max(tile->shape[0], length);
    return tile;
  }

  Variable* add_shared(std::string name, Type type, int length) {
    return shared_.emplace_back(module_.add_variable(std::move(name), type, {length}, AddressSpace::shared));
  }

  Module& module_;
  const Teams& layout_;
  const TeamPosition& position_;
  int budget_;  ///< The operations that the terms of one loop may be unrolled to.
  std::unordered_map<const Variable*, int> mentions_;
  std::vector<Variable*> shared_;
  std::map<std::pair<Type, int>, Variable*> tiles_;
  std::map<Type, int> tiles_in_use_;
};

}  // namespace

std::optional<Work> divide_loops(Module& module, RowCode& code, const Teams& layout, const TeamPosition& position) {
  LoopDivider divider(module, code, layout, position);
  divider.visit(code.row, 1);
  return divider.fits() ? std::optional(divider.folding) : std::nullopt;
}

}  // namespace kernelc::passes
