// A read that moves with a loop but not with one of the tile's axes is made again by every lane along that axis. The
// workgroup instead fetches some turns' worth together, into shared memory:
//
//   before: loop k { sum += a[y][k] * b[k][x] }
//   after:  loop chunk { fetch as and bs; barrier; loop k { sum += as[k][y] * bs[k][x] }; barrier }
#pragma once

#include <map>

#include "ir/ir.hpp"
#include "passes/mapping/schedule.hpp"

namespace kernelc::passes::schedule {

/// Where an invocation stands.
struct Position {
  ir::Expr local;                ///< Its number in the workgroup.
  std::array<ir::Expr, 2> tile;  ///< The thread coordinates of the tile's first cell.
};

struct Staged {
  /// The code reads each tile as floats. Its storage is vectors of four.
  std::map<const ir::Variable*, ir::Variable*> storage;
  std::vector<ir::Span> reads;
};

/// For normalised code with no labelled blocks.
Staged stage_reads(ir::Module& module, ir::Block& code, const Layout& layout, const Position& position);

}  // namespace kernelc::passes::schedule
