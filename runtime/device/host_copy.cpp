#include "device/host_copy.hpp"

#include <algorithm>
#include <barrier>
#include <cstring>
#include <thread>

namespace kernelc::runtime {

namespace {

/// The threads that share the copies of one transfer. One core copies at a fraction of the bus's speed.
class CopyTeam {
 public:
  CopyTeam(const HostRows& rows, HostRows::Direction direction) : rows_(rows), direction_(direction) {}

  ~CopyTeam() {
    if (helpers_.empty()) return;
    chunk_ = {};  // No chunk tells the helpers to leave. This thread also arrives for any that never started.
    static_cast<void>(barrier_.arrive(static_cast<std::ptrdiff_t>(size_ - helpers_.size())));
  }

  /// Starts the helpers. A download does so early, while the device is still at work.
  void gather() {
    while (helpers_.size() + 1 < size_) helpers_.emplace_back(&CopyTeam::help, this, helpers_.size() + 1);
  }

  void copy(std::size_t offset, std::span<std::byte> chunk) {
    if (size_ == 1) return rows_.copy(direction_, offset, chunk);
    gather();
    offset_ = offset;
    chunk_ = chunk;
    barrier_.arrive_and_wait();
    copy_share(0);
  }

 private:
  static std::size_t size_for(std::size_t bytes) {
    constexpr std::size_t bytes_per_thread = std::size_t{2} << 20;
    static const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    return std::clamp<std::size_t>(bytes / bytes_per_thread, 1, most);
  }

  void help(std::size_t member) {
    for (barrier_.arrive_and_wait(); !chunk_.empty(); barrier_.arrive_and_wait()) copy_share(member);
  }

  /// Returns when every member has copied theirs.
  void copy_share(std::size_t member) {
    constexpr std::size_t page = 4096;
    const std::size_t share = round_up(divide_up(chunk_.size(), size_), page);
    const std::size_t start = std::min(chunk_.size(), member * share);
    rows_.copy(direction_, offset_ + start, chunk_.subspan(start, std::min(share, chunk_.size() - start)));
    barrier_.arrive_and_wait();
  }

  HostRows rows_;
  HostRows::Direction direction_;
  std::size_t size_ = size_for(rows_.bytes());
  std::size_t offset_ = 0;
  std::span<std::byte> chunk_;
  std::barrier<> barrier_{static_cast<std::ptrdiff_t>(size_)};
  std::vector<std::jthread> helpers_;
};

}  // namespace

void HostRows::copy(Direction direction, std::size_t offset, std::span<std::byte> packed) const {
  offset += cut_before;
  while (!packed.empty()) {
    const std::size_t column = offset % row_bytes;
    const std::size_t length = std::min(packed.size(), row_bytes - column);
    const std::size_t row = offset / row_bytes;
    std::byte* host = (starts.empty() ? first + static_cast<std::ptrdiff_t>(row) * stride : starts[row]) + column;
    if (direction == Direction::to_packed) {
      std::memcpy(packed.data(), host, length);
    } else {
      std::memcpy(host, packed.data(), length);
    }
    packed = packed.subspan(length);
    offset += length;
  }
}

void write_bytes(Engine& engine, Buffer& to, std::size_t start, const HostRows& rows) {
  CopyTeam team(rows, HostRows::Direction::to_packed);
  for (std::size_t done = 0; done < rows.bytes(); done += engine.capabilities.transfer_bytes) {
    const std::size_t bytes = std::min(engine.capabilities.transfer_bytes, rows.bytes() - done);
    engine.driver->write(to, start + done, round_up(bytes, word_bytes),
                         [&](std::span<std::byte> staging) { team.copy(done, staging.first(bytes)); });
  }
}

// The device fills the next chunks while the host empties one.
void read_bytes(Engine& engine, Buffer& from, std::size_t start, const HostRows& rows) {
  constexpr std::size_t max_in_flight = 3;
  const std::size_t chunk = engine.capabilities.transfer_bytes;
  const auto bytes_at = [&](std::size_t at) { return std::min(chunk, rows.bytes() - at); };
  CopyTeam team(rows, HostRows::Direction::from_packed);
  std::deque<std::shared_ptr<Readback>> in_flight;
  for (std::size_t asked = 0, done = 0; done < rows.bytes(); done += chunk) {
    for (; asked < rows.bytes() && in_flight.size() < max_in_flight; asked += chunk) {
      in_flight.push_back(engine.driver->read(from, start + asked, round_up(bytes_at(asked), word_bytes)));
    }
    team.gather();
    team.copy(done, in_flight.front()->wait().first(bytes_at(done)));
    in_flight.pop_front();
  }
}

}  // namespace kernelc::runtime
