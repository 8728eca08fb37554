#include "distributed/grid_reduction.hpp"

#include <fmt/format.h>

#include "collectives/reduce.hpp"

namespace kernelc::runtime {

GridReduction::GridReduction(Cluster& cluster, const Run& run, const Partition& partition)
    : cluster_(cluster),
      run_(run),
      partition_(partition),
      fold_{run.reduce.value(), run.outputs.front()->element},
      cell_(run.variant->plain.reflection().outputs.front().element),
      row_cells_(volume(run.call.extent) / partition.pieces.back().rows.end) {
  std::vector<std::int64_t> starts;
  for (const Partition::Piece& piece : partition.pieces) {
    starts.push_back(piece.rows.first * row_cells_);
    const std::int64_t end = piece.rows.end * row_cells_;
    if (end % block != 0 && (seams_.empty() || seams_.back() != end / block)) seams_.push_back(end / block);
  }
  if (gives_position(fold_.kind)) {
    winners_.emplace(cluster, fold_.kind, cell_, 1, std::move(starts));
    return;
  }
  seam_cells_ = cluster.new_array(cell_, {std::ssize(seams_), block});
  partials_ = cluster.new_array(fold_.result, {divide_up(volume(run.call.extent), block)});
}

Slab GridReduction::make_cells(const Partition::Piece& piece) const {
  const std::int64_t count = piece.rows.count() * row_cells_;
  const std::int64_t limit = cluster_.members().buffer_bytes();
  if (count > max_axis || count * static_cast<std::int64_t>(info(cell_).bytes) > limit) {
    throw LimitError(
        fmt::format("a split reduction takes a layer of the grid at a time, and {} cells are past the limit "
                    "of {} bytes for one buffer",
                    row_cells_, limit));
  }
  return cluster_.members().make_slab(piece.member, cell_, {count});
}

Lines GridReduction::blocks_in(DeviceArray* cells, std::int64_t count, std::int64_t length) const {
  return {.array = cells, .outer = count, .length = length, .whole_bits = whole_bits_of_cells(cell_, fold_.result)};
}

void GridReduction::add_piece(Job& job, const Partition::Piece& piece, const Slab& cells) const {
  if (winners_)
    return winners_->add_part(job, {blocks_in(cells.array, 1, cells.count)}, &piece - partition_.pieces.data());
  const std::int64_t first = piece.rows.first * row_cells_;
  const std::int64_t end = first + cells.count;
  if (const Rows whole{divide_up(first, block), end / block}; whole.count() > 0) {
    add_work(job, cluster_.members(), {blocks_in(cells.array, whole.count(), block), whole.first * block - first},
             folding(fold_), {*partials_->object, whole.first, whole.count()});
  }
  for (auto seam = std::ranges::lower_bound(seams_, first / block); seam != seams_.end() && *seam * block < end;
       ++seam) {
    const Rows own{std::max(first, *seam * block), std::min(end, (*seam + 1) * block)};
    add_moves(job.after, cell_, own.count(), {{cells}, own.first - first},
              {slabs_of(*seam_cells_->object), (seam - seams_.begin()) * block + own.first % block});
  }
}

void GridReduction::finish() const {
  DeviceArray& answer = *run_.outputs.front();
  const Members& members = cluster_.members();
  if (winners_) return upload_coordinates(members, winners_->places().front(), run_.call, answer);
  const Work fold = folding(fold_);
  std::vector<Job> jobs;
  for (const std::int64_t seam : seams_) {
    const std::int64_t length = std::min(block, volume(run_.call.extent) - seam * block);
    const Batch batch{blocks_in(seam_cells_->object, 1, length), std::ssize(jobs) * block};
    jobs.push_back(job_for_batch(members, batch, fold, {*partials_->object, seam}));
  }
  perform_jobs(members, std::move(jobs));
  fold_long_lines(cluster_, {.array = partials_->object, .length = partials_->object->count()}, fold, fold_.result,
                  fold, answer);
}

}  // namespace kernelc::runtime
