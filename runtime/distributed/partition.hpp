// How a run is cut into pieces, along the grid's outermost axis.
//
// Most of a slab's rows read only that slab, so they run on it where it lies. The few rows at each end also read a
// neighbour's, the halo. They are pieces of their own, which run on small copies:
//
//   rows of the grid    0 | 1 .. 498 | 499        500 | 501 .. 998 | 999
//   its window      999,0,1 | slab 0 | 498..500   499..501 | slab 1 | 998,999,0
//
// So no step copies a whole slab, an array needs no room for halos, and the interior can run while they travel.
#pragma once

#include "distributed/members.hpp"
#include "kernelc/footprint.hpp"
#include "shaders/launch.hpp"

namespace kernelc::runtime {

struct Partition {
  /// How a piece gets one of the run's arguments.
  struct Input {
    enum class Source {
      none,      ///< It is no array.
      slab,      ///< It is bound where it lies.
      replica,   ///< Every piece has the same window, of which each member keeps a copy.
      gathered,  ///< Its window is copied for this piece, and what the piece writes is copied back.
    };

    Source source = Source::none;
    std::size_t slab = 0;
    Window held{};  ///< The rows that are bound.
    Footprint footprint{};
  };

  struct Piece {
    int member = 0;
    Rows rows;  ///< Of the run's region.
    bool is_edge = false;
    std::vector<Input> inputs{};
  };

  Call call;                    ///< The one that it was made for.
  std::int64_t most_cells = 0;  ///< In a piece, unless one row has more.
  std::vector<Piece> pieces{};
  std::vector<int> windows{};  ///< For Signature::windows.
};

/// It serves every run of the variant with the same footprints. Throws CompileError at an access that prevents it.
Partition partition_run(const Members& members, Footprints& footprints, const Run& run, std::int64_t most_cells);

/// The call with only these rows of its region.
Call call_for_rows(Call call, int grid_rank, Rows rows);

/// For the user who asks: the split, and the bytes that a run exchanges.
Diagnostic explain(const Partition& partition, const Members& members, const Run& run);

}  // namespace kernelc::runtime
