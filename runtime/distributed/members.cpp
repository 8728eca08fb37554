#include "distributed/members.hpp"

#include <unistd.h>

#include <algorithm>

namespace kernelc::runtime {

namespace {

/// A run that streams needs two slabs of each of its arrays in memory at once.
constexpr std::int64_t least_slabs_in_memory = 8;
constexpr std::int64_t most_forced_slabs = 8;

/// A long axis is cut only at multiples of four, so that a tuned shader can read and write vectors.
std::int64_t grain_of(std::int64_t rows) { return rows >= (1 << 16) ? 4 : 1; }

}  // namespace

Members::Members(const std::shared_ptr<DeviceState>& first, std::vector<std::shared_ptr<DeviceState>> peers)
    : first_(*first), first_handle_(first), peers_(std::move(peers)) {
  std::vector<Limits> limits(count(), first_.capabilities().info.limits);
  for (std::size_t i = 0; i < peers_.size(); ++i) limits[i + 1] = peers_[i]->capabilities().info.limits;
  if (ranks() != nullptr)
    ranks()->all_gather(std::as_writable_bytes(std::span(limits)), std::vector(limits.size(), sizeof(Limits)));
  slab_bytes_ = buffer_bytes_ = std::ranges::min(limits, {}, &Limits::array_bytes).array_bytes;
  for (const Limits& own : limits) {
    if (own.memory_bytes != 0) slab_bytes_ = std::min(slab_bytes_, own.memory_bytes / least_slabs_in_memory);
  }
}

std::shared_ptr<DeviceState> Members::device(int member) const {
  return is_first(member) ? first_handle_.lock() : peers_.at(member - 1);
}

double Members::room_bytes() const {
  static const double host = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const auto room_on = [](const DeviceState& device) {
    const DeviceInfo& info = device.capabilities().info;
    // A GPU that does not tell is taken to have no more than its host.
    return info.software ? 0 : info.limits.memory_bytes != 0 ? static_cast<double>(info.limits.memory_bytes) : host;
  };
  double room = host + room_on(first_);
  for (const auto& peer : peers_) room += room_on(*peer);
  return room;
}

std::int64_t Members::slabs_each(std::int64_t rows, double row_bytes) const {
  const std::int64_t forced = first_.shared.options.slab_bytes;
  for (std::int64_t slabs = 1;; slabs *= 2) {
    const std::int64_t longest = round_up(divide_up(rows, slabs * count()), grain_of(rows));
    const bool is_forced = forced != 0 && slabs < most_forced_slabs;
    const auto most = static_cast<double>(is_forced ? std::min(forced, slab_bytes_) : slab_bytes_);
    if (longest <= grain_of(rows) || static_cast<double>(longest) * row_bytes <= most) return slabs;
  }
}

std::vector<Share> Members::cut(std::int64_t rows, std::int64_t parts_each) const {
  const std::int64_t parts = parts_each * count();
  const auto start_of = [&](std::int64_t part) {
    return std::min(rows, round_up(divide_up(rows * part, parts), grain_of(rows)));
  };
  std::vector<Share> shares;
  for (std::int64_t part = 0; part < parts; ++part) {
    const Rows own{start_of(part), start_of(part + 1)};
    if (own.count() > 0) shares.push_back({static_cast<int>(part / parts_each), own});
  }
  return shares;
}

Slab Members::make_slab(int member, Element element, const Shape& shape, std::int64_t first) const {
  Slab slab{member, first, product(shape)};
  if (!is_here(member)) return slab;
  slab.owner = std::make_shared<ArrayState>(device(member), element, shape);
  slab.array = slab.owner->object;
  slab.array->page = std::make_shared<Page>(Page{slab.array});
  return slab;
}

}  // namespace kernelc::runtime
