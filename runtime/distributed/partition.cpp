#include "distributed/partition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "distributed/cluster.hpp"

namespace kernelc::runtime {

namespace {

using Source = Partition::Input::Source;

bool overlap(const Rows& a, const Rows& b) { return a.first < b.end && b.first < a.end; }

class Partitioner {
 public:
  Partitioner(const Members& members, Footprints& footprints, const Run& run, std::int64_t most_cells)
      : members_(members),
        footprints_(footprints),
        run_(run),
        reflection_(run.variant->plain.reflection()),
        partition_{run.call, most_cells} {
    const std::vector<Footprint> of_all = footprints_of({0, rows_});
    const std::vector<Footprint> of_first = footprints_of({0, 1});
    for (std::size_t i = 0; i < run.inputs.size(); ++i) {
      Layout& layout = layouts_.emplace_back();
      if (run.inputs[i] == nullptr || run.inputs[i]->count() == 0) continue;
      const std::int64_t row_size = run.inputs[i]->row_size();
      for (const Slab& slab : slabs_of(*run.inputs[i]))
        layout.slabs.push_back({slab.member, {slab.first / row_size, (slab.first + slab.count) / row_size}});
      if (of_all[i].touched == of_first[i].touched && !reflection_.inputs[i].changed) layout.common = of_first[i];
    }
  }

  Partition make() {
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      if (const auto& common = layouts_[i].common; common && !fits(i, *common)) refuse_as_too_large(i, *common);
    }
    for (const auto& [member, rows] : members_.cut(rows_, parts_each())) add_part(member, rows);
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      share_common_window(i);
      if (reflection_.inputs[i].changed) check_writes(i);
      partition_.windows.push_back(stretches_of(i));
    }
    return std::move(partition_);
  }

 private:
  struct Layout {
    std::vector<Share> slabs;
    std::optional<Footprint> common;  ///< If it does not move with the thread's row, as with an array read at random.
  };

  std::vector<Footprint> footprints_of(Rows rows) {
    return footprints_.of(call_for_rows(run_.call, reflection_.grid_rank, rows));
  }

