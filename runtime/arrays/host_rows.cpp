#include "arrays/host_rows.hpp"

#include <algorithm>
#include <cstring>
#include <system_error>

#include "driver/driver.hpp"

namespace kernelc::runtime {

namespace {

std::size_t members_for(std::size_t bytes) {
  constexpr std::size_t bytes_per_member = std::size_t{8} << 20;
  constexpr std::size_t most = 8;
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return std::clamp<std::size_t>(bytes / bytes_per_member, 1, std::min(most, cores));
}

/// Calls `copy(host address, position in the packed bytes, length)` for each stretch.
template <class Copy>
void for_each_stretch(const HostRows& rows, std::size_t offset, std::size_t bytes, const Copy& copy) {
  for (std::size_t done = 0; done < bytes;) {
    const auto row = static_cast<std::ptrdiff_t>((offset + done) / rows.row_bytes);
    const std::size_t column = (offset + done) % rows.row_bytes;
    const std::size_t length = std::min(bytes - done, rows.row_bytes - column);
    copy(rows.first + row * rows.stride + column, done, length);
    done += length;
  }
}

}  // namespace

void HostRows::gather(std::size_t offset, std::span<std::byte> packed) const {
  for_each_stretch(*this, offset, packed.size(), [&](const std::byte* host, std::size_t at, std::size_t length) {
    std::memcpy(&packed[at], host, length);
  });
}

void HostRows::scatter(std::size_t offset, std::span<const std::byte> packed) const {
  for_each_stretch(*this, offset, packed.size(), [&](std::byte* host, std::size_t at, std::size_t length) {
    std::memcpy(host, &packed[at], length);
  });
}

CopyTeam::CopyTeam(const HostRows& rows)
    : rows_(rows), members_(members_for(rows.bytes())), barrier_(static_cast<std::ptrdiff_t>(members_)) {
  const auto help = [this](std::size_t member) {
    for (barrier_.arrive_and_wait(); order_.kind != Order::Kind::leave; barrier_.arrive_and_wait()) {
      copy_share(member);
      barrier_.arrive_and_wait();
    }
  };
  try {
    while (helpers_.size() + 1 < members_) helpers_.emplace_back(help, helpers_.size() + 1);
  } catch (const std::system_error&) {
    // The process may have no more threads. Those that started share the work.
    for (; members_ > helpers_.size() + 1; --members_) barrier_.arrive_and_drop();
  }
}

CopyTeam::~CopyTeam() {
  if (helpers_.empty()) return;
  order_ = {};
  barrier_.arrive_and_wait();
  for (std::thread& helper : helpers_) helper.join();
}

void CopyTeam::gather(std::size_t offset, std::span<std::byte> packed) {
  carry_out({Order::Kind::gather, offset, packed});
}

void CopyTeam::scatter(std::size_t offset, std::span<const std::byte> packed) {
  carry_out({Order::Kind::scatter, offset, {const_cast<std::byte*>(packed.data()), packed.size()}});
}

void CopyTeam::carry_out(const Order& order) {
  order_ = order;
  if (!helpers_.empty()) barrier_.arrive_and_wait();
  copy_share(0);
  if (!helpers_.empty()) barrier_.arrive_and_wait();
}

void CopyTeam::copy_share(std::size_t member) const {
  constexpr std::size_t page = 4096;
  const std::size_t total = order_.packed.size();
  const std::size_t share = round_up(divide_up(total, members_), page);
  const std::size_t start = std::min(total, member * share);
  const auto part = order_.packed.subspan(start, std::min(share, total - start));
  if (order_.kind == Order::Kind::gather) {
    rows_.gather(order_.offset + start, part);
  } else {
    rows_.scatter(order_.offset + start, part);
  }
}

}  // namespace kernelc::runtime
