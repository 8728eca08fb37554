// Puts a split into words.
#include <fmt/format.h>

#include <algorithm>

#include "distributed/cluster.hpp"
#include "distributed/partition.hpp"

namespace kernelc::runtime {

namespace {

/// Counts the halo: the rows of a window that another member holds. If there is only one member, it counts the rows
/// outside the slab that holds the most of the window.
std::int64_t rows_from_afar(const Window& window, DeviceArray& array, const Members& members, int member) {
  std::int64_t near = 0;
  for (const Slab& slab : slabs_of(array)) {
    const Rows own{slab.first / array.row_size(), (slab.first + slab.count) / array.row_size()};
    std::int64_t shared = 0;
    for (const Rows& rows : window)
      shared += std::max<std::int64_t>(0, std::min(rows.end, own.end) - std::max(rows.first, own.first));
    if (slab.member == member) near = members.count() > 1 ? near + shared : std::max(near, shared);
  }
  return rows_in(window) - near;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Diagnostic explain(const Partition& partition, const Members& members, const Run& run) {
  using enum Partition::Input::Source;
  const std::string_view member = members.ranks() != nullptr ? "rank" : "device";
  Diagnostic remark{.severity = Severity::remark, .location = run.variant->owner.entry().location};
  std::int64_t halo_bytes = 0;
  std::string besides;
  for (std::size_t i = 0; i < run.inputs.size(); ++i) {
    if (run.inputs[i] == nullptr || run.inputs[i]->split == nullptr) continue;
    DeviceArray& array = *run.inputs[i];
    const std::string& name = run.variant->plain.reflection().inputs[i].name;
    Location at;
    std::int64_t deepest = 0;
    for (const Partition::Piece& piece : partition.pieces) {
      const Partition::Input& input = piece.inputs[i];
      const std::int64_t rows =
          input.source == gathered ? rows_from_afar(input.footprint.touched, array, members, piece.member) : 0;
      if (at.line == 0 || rows > deepest) at = input.footprint.widest;
      deepest = std::max(deepest, rows);
      halo_bytes += rows * array.row_bytes();
      if (input.source == gathered)
        halo_bytes += rows_from_afar(input.footprint.written, array, members, piece.member) * array.row_bytes();
    }
    std::string how = deepest > 0 ? "a halo of up to " + counted(deepest, "row") : "no halo";
    if (const Partition::Input& input = partition.pieces.front().inputs[i]; input.source == replica) {
      const std::int64_t bytes = rows_in(input.held) * array.row_bytes();
      how = fmt::format("each {} gets a copy of {}, which any thread may read", member,
                        counted(rows_in(input.held), "row"));
      if (members.count() > 1)
        besides += fmt::format(", and {} more whenever '{}' has changed", bytes * (members.count() - 1), name);
    }
    remark.notes.push_back(
        {at, fmt::format("'{}' is in {}: {}", name, counted(std::ssize(array.split->slabs), "slab"), how)});
  }
  const auto edges = std::ranges::count_if(partition.pieces, &Partition::Piece::is_edge);
  remark.message = fmt::format("split: {} in {}{} on {}; a step exchanges {} bytes of halos{}",
                               counted(partition.pieces.back().rows.end, "row"),
                               counted(std::ssize(partition.pieces) - edges, "slab"),
                               edges > 0 ? fmt::format(", with {},", counted(edges, "edge")) : "",
                               counted(members.count(), member), halo_bytes, besides);
  return remark;
}

}  // namespace kernelc::runtime
