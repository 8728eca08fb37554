#include "shaders/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace kernelc::runtime {
namespace {

constexpr std::size_t most_lines = 1000;

using Words = std::vector<std::uint32_t>;

Words read_words(Engine& engine, Buffer& from, std::size_t first, std::size_t count) {
  Words words(count);
  const auto readback = engine.driver->read(from, first * word_bytes, count * word_bytes);
  std::memcpy(words.data(), readback->wait().data(), count * word_bytes);
  return words;
}

}  // namespace

BufferPool::Lease open_log(Engine& engine, const Reflection& reflection) {
  using namespace log_layout;
  BufferPool::Lease log =
      engine.pool.lease(word_bytes * (header_words + std::size_t{buckets} * bucket_lines * reflection.log_words));
  engine.driver->write(*log, 0, header_words * word_bytes,
                       [](std::span<std::byte> counts) { std::ranges::fill(counts, std::byte{0}); });
  return log;
}

void Log::add(Engine& engine, const Reflection& reflection, Buffer& log) {
  using namespace log_layout;
  const auto width = static_cast<std::size_t>(reflection.log_words);
  const Words counts = read_words(engine, log, 0, header_words);
  std::uint64_t total = 0;
  std::vector<Words> lines;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    const std::uint64_t count = std::uint64_t{counts[2 * bucket + 1]} << 32 | counts[2 * bucket];
    total += count;
    if (count == 0 || lines.size() >= most_lines) continue;
    const Words kept = read_words(engine, log, header_words + bucket * bucket_lines * width,
                                  std::min<std::size_t>(count, bucket_lines) * width);
    for (auto line = kept.begin(); line != kept.end(); line += reflection.log_words)
      lines.emplace_back(line, line + reflection.log_words);
  }

  const std::lock_guard lock(mutex_);
  total_ += total;
  for (const Words& line : lines) {
    const Message& message = reflection.faults.at(line[0]).own.value();
    lines_.push_back({{line[3], line[2], line[1]}, to_text(message, std::span(line).subspan(line_header_words))});
  }
  // Each thread's own lines are in order already.
  std::ranges::stable_sort(lines_, {}, &Line::thread);
  lines_.resize(std::min(lines_.size(), most_lines));
}

std::shared_ptr<Log> Log::shared(const Shared& device) {
  return {new Log, [&device](Log* log) { std::unique_ptr<Log>(log)->print(device); }};
}

void Log::print(const Shared& device) const {
  const auto print = [&](const std::string& line) {
    const auto& on_log = device.options.on_log;
    on_log ? on_log(line) : fmt::print(stderr, "{}\n", line);
  };
  for (const Line& line : lines_) print(line.text);
  if (const std::uint64_t dropped = total_ - lines_.size(); dropped > 0)
    print(fmt::format("... {} more {} dropped; log from fewer threads", dropped,
                      dropped == 1 ? "line was" : "lines were"));
}

}  // namespace kernelc::runtime
