// Memory: arrays as gpu.js reads them. It has no rows. It gives the indices that are written to an array's last axes,
// and reads the cells end to end. For an array of the shape [depth][height][width]:
//
//   a[i]        a[floor(i / width / height)][floor(i / width) % height][i % width]
//   a[i][x]     a[floor(i / height)][i % height][x]
//
// JavaScript's rows must still work, as in `const row = a[y]; row[x]`. So each such read is guessed to be flat, and
// becomes a row in the next round if the kernel uses it as an array.
#include "lower/operators.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

bool has_part_taken(const Node& node) {
  const Kind use = node.parent->kind;
  return syntax::is_first_child(node) && (use == Kind::index || use == Kind::member);
}

bool is_tested_for_truth(const Node& node) {
  const Node& use = *node.parent;
  switch (use.kind) {
    case Kind::unary: return use.text == "!";
    case Kind::binary:
      return (use.text == "&&" || use.text == "||") && (syntax::is_first_child(node) || is_tested_for_truth(use));
    case Kind::for_: return use.children[1] == &node;
    case Kind::conditional:
    case Kind::if_:
    case Kind::while_:
    case Kind::do_while: return syntax::is_first_child(node);
    default: return false;
  }
}

}  // namespace

std::optional<Value> Memory::read_as_gpujs(const Value& found, Site site) {
  const Cell* innermost = innermost_cell(found);
  if (innermost == nullptr || innermost->store->indexing == Indexing::javascript) return std::nullopt;
  const Node& node = *site.node;
  const Store& store = *innermost->store;
  const ir::Variable& array = *store.variable;
  const bool has_vectors = store.indexing == Indexing::gpujs_vectors;
  const int missing = array.rank() - static_cast<int>(has_vectors) - static_cast<int>(innermost->indices.size());
  const Finding in_full{.topic = Finding::indexed_in_full, .name = store.name};
  if (missing <= 0 && !innermost->indices.empty()) inference.learn(in_full);
  if (has_part_taken(node) || missing < 0) return std::nullopt;
  if (missing == 0) {
    const bool copies = has_vectors && inference.holds({.topic = Finding::written_vector, .name = store.name});
    return copies ? std::optional(copy_of_vector(found, site, -1)) : std::nullopt;
  }
  // In `if (a[y]) sum += a[y][x]`, the test is for the row.
  if (innermost->indices.empty() || (is_tested_for_truth(node) && inference.holds(in_full))) return std::nullopt;
  const int guess = inference.flat_read_at(site);
  if (inference.guess(guess, {}).rank > 0) return std::nullopt;

  Value cell = found;
  for (int axis = 0; axis < missing; ++axis) cell = Value(cell.parts().front());
  for_each_cell(cell, [&](Cell& place, int /*height*/) {
    for (int axis = missing; axis > 0; --axis) {
      const Expr position = settle(place.indices.front(), "position");
      const Expr length =
          array.shape.at(axis) != 0 ? ir::number(array.shape.at(axis)) : read(module.length(array, axis).variable);
      const Expr outer =
          settle(rounded(Op::floor, arithmetic(Op::divide, position, length, node.span), node.span), "row");
      place.indices.front() =
          arithmetic(Op::to_index, arithmetic(Op::remainder, position, length, node.span), node.span);
      place.indices.insert(place.indices.begin(), arithmetic(Op::to_index, outer, node.span));
    }
  });
  if (has_vectors) return copy_of_vector(std::move(cell), site, guess);
  Scalar number = fetch_cell(*cell.as<Cell>(), node.span);
  number.guess = guess;
  return number;
}

Value Memory::copy_of_vector(Value vector, Site site, int guess) {
  std::vector<Value> numbers = elements(std::move(vector), site.node->span);
  for (Value& number : numbers) number.as<Scalar>()->guess = guess;
  return literal_of(Tuple{std::move(numbers)}, site);
}

}  // namespace kernelc::lower
