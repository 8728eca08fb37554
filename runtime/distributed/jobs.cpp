#include "distributed/jobs.hpp"

#include <algorithm>

#include "arrays/queued.hpp"
#include "arrays/transfer.hpp"

namespace kernelc::runtime {

namespace {

/// Moves between members. They go through the host, since no graphics API shares buffers between devices.
class Exchange {
 public:
  explicit Exchange(const Members& members) : members_(members) {}

  /// Takes those of the moves that are between members, and starts to download what this process sends.
  void start(const std::vector<Move>& moves) {
    for (const Move& move : moves) {
      if (!move.is_between_members() || (move.from.array == nullptr && move.to.array == nullptr)) continue;
      Transfer& transfer = transfers_.emplace_back(Transfer{move});
      if (move.from.array == nullptr) continue;
      transfer.elements = queue_download(*members_.device(move.from.member), *move.from.array,
                                         Slice::flat(move.from_first, move.count));
    }
  }

  /// Queues the uploads. Between the devices of one process, it is the receiving device that waits for them.
  void finish() {
    if (transfers_.empty()) return;
    if (members_.ranks() != nullptr) pass_between_ranks(*members_.ranks());
    for (const auto& [move, elements] : transfers_) {
      if (move.to.array == nullptr) continue;
      const auto receive = [elements = elements, slice = Slice::flat(move.to_first, move.count)](Engine& engine,
                                                                                                 DeviceArray& to) {
        engine.deliver_downloads(0);  // The sender may be waiting for one of these.
        upload(engine, to, slice, HostRows::of(elements.get().bytes()));
      };
      queue_write(*members_.device(move.to.member), *move.to.array, receive);
    }
    transfers_.clear();
  }

 private:
  struct Transfer {
    Move move;
    std::shared_future<HostArray> elements{};
  };

  void pass_between_ranks(Ranks& ranks) {
    // An idle device only looks for finished downloads now and then.
    members_.device(ranks.rank())->post([](Engine& engine) { engine.deliver_downloads(0); });
    std::vector<Ranks::Message> sends;
    std::vector<Ranks::Message> receives;
    for (auto& [move, elements] : transfers_) {
      if (move.from.array != nullptr) {
        sends.push_back({move.to.member, HostArray(elements.get()).bytes()});
        continue;
      }
      HostArray room(move.element, {move.count});
      receives.push_back({move.from.member, room.bytes()});
      std::promise<HostArray> received;
      received.set_value(std::move(room));
      elements = received.get_future();
    }
    ranks.exchange(sends, receives);
  }

  const Members& members_;
  std::vector<Transfer> transfers_;
};

void move_within_member(const Members& members, const std::vector<Move>& moves) {
  for (const Move& move : moves) {
    if (move.is_between_members()) continue;
    queue_copy(*members.device(move.to.member), *move.from.array, Slice::flat(move.from_first, move.count),
               *move.to.array, Slice::flat(move.to_first, move.count).offset);
  }
}

}  // namespace

const Slab& slab_at(const Slabs& slabs, std::int64_t position) {
  return *std::prev(std::ranges::upper_bound(slabs, position, {}, &Slab::first));
}

void add_moves(std::vector<Move>& moves, Element element, std::int64_t count, const Place& from, const Place& to) {
  for (std::int64_t done = 0; done < count; done += moves.back().count) {
    const Slab& source = slab_at(from.slabs, from.position + done);
    const Slab& target = slab_at(to.slabs, to.position + done);
    const std::int64_t from_first = from.position + done - source.first;
    const std::int64_t to_first = to.position + done - target.first;
    const std::int64_t length = std::min({count - done, source.count - from_first, target.count - to_first, max_axis});
    moves.push_back({element, length, source, from_first, target, to_first});
  }
}

void perform_jobs(const Members& members, std::vector<Job> jobs) {
  Exchange halos(members);
  for (const Job& job : jobs) halos.start(job.before);

  std::vector<std::vector<Move>> results(jobs.size());
  const auto perform_those = [&](bool that_wait) {
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (std::ranges::any_of(jobs[i].before, &Move::is_between_members) != that_wait) continue;
      // Its own arrays go as soon as it is queued, so that the next job can have their memory.
      const Job job = std::exchange(jobs[i], {});
      std::ranges::copy_if(job.after, std::back_inserter(results[i]), &Move::is_between_members);
      if (!members.is_here(job.member)) continue;
      move_within_member(members, job.before);
      for (const auto& queue : job.steps) queue();
      move_within_member(members, job.after);
    }
  };
  perform_those(false);
  halos.finish();
  perform_those(true);

  Exchange back(members);
  for (const std::vector<Move>& moves : results) back.start(moves);
  back.finish();
}

}  // namespace kernelc::runtime
