// A read that moves with a loop but not with one of the workgroup's axes is made again by every lane along that axis.
// So the loop is cut into chunks of Tiles::depth turns. For each chunk, the workgroup first copies the elements that it
// will need into a tile in shared memory, each of them once, and the turns then read the tile:
//
//   before: loop k { sum += a[y][k] * b[k][x] }
//   after:  loop chunk { copy into as and bs; barrier; loop k { sum += as[k][y] * bs[k][x] }; barrier }
#include "ir/analysis/affine.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

constexpr Axes x_and_y = 3;

/// What one read gives during a chunk. It has a row for each turn, and a column for each of the workgroup's cells along
/// `axis`, the one thread axis that the read moves with. A read that moves with neither has a single column.
struct SharedTile {
  Expr read;
  std::optional<int> axis{};
  int columns = 1;
  bool turns_are_adjacent = false;  ///< In the input, as in a[y][k]. Otherwise columns are, as in b[k][x].
  Variable* floats = nullptr;

  /// The distance between rows. Lanes that write down a column would all meet in one memory bank, but for the padding.
  [[nodiscard]] int pitch() const { return turns_are_adjacent ? columns + 4 : columns; }
};

/// Four floats that stand side by side in a tile. One invocation copies them there, by way of registers.
struct Quad {
  Expr exists;              ///< False for the invocations that are left over when a tile's quads are dealt out.
  Expr destination;         ///< A vector of the tile.
  std::vector<Expr> reads;  ///< Of the input. In them, the loop's counter stands for the chunk's first turn.
  std::vector<Expr> registers{};
};

Expr replaced(Expr e, const Variable* variable, const Expr& value) {
  for_each_node(e, [&](Expr& node) {
    if (node.variable == variable) node = value;
  });
  return e;
}

/// Reads that stand behind `&&`, `||` or `?` may never be made, and so must not be fetched.
void for_each_certain_read(const Expr& e, const std::function<void(const Expr&)>& visit) {
  if (e.op == Op::load) return visit(e);
  for (std::size_t i = 0; i < (is_lazy(e.op) ? 1 : e.args.size()); ++i) for_each_certain_read(e.args[i], visit);
}

struct SharedTiler {
  /// Goes only where the whole workgroup goes the same way, since all of it must reach each barrier.
  void visit(Block& block) {
    Block out;
    Builder code(module, out);
    for (Stmt& stmt : block) {
      if (!stmt.assigns() && (divergence.of_control(stmt) & x_and_y) == 0) {
        if (const std::vector<SharedTile> tiles = choose_tiles(stmt); !tiles.empty()) {
          add_chunks(code, stmt, tiles);
          continue;
        }
        for (Block* inner : {&stmt.body, &stmt.other}) visit(*inner);
      }
      code.add(std::move(stmt));
    }
    block = std::move(out);
  }

  /// Writes the loop as the top of this file shows it.
  void add_chunks(Builder& code, const Stmt& loop, const std::vector<SharedTile>& tiles) const {
    const Counted counted = *as_counted(loop);
    const int depth = layout.depth;
    const int chunks = counted.turns / depth;
    const std::vector<Quad> quads = deal_quads(code, tiles, counted.counter);
    const auto fetch = [&](const Expr& first_turn) {
      for (const Quad& quad : quads) {
        code.when(quad.exists, [&] {
          for (int i = 0; i < 4; ++i) code.set(quad.registers[i], replaced(quad.reads[i], counted.counter, first_turn));
        });
      }
    };
    if (layout.prefetch) fetch(integer(0));
    add_counted(code, chunks, loop.span, [&](const Expr& chunk) {
      if (!layout.prefetch) fetch(chunk * depth);
      for (const Quad& quad : quads)
        code.when(quad.exists, [&] { code.set(quad.destination, make(Op::vector, Type::f32x4, quad.registers)); });
      code.barrier();  // No lane may read a tile until all have filled it.
      if (layout.prefetch) code.when(chunk < chunks - 1, [&] { fetch(chunk * depth + depth); });
      add_counted(code, depth, loop.span,
                  [&](const Expr& row) { add_turn(code, reading_tiles(loop, tiles, row), chunk * depth + row); });
      code.barrier();  // No lane may fill a tile again until all have read it.
    });
    // The turns that make no whole chunk read the input itself.
    add_counted(code, counted.turns % depth, {},
                [&](const Expr& turn) { add_turn(code, loop, turn + chunks * depth); });
  }

  /// A tile for each read of a counted loop that can have one, while there is room.
  std::vector<SharedTile> choose_tiles(const Stmt& loop) {
    const auto counted = as_counted(loop);
    if (!counted || counted->turns < layout.depth || has_own_jump(loop.body, Stmt::Kind::break_)) return {};
    const VariableSet written = writes_of(loop.body);
    std::vector<SharedTile> tiles;
    const auto consider = [&](const Expr& read) {
      std::optional<SharedTile> tile = tile_for(read, counted->counter, written);
      if (!tile || tile_of(read, tiles) != nullptr) return;
      const int size = tile->pitch() * layout.depth;
      if (!memory.reserve(size)) return;
      tile->floats = module.add_variable(read.variable->name + "_tile", Type::f32, {size}, AddressSpace::shared);
      tile->floats->fact = read.fact;
      storage[tile->floats] = module.add_variable(tile->floats->name, Type::f32x4, {size / 4}, AddressSpace::shared);
      module.report(Severity::remark, read.span, "the workgroup shares this read in shared memory");
      tiles.push_back(std::move(*tile));
    };
    for (const Stmt& stmt : loop.body) {
      if (!is_loop(stmt)) for_each_certain_read(stmt.value, consider);
    }
    return tiles;
  }

