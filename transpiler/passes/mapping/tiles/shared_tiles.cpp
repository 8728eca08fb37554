// A read that moves with a loop but not with one of the workgroup's axes is made again by every lane along that axis.
// So the loop is cut into chunks of Tiles::depth turns. For each chunk, the workgroup first copies the elements that it
// will need into a tile in shared memory, each of them once, and the turns then read the tile:
//
//   before: loop k { sum += a[y][k] * b[k][x] }
//   after:  loop chunk { copy into as and bs; barrier; loop k { sum += as[k][y] * bs[k][x] }; barrier }
//
// With Tiles::prefetch each tile has two buffers. The next chunk is fetched while the turns read one, and then goes
// into the other, so that one barrier is enough.
#include <numeric>

#include "ir/analysis/affine.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// One way in which a read moves through its array during a chunk.
struct Dimension {
  /// The loop's counter, an inner loop's, or a thread axis. Null for the step between reads such as w[k][0] and
  /// w[k][1].
  Variable* variable = nullptr;
  int extent = 1;
  std::int64_t stride = 0;  ///< In the array.
  int pitch = 1;            ///< In the tile.

  [[nodiscard]] std::int64_t distance() const { return std::abs(stride); }
};

/// A box of an array's elements. Its first dimension is a multiple of four long, and lies side by side in the tile.
struct SharedTile {
  Expr read;  ///< The one with the lowest address.
  Affine address;
  std::vector<Dimension> dimensions;
  int size = 0;
  Variable* elements = nullptr;  ///< With Tiles::prefetch, two buffers of that size.

  [[nodiscard]] bool moves_like(const Expr& other_read, const Affine& other) const {
    return other_read.variable == read.variable && other_read.type == read.type && other.terms == address.terms;
  }

  /// Which of the tile's reads has this address, if any has.
  [[nodiscard]] std::optional<int> number_of(const Expr& other_read, const Affine& other) const {
    if (!moves_like(other_read, other)) return std::nullopt;
    const auto reads = std::ranges::find(dimensions, nullptr, &Dimension::variable);
    for (int i = 0; i < reads->extent; ++i) {
      if (other.constant == address.constant + i * reads->stride) return i;
    }
    return std::nullopt;
  }
};

