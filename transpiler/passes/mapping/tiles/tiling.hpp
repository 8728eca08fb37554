// Builds the code that one layout gives, and the `main` around it.
#pragma once

#include <optional>

#include "passes/mapping/cost.hpp"
#include "passes/mapping/tiles/shared_tiles.hpp"

namespace kernelc::passes::schedule {

struct Tiling {
  Layout layout;
  Box box;  ///< The cells that the tiles cover. The last tile on an axis may overlap the one before it.
  Extent tiles{};
  ir::Variable* number = nullptr;  ///< The tile's, which `main` sets.
  std::array<ir::Expr, 3> first;   ///< The thread coordinates of an invocation's first cell.
  ir::Block code;
  Staged staged;
  Work work;

  [[nodiscard]] std::int64_t tile_count() const { return tiles[0] * tiles[1] * tiles[2]; }
};

/// `cell` is one cell's code for the interior, ending in its stores. Gives nothing where the layout does not suit it.
std::optional<Tiling> build_tiling(ir::Module& module, const ir::Block& cell, const Box& interior,
                                   const Layout& layout);

/// For code that can fail the run; see ir::FaultMode.
void repeat_failed_cells(ir::Module& module, Tiling& tiling);

/// The first workgroups take the cells around the tiles, one each, through the plain kernel.
void write_tiled_main(ir::Module& module, Tiling tiling);

}  // namespace kernelc::passes::schedule
