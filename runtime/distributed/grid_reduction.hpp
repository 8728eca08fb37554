// A split run that reduces its cells. Each piece folds its own as soon as it has made them, so the grid is never
// stored.
//
// A sum must add the same blocks as a whole run does, and a piece may end within a block. The cells of such a **seam**
// are put together from the pieces on both sides, and folded last.
//
//   cells    |---piece---|-----piece-----|--piece--|
//   blocks   [ ][ ][ ][ seam ][ ][ ][ ][ seam ][ ][seam]
#pragma once

#include "distributed/batches.hpp"
#include "distributed/partition.hpp"

namespace kernelc::runtime {

class GridReduction {
 public:
  /// The most cells that a piece should have.
  static constexpr std::int64_t piece_cells = std::int64_t{1} << 24;

  /// The run's one output is the answer, and its variant gives the cells.
  GridReduction(Cluster& cluster, const Run& run, const Partition& partition);

  /// Room for the cells of a piece. Throws LimitError.
  [[nodiscard]] Slab make_cells(const Partition::Piece& piece) const;
  /// Has the piece's job, which fills `cells`, go on to fold them.
  void add_piece(Job& job, const Partition::Piece& piece, const Slab& cells) const;
  /// Call this once those jobs have been performed.
  void finish() const;

 private:
  static constexpr std::int64_t block = 8192;

  [[nodiscard]] Lines blocks_in(DeviceArray* cells, std::int64_t count, std::int64_t length) const;

  Cluster& cluster_;
  const Run& run_;
  const Partition& partition_;
  Fold fold_;
  Element cell_;
  std::int64_t row_cells_;
  std::optional<Winners> winners_;   ///< For argmin and argmax, which need none of the rest.
  std::vector<std::int64_t> seams_;  ///< Their numbers among the blocks, ascending.
  std::shared_ptr<ArrayState> seam_cells_;
  std::shared_ptr<ArrayState> partials_;  ///< One for each block.
};

}  // namespace kernelc::runtime