/// Four elements that stand side by side in a tile. One invocation copies them there, by way of registers.
struct Quad {
  const SharedTile* tile = nullptr;
  Expr place;                 ///< In the tile, counted in fours.
  std::vector<Expr> reads{};  ///< Of the array. In them, the loop's counter stands for the chunk's first turn.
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

std::optional<Counted> as_unbroken(const Stmt& loop) {
  return has_own_jump(loop.body, Stmt::Kind::break_) ? std::nullopt : as_counted(loop);
}

/// Joins the tiles whose addresses differ only by equal steps, as the taps of an unrolled filter do.
std::vector<SharedTile> joined(std::vector<SharedTile> singles) {
  std::ranges::stable_sort(singles, {}, [](const SharedTile& tile) { return tile.address.constant; });
  std::vector<SharedTile> tiles;
  for (SharedTile& single : singles) {
    const auto takes = [&](SharedTile& tile) {
      if (!tile.moves_like(single.read, single.address)) return false;
      if (tile.number_of(single.read, single.address)) return true;
      Dimension& reads = tile.dimensions.front();
      const std::int64_t offset = single.address.constant - tile.address.constant;
      if (reads.extent == 1) reads.stride = offset;
      if (offset != reads.extent * reads.stride) return false;
      ++reads.extent;
      return true;
    };
    if (std::ranges::none_of(tiles, takes)) tiles.push_back(std::move(single));
  }
  return tiles;
}

/// Orders the dimensions and gives each its pitch. Gives the tile's size.
int lay_out(std::vector<Dimension>& dimensions) {
  // A block's cells want neighbouring columns together, so a thread axis comes first. The others keep their order.
  std::ranges::stable_sort(dimensions, {}, [](const Dimension& d) {
    const bool is_axis = d.variable != nullptr && d.variable->space == AddressSpace::thread;
    return std::tuple(d.extent == 1, !is_axis, d.distance());
  });
  const auto first = std::ranges::find_if(dimensions, [](const Dimension& d) { return d.extent % 4 == 0; });
  std::rotate(dimensions.begin(), first, first + 1);
  // Lanes that fetch along another dimension would all write to one memory bank, but for the padding.
  const bool is_transposed = std::ranges::any_of(
      dimensions, [&](const Dimension& d) { return d.extent > 1 && d.distance() < dimensions.front().distance(); });
  std::int64_t size = 1;
  for (Dimension& dimension : dimensions) {
    dimension.pitch = static_cast<int>(size);
    size = std::min<std::int64_t>(size * dimension.extent + (size == 1 && is_transposed ? 4 : 0), max_axis);
  }
  return static_cast<int>(size);
}

struct SharedTiler {
  /// Goes only where the whole workgroup goes the same way, since all of it must reach each barrier.
  void visit(Block& block) {
    Block out;
    Builder code(module, out);
    for (Stmt& stmt : block) {
      if (!stmt.assigns() && (divergence.of_control(stmt) & layout.tiled_axes()) == 0) {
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
    std::vector<Quad> quads;
    for (const SharedTile& tile : tiles) deal_quads(code, tile, counted.counter, quads);
    const auto fetch = [&](const Expr& first_turn) {
      for (const Quad& quad : quads) {
        for (int i = 0; i < 4; ++i) code.set(quad.registers[i], replaced(quad.reads[i], counted.counter, first_turn));
      }
    };
    const auto fill = [&](const Expr& buffer) {
      for (const Quad& quad : quads) store(code, quad, buffer);
      code.barrier();  // No lane may read a tile until all have filled it.
    };
    const auto run = [&](const Expr& chunk, const Expr& buffer) {
      add_counted(code, depth, loop.span, [&](const Expr& row) {
        add_turn(code, reading_tiles(loop, tiles, buffer, row), chunk * depth + row);
      });
    };
    if (layout.prefetch) {
      fetch(integer(0));
      fill(integer(0));
    }
    add_counted(code, chunks, loop.span, [&](const Expr& chunk) {
      if (layout.prefetch) {
        // The last chunk is fetched twice. A branch would stop the driver from spreading the reads among the turns.
        fetch(code.var("nextChunk", minimum(chunk + 1, chunks - 1)) * depth);
        const Expr buffer = code.var("inUse", chunk & 1);
        run(chunk, buffer);
        fill(1 - buffer);
      } else {
        fetch(chunk * depth);
        fill(integer(0));
        run(chunk, integer(0));
        code.barrier();  // No lane may fill a tile again until all have read it.
      }
    });
    // The turns that make no whole chunk read the input itself.
    add_counted(code, counted.turns % depth, {},
                [&](const Expr& turn) { add_turn(code, loop, turn + chunks * depth); });
  }

  /// Tiles for the reads of a counted loop that can have one, while there is room.
  std::vector<SharedTile> choose_tiles(const Stmt& loop) {
    const auto counted = as_unbroken(loop);
    if (!counted || counted->turns < layout.depth) return {};
    std::vector<SharedTile> singles;
    find_reads(loop.body, {{counted->counter, layout.depth}}, writes_of(loop.body), singles);
    std::vector<SharedTile> tiles;
    for (SharedTile& tile : joined(std::move(singles))) {
      const Type type = tile.read.type;
      tile.size = lay_out(tile.dimensions);
      if (tile.size > memory.room) continue;
      const int size = layout.prefetch ? 2 * tile.size : tile.size;
      if (!memory.reserve(type == Type::f64 ? 2 * size : size)) continue;
      tile.elements = module.add_variable(tile.read.variable->name + "_tile", type, {size}, AddressSpace::shared);
      tile.elements->fact = tile.read.fact;
      storage[tile.elements] =
          type == Type::f32 ? module.add_variable(tile.elements->name, Type::f32x4, {size / 4}, AddressSpace::shared)
                            : nullptr;
      module.report(Severity::remark, tile.read.span, "the workgroup shares this read in shared memory");
      tiles.push_back(std::move(tile));
    }
    return tiles;
  }

  /// Adds a tile for each read that every turn makes, also within inner loops that are too short to have chunks.
  void find_reads(const Block& body, const std::vector<Counted>& loops, const VariableSet& written,
                  std::vector<SharedTile>& tiles) const {
    for (const Stmt& stmt : body) {
      if (!is_loop(stmt)) {
        for_each_certain_read(stmt.value, [&](const Expr& read) {
          if (auto tile = tile_for(read, loops, written)) tiles.push_back(std::move(*tile));
        });
      } else if (const auto inner = as_unbroken(stmt); inner && inner->turns < layout.depth) {
        std::vector<Counted> nest = loops;
        nest.push_back(*inner);
        find_reads(stmt.body, nest, written, tiles);
      }
    }
  }

  [[nodiscard]] std::optional<SharedTile> tile_for(const Expr& read, const std::vector<Counted>& loops,
                                                   const VariableSet& written) const {
    const bool is_number =
        read.type == Type::f32 || (read.type == read.variable->type && (is_word(read.type) || read.type == Type::f64));
    if (read.variable->space != AddressSpace::input || !is_number || !read.is_inside) return std::nullopt;
    const auto address = address_of(module, read);
    if (!address || address->factor_of(loops.front().counter) == 0) return std::nullopt;
    SharedTile tile{read, *address, {Dimension{}}};
    int axes = 0;
    int readers = layout.invocations();
    for (const auto& [variable, stride] : address->terms) {
      if (const auto loop = std::ranges::find(loops, variable, &Counted::counter); loop != loops.end()) {
        tile.dimensions.push_back({variable, loop->turns, stride});
      } else if (variable->space == AddressSpace::thread && layout.tile(variable->index) > 1) {
        tile.dimensions.push_back({variable, layout.tile(variable->index), stride});
        readers /= layout.lanes.at(variable->index);
        ++axes;
      } else if (written.contains(variable) || (dependence.of(variable) & layout.tiled_axes()) != 0) {
        return std::nullopt;  // A lane could not work out the addresses of other lanes and of later turns.
      }
    }
    return axes <= 1 && readers > 1 ? std::optional(std::move(tile)) : std::nullopt;
  }

  /// Deals a tile's quads out to the invocations in turn, as cards are dealt, and adds this invocation's to its hand.
  /// They are numbered in the array's order, so that neighbouring lanes read neighbouring elements.
  void deal_quads(Builder& code, const SharedTile& tile, Variable* counter, std::vector<Quad>& hand) const {
    std::vector<Dimension> dimensions = tile.dimensions;
    const std::int64_t step = dimensions.front().stride;
    dimensions.front() = {dimensions.front().variable, dimensions.front().extent / 4, 4 * step, 4};
    std::ranges::stable_sort(dimensions, {}, &Dimension::distance);
    const int count = std::transform_reduce(dimensions.begin(), dimensions.end(), 1, std::multiplies{},
                                            std::mem_fn(&Dimension::extent));
    Variable* flat = module.copy_variable(*tile.read.variable);
    flat->shape = {0};
    for (int first = 0; first < count; first += layout.invocations()) {
      // Invocations that are left over copy the last quad again, which costs less than a branch.
      Expr number = position.local + first;
      if (first + layout.invocations() > count) number = code.var("lastQuad", minimum(std::move(number), count - 1));
      number.fact = Fact::whole(0, count - 1);
      Quad quad{.tile = &tile, .place = integer(0)};
      Expr address = first_address(tile, counter);
      int below = 1;
      for (const Dimension& dimension : dimensions) {
        if (dimension.extent == 1) continue;
        Expr digit = with_fact(number / below, number.fact);
        below *= dimension.extent;
        digit = code.var("fetchAt", below == count ? std::move(digit) : std::move(digit) % dimension.extent);
        address = std::move(address) + digit * integer(dimension.stride);
        quad.place = std::move(quad.place) + digit * integer(dimension.pitch / 4);
      }
      for (int i = 0; i < 4; ++i) {
        quad.reads.push_back(element(flat, address + integer(i * step)));
        quad.reads.back().type = tile.read.type;  // See read_integers_as_floats().
        quad.registers.push_back(code.var("fetched", constant(tile.read.type, 0)));
      }
      hand.push_back(std::move(quad));
    }
  }

  /// Of the tile's first element.
  [[nodiscard]] Expr first_address(const SharedTile& tile, Variable* counter) const {
    Affine rest = tile.address;
    Expr corner = integer(0);
    for (const Dimension& dimension : tile.dimensions) {
      if (dimension.variable == nullptr || dimension.variable == counter) continue;
      rest.terms.erase(dimension.variable);
      if (dimension.variable->space == AddressSpace::thread)
        corner = position.corner.at(dimension.variable->index) * integer(dimension.stride);
    }
    return rest.to_expr() + std::move(corner);
  }

  void store(Builder& code, const Quad& quad, const Expr& buffer) const {
    const Expr place = quad.place + buffer * integer(quad.tile->size / 4);
    if (Variable* vectors = storage.at(quad.tile->elements))
      return code.set(element(vectors, place), make(Op::vector, Type::f32x4, quad.registers));
    for (int i = 0; i < 4; ++i) code.set(element(quad.tile->elements, place * 4 + i), quad.registers[i]);
  }

  /// The loop, with each read that has a tile taken from it. `row` is the turn within the chunk.
  [[nodiscard]] Stmt reading_tiles(Stmt loop, const std::vector<SharedTile>& tiles, const Expr& buffer,
                                   const Expr& row) const {
    const Variable* counter = as_counted(loop)->counter;
    for_each_expr(loop.body, [&](Expr& e) {
      const bool is_read = e.op == Op::load && e.is_inside && e.variable->space == AddressSpace::input;
      const auto address = is_read ? address_of(module, e) : std::nullopt;
      for (const SharedTile& tile : tiles) {
        const auto number = address ? tile.number_of(e, *address) : std::nullopt;
        if (!number) continue;
        Expr place = buffer * tile.size;
        for (const auto& [variable, extent, stride, pitch] : tile.dimensions) {
          Expr along = variable == nullptr ? integer(*number) : variable == counter ? row : load(variable);
          if (variable != nullptr && variable->space == AddressSpace::thread)
            along = std::move(along) - position.corner.at(variable->index);
          place = std::move(place) + std::move(along) * pitch;
        }
        e = with_fact(element(tile.elements, std::move(place)), e.fact);
        return;
      }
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
  const Axes of_arrays = module.target.dialect == Dialect::wgsl ? all_axes : 0;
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