  [[nodiscard]] std::optional<SharedTile> tile_for(const Expr& read, Variable* counter,
                                                   const VariableSet& written) const {
    if (read.variable->space != AddressSpace::input || read.type != Type::f32 || !read.is_inside) return std::nullopt;
    // A lane fetches for other lanes and for later turns, so it must be able to work out their addresses.
    const auto is_unknown = [&](const Expr& e) {
      const Variable* v = e.variable;
      return e.is_scalar_load() && v != counter && v->space != AddressSpace::thread &&
             (written.contains(v) || (dependence.of(v) & x_and_y) != 0);
    };
    const auto address = address_of(module, read);
    const Axes axes = dependence.of(read) & x_and_y;
    if (!address || address->factor_of(counter) == 0 || axes == x_and_y || any_node(read, is_unknown))
      return std::nullopt;
    // There must also be several lanes that make the same read.
    if (axes == 0) return layout.invocations() > 1 ? std::optional(SharedTile{read}) : std::nullopt;
    const int axis = axes == 1 ? 0 : 1;
    if (layout.lanes.at(1 - axis) == 1 || layout.tile(axis) % 4 != 0) return std::nullopt;
    return SharedTile{read, axis, layout.tile(axis),
                      std::abs(address->factor_of(counter)) < std::abs(address->factor_of(module.thread.at(axis)))};
  }

  /// Deals each tile's quads out to the invocations in turn, as cards are dealt. Gives this invocation's hand.
  std::vector<Quad> deal_quads(Builder& code, const std::vector<SharedTile>& tiles, Variable* counter) const {
    std::vector<Quad> quads;
    for (const SharedTile& tile : tiles) {
      const int count = tile.columns * layout.depth / 4;
      for (int first = 0; first < count; first += layout.invocations()) {
        const int end = first + layout.invocations();
        const Expr number = with_fact(position.local + first, Fact::whole(first, end));
        quads.push_back(tile.axis ? quad_in_row(code, tile, counter, number)
                                  : quad_in_column(code, tile, counter, number));
        quads.back().exists = end <= count ? boolean(true) : number < count;
      }
    }
    for (Quad& quad : quads) {
      while (quad.registers.size() < 4) quad.registers.push_back(code.var("fetched", constant(Type::f32, 0)));
    }
    return quads;
  }

  /// Four columns of one turn. Quads are numbered so that neighbouring lanes read neighbouring elements of the input.
  Quad quad_in_row(Builder& code, const SharedTile& tile, Variable* counter, const Expr& number) const {
    const int across = tile.columns / 4;
    const Expr row = code.var("fetchRow", tile.turns_are_adjacent ? number % layout.depth : number / across);
    const Expr in_row = code.var("fetchQuad", tile.turns_are_adjacent ? number / layout.depth : number % across);
    const int quads_in_row = tile.pitch() / 4;
    Quad quad{.destination = element(storage.at(tile.floats), row * quads_in_row + in_row)};
    const Expr read = replaced(tile.read, counter, load(counter) + row);
    for (int i = 0; i < 4; ++i) {
      const Expr thread = position.corner.at(*tile.axis) + (in_row * 4 + i);
      quad.reads.push_back(replaced(read, module.thread.at(*tile.axis), thread));
    }
    return quad;
  }

  /// Four turns of a tile that has a single column.
  Quad quad_in_column(Builder& code, const SharedTile& tile, Variable* counter, const Expr& number) const {
    const Expr place = code.var("fetchRow", number);
    Quad quad{.destination = element(storage.at(tile.floats), place)};
    for (int i = 0; i < 4; ++i) quad.reads.push_back(replaced(tile.read, counter, load(counter) + place * 4 + i));
    return quad;
  }

  static const SharedTile* tile_of(const Expr& read, const std::vector<SharedTile>& tiles) {
    const auto found = std::ranges::find_if(tiles, [&](const SharedTile& tile) { return same_code(tile.read, read); });
    return found != tiles.end() ? &*found : nullptr;
  }

  /// The loop, with each read that has a tile taken from that tile's row.
  [[nodiscard]] Stmt reading_tiles(Stmt loop, const std::vector<SharedTile>& tiles, const Expr& row) const {
    for_each_expr(loop.body, [&](Expr& e) {
      const SharedTile* tile = tile_of(e, tiles);
      if (tile == nullptr) return;
      const Expr column =
          tile->axis ? load(module.thread.at(*tile->axis)) - position.corner.at(*tile->axis) : integer(0);
      e = element(tile->floats, row * tile->pitch() + column);
    });
    return loop;
  }

  Module& module;
  const Tiles& layout;
  const Position& position;
  Dependence dependence;
  Dependence divergence;  ///< As the target judges it, for placing barriers.
  SharedMemory memory{module.target};
  TileStorage storage{};
};

}  // namespace

TileStorage share_tiles(Module& module, Block& code, const Tiles& layout, const Position& position) {
  if (layout.depth == 0) return {};
  // A local array may become a module's private variable, which WGSL takes to differ between invocations.
  const Axes of_arrays = module.target.dialect == Dialect::wgsl ? x_and_y : 0;
  SharedTiler tiler{module, layout, position, Dependence(code), Dependence(code, 0, of_arrays)};
  // The votes of if_convert() are in shared memory already.
  VariableSet votes;
  for_each_mention(code, [&](const Expr& e) {
    if (e.variable->space == AddressSpace::shared && votes.insert(e.variable).second) tiler.memory.reserve(1);
  });
  tiler.visit(code);
  return tiler.storage;
}

}  // namespace kernelc::passes
