// Running totals: the total of each block, then the running totals of those, and from each of them its block's own.
// That reads the array twice. In a single pass, the order of a sum would depend on which workgroup finished first.
#include "collectives/lines.hpp"

namespace kernelc::runtime {

DeviceArray running_totals(Engine& engine, const Lines& rows, const Fold& fold, bool includes_own) {
  const bool checks = needs_check(rows, fold, rows.length);
  constexpr int tile_bytes = 16384;
  const auto largest_block = static_cast<int>(tile_bytes / info(fold.result).bytes);
  // WebGPU promises no more shared memory than such a tile's, which leaves none for its padding.
  const bool has_room = engine.capabilities.target.limits.shared_bytes >= 2 * tile_bytes;
  const int block = checks ? chunk_size : block_size(engine, rows, fold, has_room ? largest_block : largest_block / 2);
  const std::int64_t blocks = divide_up(rows.length, block);

  std::vector<Operand> operands{rows.values(), rows.length, std::int64_t{includes_own ? 1 : 0}};
  std::optional<DeviceArray> offsets;
  if (blocks > 1) {
    Fold of_blocks = fold;
    if (!checks) of_blocks.must_be_exact = nullptr;
    DeviceArray totals = fold_blocks(engine, rows, of_blocks, block);
    offsets = running_totals(engine, rows.in(totals, blocks), of_blocks, false);
    operands.emplace_back(*offsets);
  }
  const std::int64_t count = rows.array->count();
  if (block == chunk_size) {
    operands.insert(operands.begin(), Operand(checks ? "addExactly" : "add"));
    if (!offsets) operands.emplace_back();
    return run_library(engine, "runningTotal", {.threads = count, .result = fold.result, .caller = fold.must_be_exact},
                       operands);
  }
  const BlockShader shader{.kind = BlockShader::Kind::scan,
                           .block = block,
                           .element = rows.array->element,
                           .computed = fold.result,
                           .has_last_argument = offsets.has_value()};
  return std::move(run_blocks(engine, shader, rows.outer * blocks, count, operands).front());
}

}  // namespace kernelc::runtime
