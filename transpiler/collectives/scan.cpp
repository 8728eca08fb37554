// The running totals of a block, by Blelloch's method. They use the same tree as a sum does: what comes before a value
// is the sum of the whole branches to its left, the largest first.
//
//   before v7:  (((v0 + v1) + (v2 + v3)) + (v4 + v5)) + v6
//
// That order does not depend on the size of a block, so a kernel that only gathers can give the same bits.
#include "collectives/blocks.hpp"

namespace kernelc::collectives {
namespace {

/// The levels of the tree over some values, from the values themselves up to their total.
std::vector<std::vector<Expr>> sum_tree(Builder& code, std::vector<Expr> values) {
  std::vector<std::vector<Expr>> levels{std::move(values)};
  while (levels.back().size() > 1) {
    const std::vector<Expr>& below = levels.back();
    std::vector<Expr> sums(below.size() / 2);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = code.let("sum", below[2 * i] + below[2 * i + 1]);
    levels.push_back(std::move(sums));
  }
  return levels;
}

/// `start` plus the totals of all the earlier lanes.
Expr sum_of_earlier_lanes(BlockMain& main, const Expr& total, Expr start) {
  Builder& code = main.code;
  // The lanes' tree is stored as a heap is: node n has the children 2n and 2n + 1, and the lanes are the leaves.
  const passes::PaddedArray nodes(code.module, "nodes", total.type, 2 * main.lanes);
  const Expr leaf = code.let("leaf", main.local + main.lanes);
  code.set(nodes[leaf], total);
  code.barrier();
  for (int width = main.lanes; width > 2;) {
    const int radix = std::min(width / 2, 16);
    width /= radix;
    code.when(main.local < width, [&] {
      const Expr top = code.let("top", main.local + width);
      std::vector<Expr> children(radix);
      for (int i = 0; i < radix; ++i) children[i] = code.let("child", nodes[top * radix + i]);
      const auto levels = sum_tree(code, std::move(children));
      for (const std::vector<Expr>& level : std::span(levels).subspan(1)) {
        const auto count = static_cast<int>(level.size());
        for (int i = 0; i < count; ++i) code.set(nodes[top * count + i], level[i]);
      }
    });
    code.barrier();
  }
  for (int span = main.lanes / 2; span > 0; span /= 2) {
    const Expr node = code.let("node", leaf / span);
    const Expr with_sibling = code.let("sum", start + nodes[node ^ 1]);
    start = code.let("before", select(equal(node & 1, 1), with_sibling, start));
  }
  return start;
}

}  // namespace

std::vector<Expr> exclusive_sums(BlockMain& main, const std::vector<Expr>& values, Expr start) {
  const auto levels = sum_tree(main.code, values);
  std::vector<Expr> before{sum_of_earlier_lanes(main, levels.back().front(), std::move(start))};
  for (auto level = levels.rbegin() + 1; level != levels.rend(); ++level) {
    std::vector<Expr> below;
    for (std::size_t i = 0; i < before.size(); ++i)
      below.insert(below.end(), {before[i], main.code.let("before", before[i] + (*level)[2 * i])});
    before = std::move(below);
  }
  return before;
}

void write_scan(Module& module, const BlockShader& shader) {
  const Type type = type_for(shader.computed);
  BlockMain main(module, shader, shader.block / BlockMain::values_each, type_for(shader.element));
  Builder& code = main.code;
  const Expr includes_own = not_equal(main.add_integer("includesOwn"), 0);
  Expr offset = constant(type, 0);
  if (shader.has_last_argument)
    offset = code.let("offset", element(main.add_array("offsets", shader.computed, type), main.group));
  Variable* totals = main.add_output("result", shader.computed, type);

  // What is read past the row's end comes after every total that is stored, and so changes none.
  const passes::PaddedArray tile(module, "tile", type, shader.block);
  const std::vector<Expr> values =
      main.to_blocked(tile, [&](const Expr& place) { return convert(type, main.read(main.values, place)); });
  const std::vector<Expr> before = exclusive_sums(main, values, offset);
  for (int i = 0; i < BlockMain::values_each; ++i)
    code.set(tile[main.blocked(i)], select(includes_own, code.let("sum", before[i] + values[i]), before[i]));
  code.barrier();
  for (int i = 0; i < BlockMain::values_each; ++i) {
    code.when(main.striped(i) < main.size,
              [&] { code.set(element(totals, main.start + main.striped(i)), tile[main.striped(i)]); });
  }
}

}  // namespace kernelc::collectives
