#include "device/faults.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <utility>

#include "platform/platform.hpp"

namespace kernelc::runtime {

namespace {

constexpr std::size_t page_slots = 256;
constexpr std::size_t max_unreported = 64;

using Status = std::array<std::int32_t, status_words>;

bool is_sound(const Taint& taint) { return !taint || (taint->known && !taint->fault); }

/// The one that is known to have failed first, which is where JavaScript would have stopped.
const Taint& first_to_fail(const Taint& a, const Taint& b) {
  return !Faults::has_failed(a) || (Faults::has_failed(b) && b->fault->number < a->fault->number) ? b : a;
}

std::exception_ptr error_of(const Status& status, const std::vector<FaultSite>& sites, int grid_rank) {
  const std::size_t index = static_cast<std::uint32_t>(status[0]) - 1;
  if (index >= sites.size()) return std::make_exception_ptr(InternalError("a shader reported an unknown fault"));
  const FaultSite& site = sites[index];
  std::string message = site.message;
  if (site.own) {
    std::vector<std::uint32_t> words(status.begin() + status_header_words - 1, status.end());
    words.front() = status[1];
    message = to_text(*site.own, words);
  } else if (const auto hole = message.find("{}"); hole != std::string::npos) {
    message.replace(hole, 2, std::to_string(status[1]));
  }
  for (int axis = 0; axis < grid_rank; ++axis) {
    message += fmt::format("{} {} = {}", axis == 0 ? ", in thread" : ",", "xyz"[axis], status.at(2 + axis));
  }
  return std::make_exception_ptr(RunError({{.location = site.location, .message = message, .help = site.help}}));
}

}  // namespace

Taint Faults::merge(const Taint& first, const Taint& second) {
  if (is_sound(first)) return is_sound(second) ? nullptr : second;
  if (is_sound(second) || first == second) return first;
  if (has_failed(first)) return first_to_fail(first, second);
  return open({.first = first, .second = second});
}

Taint Faults::watch(Dispatch& dispatch, const Taint& inherited, Sites sites, bool quiet) {
  if (!page_) {
    page_ = driver_.make_buffer(page_slots * api_alignment);
    driver_.zero(*page_);
  }
  Taint taint = open(
      {.first = inherited, .sites = std::move(sites), .grid_rank = dispatch.reflection->grid_rank, .quiet = quiet});
  dispatch.status = page_.get();
  dispatch.status_offset = (open_.size() - 1) * api_alignment;
  return taint;
}

Taint Faults::fail(std::exception_ptr error, bool reported) {
  return std::make_shared<Verdict>(Verdict{true, record(std::move(error), reported)});
}

void Faults::check(const Taint& taint) {
  if (!taint) return;
  if (!taint->known) settle();
  if (!taint->fault) return;
  taint->fault->reported = true;
  std::rethrow_exception(taint->fault->error);
}

void Faults::check_all() {
  settle();
  for (const auto& fault : std::exchange(unreported_, {})) {
    if (!std::exchange(fault->reported, true)) std::rethrow_exception(fault->error);
  }
}

Taint Faults::open(Open entry) {
  if (open_.size() == page_slots) settle();
  slots_.reset();
  entry.verdict = std::make_shared<Verdict>();
  return open_.emplace_back(std::move(entry)).verdict;
}

void Faults::settle() {
  if (open_.empty()) return;
  // An entry without a slot inherits from one with, so the page exists.
  if (!slots_) slots_ = driver_.read(*page_, 0, open_.size() * api_alignment);
  if (!slots_->ready()) before_waiting();
  const auto readback = std::exchange(slots_, nullptr);
  const std::byte* slot = readback->wait().data();
  bool written = false;
  for (const Open& entry : open_) {
    Status status{};
    std::memcpy(status.data(), std::exchange(slot, slot + api_alignment), sizeof status);
    written = written || status[0] != 0;
    entry.verdict->known = true;
    if (has_failed(entry.first) || has_failed(entry.second)) {
      entry.verdict->fault = first_to_fail(entry.first, entry.second)->fault;
    } else if (entry.sites && status[0] != 0) {
      entry.verdict->fault = record(error_of(status, *entry.sites, entry.grid_rank), entry.quiet);
    }
  }
  open_.clear();
  if (written) driver_.zero(*page_);
}

std::shared_ptr<Fault> Faults::record(std::exception_ptr error, bool reported) {
  auto fault = std::make_shared<Fault>(Fault{std::move(error), reported, recorded_++});
  std::erase_if(unreported_, [](const auto& earlier) { return earlier->reported; });
  if (!reported && unreported_.size() < max_unreported) unreported_.push_back(fault);
  return fault;
}

}  // namespace kernelc::runtime
