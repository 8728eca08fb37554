#include "nan_watch.hpp"

#include <fmt/format.h>

#include <cmath>

#include "answer.hpp"

namespace kernelc::command {

void NanWatch::Test::check(const std::string& run) const {
  if (!std::isnan(greatest.get().get(0))) return;
  throw NanFound(fmt::format(
      "step {}{} gave the first NaN, in '{}'\nhelp: --trap-nan finds the operation that makes it", step, run, output));
}

void NanWatch::add(std::int64_t step, const Outputs& outputs) {
  constexpr std::size_t max_pending = 256;
  for (const auto& [name, array] : outputs) {
    if (info(array.element()).is_integer || array.element() == Element::unorm8 || array.size() == 0) continue;
    pending_.push_back({step, name, (array.shape().empty() ? array : array.max()).download_async()});
  }
  for (; !pending_.empty() && (pending_.size() > max_pending || is_ready(pending_.front().greatest));
       pending_.pop_front())
    pending_.front().check(run_);
}

std::function<void()> NanWatch::verdict() const {
  return [tests = pending_, run = run_] {
    for (const Test& test : tests) test.check(run);
  };
}

}  // namespace kernelc::command
