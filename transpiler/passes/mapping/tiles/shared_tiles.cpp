#include "passes/mapping/tiles/shared_tiles.hpp"

#include "ir/analysis/affine.hpp"
#include "ir/analysis/dependence.hpp"
#include "passes/mapping/normalise_loops.hpp"
#include "passes/mapping/shared_memory.hpp"
#include "passes/mapping/unroll.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

constexpr Axes tile_axes = 3;
constexpr int no_axis = -1;

/// One read's values for `depth` turns: a row for each turn, with a column for each cell along `axis`.
struct Tile {
  Expr read;
  int axis = no_axis;
  int columns = 1;
  int pitch = 1;
  bool turns_are_adjacent = false;  ///< In the input. Neighbouring lanes then fetch neighbouring turns.
  Variable* floats = nullptr;
  Variable* vectors = nullptr;
};

/// Four floats on their way into a tile.
struct Parcel {
  Expr is_wanted;
  Expr row;
  Expr quad;  ///< Which four of the row's columns.
  const Tile* tile;
};

template <typename E, typename Visit>
void for_each_certain_read(E& e, const Visit& visit) {
  if (e.op == Op::load) return visit(e);
  for (std::size_t i = 0; i < (is_lazy(e.op) ? 1 : e.args.size()); ++i) for_each_certain_read(e.args[i], visit);
}

class Stager {
 public:
  Stager(Module& module, const Block& code, const Layout& layout, const Position& position)
      : module_(module),
        dependence_(code),
        // A local array may become a module's private variable, which WGSL takes to differ between invocations.
        divergence_(code, 0, module.target.dialect == Dialect::wgsl ? tile_axes : 0),
        layout_(layout),
        position_(position),
        memory_(module.target) {
    VariableSet votes;
    for_each_mention(code, [&](const Expr& e) {
      if (e.variable->storage == Storage::shared && votes.insert(e.variable).second)
        memory_.reserve(e.variable->element_count());
    });
  }

  /// Only where the whole workgroup goes the same way, since all of it must reach each barrier.
  void visit(Block& block) {
    std::map<const Stmt*, Block> replacements;
    for (Stmt& stmt : block) {
      if (stmt.assigns() || (divergence_.of_control(stmt) & tile_axes) != 0) continue;
      if (Block replacement = stage(stmt); !replacement.empty()) {
        replacements[&stmt] = std::move(replacement);
      } else {
        visit(stmt.body);
        visit(stmt.other);
      }
    }
    Block out;
    for (Stmt& stmt : block)
      append(out, replacements.contains(&stmt) ? std::move(replacements[&stmt]) : block_of(std::move(stmt)));
    block = std::move(out);
  }

  Staged staged;

 private:
  [[nodiscard]] std::optional<Tile> tile_for(const Expr& read, Variable* counter, const VariableSet& written) const {
    if (read.variable->storage != Storage::input || read.type != Type::f32 || !read.is_inside) return std::nullopt;
    const auto address = address_of(module_, read);
    const auto is_unknown = [&](const Expr& e) {
      const Variable* v = e.variable;
      return e.is_scalar_load() && v != counter && v->storage != Storage::thread &&
             (written.contains(v) || (dependence_.of(v) & tile_axes) != 0);
    };
    const Axes axes = dependence_.of(read) & tile_axes;
    if (!address || address->factor_of(counter) == 0 || axes == tile_axes || any_node(read, is_unknown))
      return std::nullopt;
    if (axes == 0) return layout_.invocations() > 1 ? std::optional(Tile{.read = read}) : std::nullopt;
    const int axis = axes == 1 ? 0 : 1;
    const int columns = layout_.tile(axis);
    if (layout_.lanes.at(1 - axis) == 1 || columns % 4 != 0) return std::nullopt;
    const bool turns_are_adjacent =
        std::abs(address->factor_of(counter)) < std::abs(address->factor_of(module_.thread.at(axis)));
    // Lanes that write down a column would all meet in one bank, but for the padding.
    return Tile{read, axis, columns, turns_are_adjacent ? columns + 4 : columns, turns_are_adjacent};
  }

  std::vector<Tile> choose_tiles(const Stmt& loop, Variable* counter) {
    const VariableSet written = writes_of(loop.body);
    std::vector<Tile> tiles;
    for (const Stmt& stmt : loop.body) {
      if (stmt.kind == Stmt::Kind::loop) continue;
      for_each_certain_read(stmt.value, [&](const Expr& read) {
        auto tile = tile_for(read, counter, written);
        const int size = tile ? tile->pitch * layout_.depth : 0;
        if (!tile || std::ranges::any_of(tiles, [&](const Tile& other) { return same_code(other.read, read); }) ||
            !memory_.reserve(size))
          return;
        tile->floats = module_.add_variable(read.variable->name + "_tile", Type::f32, {size}, Storage::shared);
        tile->floats->fact = read.fact;
        tile->vectors = staged.storage[tile->floats] =
            module_.add_variable(tile->floats->name, Type::f32x4, {size / 4}, Storage::shared);
        staged.reads.push_back(read.span);
        tiles.push_back(std::move(*tile));
      });
    }
    return tiles;
  }