  /// As many as the array that has the most slabs, so that each part has a slab of every array to itself.
  [[nodiscard]] std::int64_t parts_each() const {
    const double row_cells =
        static_cast<double>(volume(call_for_rows(run_.call, reflection_.grid_rank, {0, 1}).extent));
    std::int64_t parts = 1;
    // Cuts may be rounded to multiples of four rows, which makes a part up to three rows longer than its share.
    const auto most_threads = [&] {
      return static_cast<double>(divide_up(rows_, parts * members_.count()) + 3) * row_cells;
    };
    while (parts < rows_ && most_threads() > static_cast<double>(partition_.most_cells)) parts *= 2;
    for (const Output& output : reflection_.outputs)
      parts = std::max(parts, members_.slabs_each(rows_, row_cells * output.words() * word_bytes));
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      const Layout& layout = layouts_[i];
      if (layout.slabs.empty() || layout.common) continue;
      parts = std::max(
          parts, members_.slabs_each(layout.slabs.back().rows.end, static_cast<double>(run_.inputs[i]->row_bytes())));
    }
    return parts;
  }

  [[nodiscard]] Partition::Piece piece_for(int member, Rows rows) {
    Partition::Piece piece{member, rows};
    for (Footprint& footprint : footprints_of(rows)) {
      const std::size_t i = piece.inputs.size();
      piece.inputs.push_back(input_for(i, member, layouts_[i].common.value_or(std::move(footprint))));
    }
    return piece;
  }

  [[nodiscard]] Partition::Input input_for(std::size_t i, int member, Footprint footprint) const {
    if (run_.inputs[i] == nullptr) return {};
    const std::vector<Share>& slabs = layouts_[i].slabs;
    const Window touched = footprint.touched;
    const auto slab = std::ranges::find_if(slabs, [&](const Share& own) {
      return own.member == member &&
             (touched.empty() || own.rows.contains({touched.front().first, touched.back().end}));
    });
    if (slab != slabs.end())
      return {Source::slab, static_cast<std::size_t>(slab - slabs.begin()), {slab->rows}, std::move(footprint)};
    // A shader needs something bound even for an array that it does not read.
    const Window any_row{{0, slabs.empty() ? 0 : 1}};
    return {Source::gathered, 0, touched.empty() ? any_row : touched, std::move(footprint)};
  }

  [[nodiscard]] bool needs_halo(const Partition::Piece& piece) const {
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      const Partition::Input& input = piece.inputs[i];
      if (input.source == Source::gathered && !layouts_[i].common && !input.footprint.touched.empty()) return true;
    }
    return false;
  }

  /// Finds the interior by trying: it takes more and more rows off each end, until the rest needs no halo.
  void add_part(int member, Rows part) {
    Partition::Piece whole = piece_for(member, part);
    if (!needs_halo(whole)) return add(std::move(whole));
    // On a long 1D grid a row is one cell. Wider edges cost little, and keep the interior aligned to vectors of four.
    const std::int64_t least = reflection_.grid_rank == 1 && part.count() > 1024 ? 4 : 1;
    for (std::int64_t margin = least; 2 * margin < part.count(); margin *= 2) {
      Partition::Piece interior = piece_for(member, {part.first + margin, part.end - margin});
      if (needs_halo(interior)) continue;
      for (const Rows wider : {Rows{part.first, interior.rows.end}, Rows{interior.rows.first, part.end}}) {
        if (Partition::Piece other = piece_for(member, wider); !needs_halo(other)) interior = std::move(other);
      }
      const Rows inner = interior.rows;
      add_edge(member, {part.first, inner.first});
      add(std::move(interior));
      return add_edge(member, {inner.end, part.end});
    }
    add(std::move(whole));
  }

  void add_edge(int member, Rows rows) {
    if (rows.count() == 0) return;
    Partition::Piece edge = piece_for(member, rows);
    edge.is_edge = true;
    add(std::move(edge));
  }

  /// Halves a piece until each of its windows fits in a buffer.
  void add(Partition::Piece piece) {
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      if (fits(i, piece.inputs[i].footprint)) continue;
      if (piece.rows.count() == 1) refuse_as_too_large(i, piece.inputs[i].footprint);
      const std::int64_t middle = std::midpoint(piece.rows.first, piece.rows.end);
      add(piece_for(piece.member, {piece.rows.first, middle}));
      return add(piece_for(piece.member, {middle, piece.rows.end}));
    }
    partition_.pieces.push_back(std::move(piece));
  }

  [[nodiscard]] bool fits(std::size_t i, const Footprint& footprint) const {
    return footprint.touched.empty() ||
           rows_in(footprint.touched) * run_.inputs[i]->row_bytes() <= members_.buffer_bytes();
  }

  void share_common_window(std::size_t i) {
    const std::optional<Footprint>& common = layouts_[i].common;
    const auto is_gathered = [&](const Partition::Piece& piece) { return piece.inputs[i].source == Source::gathered; };
    if (!common || common->touched.empty() || std::ranges::none_of(partition_.pieces, is_gathered)) return;
    for (Partition::Piece& piece : partition_.pieces) piece.inputs[i] = {Source::replica, 0, common->touched, *common};
  }

  /// One member runs its pieces in turn, so each sees what the last wrote. But rows of another member's come back only
  /// at the end, and would then overwrite what any other piece had written to them.
  void check_writes(std::size_t i) const {
    for (const Partition::Piece& piece : partition_.pieces) {
      const Footprint& footprint = piece.inputs[i].footprint;
      for (const Rows& written : footprint.written) {
        for (const auto& [member, own] : layouts_[i].slabs) {
          const Rows away{std::max(written.first, own.first), std::min(written.end, own.end)};
          if (member != piece.member && away.count() > 0 && is_written_by_another(i, away, piece))
            refuse_as_shared(i, footprint);
        }
      }
    }
  }

  [[nodiscard]] bool is_written_by_another(std::size_t i, const Rows& rows, const Partition::Piece& piece) const {
    return std::ranges::any_of(partition_.pieces, [&](const Partition::Piece& other) {
      return &other != &piece && std::ranges::any_of(other.inputs[i].footprint.written,
                                                     [&](const Rows& own) { return overlap(own, rows); });
    });
  }

  [[nodiscard]] int stretches_of(std::size_t i) const {
    if (layouts_[i].slabs.empty()) return 0;
    const Window all{{0, layouts_[i].slabs.back().rows.end}};
    std::size_t most = 0;
    for (const Partition::Piece& piece : partition_.pieces) {
      if (piece.inputs[i].held != all) most = std::max(most, piece.inputs[i].held.size());
    }
    return static_cast<int>(most);
  }

  [[nodiscard]] std::string row_coordinate() const {
    return fmt::format("this.thread.{}", "xyz"[reflection_.grid_rank - 1]);
  }

  [[noreturn]] void refuse(const Location& at, std::string message, std::string help) const {
    throw CompileError({{.location = at.line != 0 ? at : run_.variant->owner.entry().location,
                         .message = "the run cannot be split: " + std::move(message),
                         .help = std::move(help)}});
  }

  [[noreturn]] void refuse_as_too_large(std::size_t i, const Footprint& footprint) const {
    const std::int64_t rows = rows_in(footprint.touched);
    const bool writes = rows_in(footprint.written) == rows;
    const bool is_sampled = std::ranges::any_of(reflection_.bindings, [&](const Binding& binding) {
      return binding.kind == Binding::Kind::sampled && binding.index == static_cast<int>(i);
    });
    refuse(writes ? footprint.widest_write : footprint.widest,
           fmt::format("this may {} any of {} rows of '{}', which take {} bytes, and the limit for one buffer is {}",
                       writes ? "write to" : "read", rows, reflection_.inputs[i].name,
                       rows * run_.inputs[i]->row_bytes(), members_.buffer_bytes()),
           is_sampled ? "this.sample needs its whole array on each device; read the elements by index instead"
                      : fmt::format("an array is split along its first axis, so that index must follow {}. Put that "
                                    "axis first, and bound an offset that comes from data with Math.min and Math.max",
                                    row_coordinate()));
  }

  [[noreturn]] void refuse_as_shared(std::size_t i, const Footprint& footprint) const {
    const char* member = members_.ranks() != nullptr ? "rank" : "device";
    refuse(
        footprint.widest_write,
        fmt::format("this writes across slabs, to rows of '{}' that another {} may write to as well",
                    reflection_.inputs[i].name, member),
        fmt::format("run it on one {}; on several, each row can be written only by the threads of one slab", member));
  }

  const Members& members_;
  Footprints& footprints_;
  const Run& run_;
  const Reflection& reflection_;
  const std::int64_t rows_ = run_.call.extent.at(reflection_.grid_rank - 1);
  std::vector<Layout> layouts_;  ///< For each argument. Only an array with elements has slabs.
  Partition partition_;
};

}  // namespace

Partition partition_run(const Members& members, Footprints& footprints, const Run& run, std::int64_t most_cells) {
  return Partitioner(members, footprints, run, most_cells).make();
}

Call call_for_rows(Call call, int grid_rank, Rows rows) {
  call.origin.at(grid_rank - 1) += rows.first;
  call.extent.at(grid_rank - 1) = rows.count();
  return call;
}

}  // namespace kernelc::runtime
