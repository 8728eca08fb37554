// Work on split arrays is a list of jobs. Each runs on one member, with some elements brought to it before, and its
// results taken away after. Every rank makes the same list and does its own part, so none has to ask for anything.
#pragma once

#include <functional>

#include "distributed/members.hpp"

namespace kernelc::runtime {

/// A copy of consecutive elements from one slab to another. Positions count from each slab's start.
struct Move {
  [[nodiscard]] bool is_between_members() const { return from.member != to.member; }

  Element element = Element::f32;
  std::int64_t count = 0;
  Slab from;
  std::int64_t from_first = 0;
  Slab to;
  std::int64_t to_first = 0;
};

/// The one that has the element at this position.
const Slab& slab_at(const Slabs& slabs, std::int64_t position);

/// A position among all the elements of some slabs.
struct Place {
  const Slabs& slabs;
  std::int64_t position = 0;
};

/// Adds the moves that copy so many elements.
void add_moves(std::vector<Move>& moves, Element element, std::int64_t count, const Place& from, const Place& to);

struct Job {
  int member = 0;
  std::vector<Move> before{};                  ///< Each goes to this member.
  std::vector<std::function<void()>> steps{};  ///< Each queues some work. They are called only where the member is.
  std::vector<Move> after{};                   ///< Each comes from this member.
};

/// What one member needs of another is sent first. The jobs that need nothing of the kind run while it travels, and the
/// others afterwards. So no job may need what another member's job makes.
void perform_jobs(const Members& members, std::vector<Job> jobs);

}  // namespace kernelc::runtime