  /// The read, as the cell in that column would make it in that turn.
  [[nodiscard]] Expr read_at(const Tile& tile, const Variable* counter, const Expr& turn, const Expr& column) const {
    Expr read = tile.read;
    for_each_node(read, [&](Expr& e) {
      if (e.variable == counter) {
        e = turn;
      } else if (tile.axis != no_axis && e.variable == module_.thread.at(tile.axis)) {
        e = position_.tile.at(tile.axis) + column;
      }
    });
    return read;
  }

  std::vector<Parcel> plan_parcels(Builder& code, const std::vector<Tile>& tiles) const {
    std::vector<Parcel> parcels;
    for (const Tile& tile : tiles) {
      const int count = tile.columns * layout_.depth / 4;
      for (int first = 0; first < count; first += layout_.invocations()) {
        Expr number = position_.local + first;
        number.fact = Fact::whole(first, first + layout_.invocations());
        const int across = std::max(tile.columns / 4, 1);
        const Expr row = code.var("fetchRow", tile.axis == no_axis      ? number
                                              : tile.turns_are_adjacent ? number % layout_.depth
                                                                        : number / across);
        const Expr quad = tile.axis == no_axis ? integer(0)
                                               : code.var("fetchQuad", tile.turns_are_adjacent ? number / layout_.depth
                                                                                               : number % across);
        parcels.push_back({first + layout_.invocations() <= count ? boolean(true) : number < count, row, quad, &tile});
      }
    }
    return parcels;
  }

  /// Reads the parcels of the chunk that starts at `first_turn` into `held`, four floats for each.
  void fetch(Builder& code, const std::vector<Parcel>& parcels, const Variable* counter, const Expr& first_turn,
             const std::vector<Expr>& held) const {
    auto target = held.begin();
    for (const Parcel& parcel : parcels) {
      const Tile& tile = *parcel.tile;
      code.when(parcel.is_wanted, [&] {
        for (int i = 0; i < 4; ++i) {
          code.set(*target++, tile.axis == no_axis
                                  ? read_at(tile, counter, first_turn + parcel.row * 4 + i, {})
                                  : read_at(tile, counter, first_turn + parcel.row, parcel.quad * 4 + i));
        }
      });
    }
  }

  static void deliver(Builder& code, const std::vector<Parcel>& parcels, const std::vector<Expr>& held) {
    auto source = held.begin();
    for (const Parcel& parcel : parcels) {
      code.when(parcel.is_wanted, [&] {
        const Expr place = parcel.row * std::max(parcel.tile->pitch / 4, 1) + parcel.quad;
        code.set(element(parcel.tile->vectors, place), make(Op::vector, Type::f32x4, {source, source + 4}));
      });
      source += 4;
    }
    code.add(statement(Stmt::Kind::barrier));
  }

  [[nodiscard]] Stmt reading_tiles(Stmt loop, const std::vector<Tile>& tiles, const Expr& row) const {
    for_each_expr(loop.body, [&](Expr& e) {
      const auto tile = std::ranges::find_if(tiles, [&](const Tile& t) { return same_code(t.read, e); });
      if (tile == tiles.end()) return;
      e = element(tile->floats, row * tile->pitch + (tile->axis == no_axis ? integer(0)
                                                                           : load(module_.thread.at(tile->axis)) -
                                                                                 position_.tile.at(tile->axis)));
    });
    return loop;
  }

  /// Empty if there is nothing to stage.
  Block stage(const Stmt& loop) {
    const auto counted = as_counted(loop);
    if (!counted || counted->turns < layout_.depth || has_own_jump(loop.body, Stmt::Kind::break_)) return {};
    const std::vector<Tile> tiles = choose_tiles(loop, counted->counter);
    if (tiles.empty()) return {};
    Block out;
    Builder code(module_, out);
    const int depth = layout_.depth;
    const int chunks = counted->turns / depth;
    const std::vector<Parcel> parcels = plan_parcels(code, tiles);
    std::vector<Expr> held;
    while (held.size() < parcels.size() * 4) held.push_back(code.var("fetched", constant(Type::f32, 0)));
    const auto fetch_from = [&](const Expr& first_turn) { fetch(code, parcels, counted->counter, first_turn, held); };

    if (layout_.prefetch) fetch_from(integer(0));
    add_counted(code, chunks, loop.span, [&](const Expr& chunk) {
      if (!layout_.prefetch) fetch_from(chunk * depth);
      deliver(code, parcels, held);
      if (layout_.prefetch) code.when(chunk < chunks - 1, [&] { fetch_from(chunk * depth + depth); });
      add_counted(code, depth, loop.span,
                  [&](const Expr& row) { add_turn(code, reading_tiles(loop, tiles, row), chunk * depth + row); });
      code.add(statement(Stmt::Kind::barrier));
    });
    add_counted(code, counted->turns % depth, {},
                [&](const Expr& turn) { add_turn(code, loop, turn + chunks * depth); });
    return out;
  }

  Module& module_;
  Dependence dependence_;
  Dependence divergence_;  ///< As the target judges it, for placing barriers.
  const Layout& layout_;
  const Position& position_;
  SharedMemory memory_;
};

}  // namespace

Staged stage_reads(Module& module, Block& code, const Layout& layout, const Position& position) {
  if (layout.depth == 0) return {};
  Stager stager(module, code, layout, position);
  stager.visit(code);
  return std::move(stager.staged);
}

}  // namespace kernelc::passes::schedule
