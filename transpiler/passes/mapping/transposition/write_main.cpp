// Splits a cell's code into the two passes, and writes the `main` that runs them.
#include "passes/cleanup/cleanup.hpp"
#include "passes/mapping/tiles/tiles.hpp"
#include "passes/mapping/transposition/transposition.hpp"

namespace kernelc::passes {
namespace {

struct TwoPasses {
  Function* down_columns = nullptr;
  std::vector<Expr> carried;  ///< What the first pass sets, and the second finds set.
  Function* along_rows = nullptr;
};

Function* add_pass(Module& module, std::string name, Block body) {
  Function* pass = module.add_function(std::move(name));
  pass->body = std::move(body);
  return pass;
}

TwoPasses carry_results(Module& module, Block cell) {
  TwoPasses passes{.down_columns = add_pass(module, "computeCell", std::move(cell))};
  for (int output = 0; output < std::ssize(module.results); ++output) {
    for (int i = 0; i < module.results[output]->element_count(); ++i)
      passes.carried.push_back(result_component(module, output, i));
  }
  return passes;
}

/// Gives each read that is worth carrying a statement and a variable of its own. The first pass is then what those
/// statements need, and the second is what the results need without them.
TwoPasses carry_reads(Module& module, Block cell, std::int64_t row_length) {
  TwoPasses passes;
  std::map<const Variable*, Expr> reads;
  const auto costs = read_costs(module, cell, row_length);
  for_each_expr(cell, [&](Expr& e) {
    if (!costs.contains(&e) || !costs.at(&e).is_worth_carrying()) return;
    module.report(Severity::remark, e.span, "the workgroup makes this read down the columns of a tile");
    Variable* value = module.add_variable("carried", e.type, {}, AddressSpace::result);
    value->is_mutable = true;
    passes.carried.push_back(with_fact(load(value), e.fact));
    reads[value] = std::exchange(e, passes.carried.back());
  });

  Block fetch = cell;
  const std::function<void(const Expr&, Builder&)> set_carried = [&](const Expr& e, Builder& code) {
    if (!reads.contains(e.variable)) return;
    for_each_node(reads.at(e.variable), [&](const Expr& inner) { set_carried(inner, code); });
    code.set(e, reads.at(e.variable));
  };
  insert_before_each(module, fetch, [&](Stmt& stmt, Builder& code) {
    for_each_own_expr(stmt, [&](const Expr& e) { set_carried(e, code); });
  });
  std::map<const Variable*, Variable*> copies;
  for_each_mention(fetch, [&](Expr& e) {
    if (!e.variable->is_private() || reads.contains(e.variable)) return;
    Variable*& copy = copies[e.variable];
    if (copy == nullptr) (copy = module.copy_variable(*e.variable))->space = AddressSpace::local;
    e.variable = copy;
  });
  for (const Expr& value : passes.carried) prepend(fetch, assignment(value.variable, constant(value.type, 0)));
  relabel(module, fetch);
  // A read that has left its place behind `&&` or `?` may need a guard again.
  for_each_mention(fetch, [](Expr& e) { e.is_inside = false; });
  const ThreadsWithin threads(module, region_of(module));
  simplify(module, fetch);
  passes.down_columns = add_pass(module, "fetchCell", std::move(fetch));
  passes.along_rows = add_pass(module, "finishCell", std::move(cell));
  remove_dead_code(*passes.along_rows);
  return passes;
}

/// The last tile on an axis overlaps the one before it, so that no cell needs a test.
Expr tile_start(const Expr& number, int side, std::int64_t length) {
  return length % side == 0 ? number * side : minimum(number * side, integer(length - side));
}

/// Where the rows are the grid's own rows or layers, the column gives some coordinates and the row the others.
Cell cell_in_rows(Builder& code, const Expr& row, const Expr& column, int row_length) {
  const Extent& sizes = code.module.call->extent;
  if (row_length == sizes[0]) {
    const Cell rest = cell_at(code, row, {integer(sizes[1]), integer(sizes[2]), integer(1)});
    return {column, rest[0], rest[1]};
  }
  return region_cell_at(code, code.let("cell", row * row_length + column));
}

}  // namespace

void write_main(Module& module, const schedule::Transposition& transposition) {
  module.report(Severity::remark, module.span, "transposed: " + describe(transposition));
  module.reflection.in_place = false;  // Two tiles may both compute a cell.
  const int row_length = transposition.row_length;
  const int side = transposition.side;
  Block cell = simplified_cell(module).body;
  const TwoPasses passes = transposition.carries_reads ? carry_reads(module, std::move(cell), row_length)
                                                       : carry_results(module, std::move(cell));

  const std::int64_t rows = region_of(module).cells() / row_length;
  module.reflection.fixed_groups = divide_up(row_length, side) * divide_up(rows, side);
  Builder code(module, start_main(module, {transposition.lanes, 1, 1}));
  const Cell number = cell_at(code, code.let("group", group_number(module)),
                              {integer(divide_up(row_length, side)), integer(divide_up(rows, side)), integer(1)});
  const Expr first_column = code.let("firstColumn", tile_start(number[0], side, row_length));
  const Expr first_row = code.let("firstRow", tile_start(number[1], side, rows));
  const auto run_pass = [&](Function* pass, const Expr& row, const Expr& column) {
    Function* kernel = std::exchange(module.kernel, pass);
    run_cell(code, cell_in_rows(code, first_row + row, first_column + column, row_length));
    module.kernel = kernel;
  };
  // In the first pass `lane` is an invocation's row, and `lines` are its columns. In the second they swap.
  const Expr lane = code.let("lane", local_index(module) % side);
  const Expr first_line = code.let("firstLine", local_index(module) / side);
  std::vector<Expr> lines;
  for (int line = 0; line < side; line += transposition.lanes / side) lines.push_back(first_line + line);

  // One more word in each column keeps the lanes that go along a row in different memory banks.
  const int pitch = side + 1;
  std::vector<Variable*> tiles;
  tiles.reserve(passes.carried.size());
  for (const Expr& value : passes.carried)
    tiles.push_back(module.add_variable("tile", value.type, {side * pitch}, AddressSpace::shared));

  // Each pass holds its stores back until its last cell, so that all the cells' reads can be in flight together.
  Block stores;
  for (const Expr& column : lines) {
    run_pass(passes.down_columns, lane, column);
    for (std::size_t i = 0; i < tiles.size(); ++i)
      stores.push_back(assignment(element(tiles[i], column * pitch + lane), code.var("held", passes.carried[i])));
  }
  code.add(std::exchange(stores, {}));
  code.barrier();
  for (const Expr& row : lines) {
    for (std::size_t i = 0; i < tiles.size(); ++i) code.set(passes.carried[i], element(tiles[i], lane * pitch + row));
    if (passes.along_rows != nullptr) run_pass(passes.along_rows, row, lane);
    Block own = code.collect([&] { store_results(code, (first_row + row) * row_length + first_column + lane); });
    for (Stmt& store : own) store.value = code.var("held", std::move(store.value));
    append(stores, std::move(own));
  }
  code.add(std::move(stores));
}

}  // namespace kernelc::passes
