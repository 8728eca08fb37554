#include "world.hpp"

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <utility>

#include "process.hpp"

namespace kernelc::command {
namespace {

std::shared_ptr<Ranks> joined_ranks;
std::mutex held_log_mutex;
std::string held_log;

template <class Number>
std::vector<Number> number_of_each_rank(Number own) {
  if (!joined_ranks) return {own};
  std::vector<Number> all(joined_ranks->size(), own);
  joined_ranks->all_gather(std::as_writable_bytes(std::span(all)), std::vector(all.size(), sizeof own));
  return all;
}

std::string take_held_log() {
  const std::lock_guard lock(held_log_mutex);
  return std::exchange(held_log, {});
}

}  // namespace

void join_world(std::span<char*> words) {
  joined_ranks = join_ranks();
  if (!is_first_rank() && std::freopen("/dev/null", "w", stdout) == nullptr) throw Error("cannot open /dev/null");
  std::string own;
  for (const char* word : words.subspan(1)) (own += word) += '\0';
  const std::vector<std::string> lines = from_each_rank(own);
  if (std::ranges::count(lines, own) == std::ssize(lines)) return;
  throw Error(
      "the ranks of this MPI job have different command lines, but they share one run\n"
      "help: set KERNELC_MPI=off, for each process to run alone");
}

void leave_world(int status, const std::string& failure) {
  if (!failure.empty()) say(failure);
  if (!joined_ranks) return;
  if (status != 0) joined_ranks->fail(take_held_log() + failure, status);
  try {
    joined_ranks->finish();
  } catch (const RankFailed& other) {
    leave_world(other.status, other.what());
  }
}

const std::shared_ptr<Ranks>& world_ranks() { return joined_ranks; }

bool is_first_rank() { return !joined_ranks || joined_ranks->rank() == 0; }

std::vector<std::string> from_each_rank(const std::string& own) {
  if (!joined_ranks) return {own};
  const std::vector<std::size_t> sizes = number_of_each_rank(own.size());
  std::vector<std::size_t> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), std::size_t{0});
  std::string all(starts.back() + sizes.back(), ' ');
  all.replace(starts[joined_ranks->rank()], own.size(), own);
  joined_ranks->all_gather(std::as_writable_bytes(std::span(all)), sizes);
  std::vector<std::string> texts(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) texts[i] = all.substr(starts[i], sizes[i]);
  return texts;
}

std::string from_first_rank(const std::function<std::string()>& make) {
  return joined_ranks ? from_each_rank(is_first_rank() ? make() : "").front() : make();
}

double greatest_of_ranks(double own) { return std::ranges::max(number_of_each_rank(own)); }

std::uint32_t union_of_ranks(std::uint32_t own_bits) {
  const std::vector<std::uint32_t> all = number_of_each_rank(own_bits);
  return std::reduce(all.begin(), all.end(), std::uint32_t{0}, std::bit_or<>());
}

void wait_for_ranks() {
  if (joined_ranks) joined_ranks->barrier();
}

Rows share_of_rank(std::int64_t rows) {
  if (!joined_ranks) return {0, rows};
  return {rows * joined_ranks->rank() / joined_ranks->size(), rows * (joined_ranks->rank() + 1) / joined_ranks->size()};
}

void log_line(const std::string& line) {
  if (is_first_rank()) return say(line + "\n");
  const std::lock_guard lock(held_log_mutex);
  held_log += line + "\n";
}

void show_logs() {
  for (const std::string& lines : from_each_rank(take_held_log())) {
    if (!lines.empty()) say(lines);
  }
}

}  // namespace kernelc::command
