// Memory: names that outlive their place's value.
//
//   const old = v;  v = next(v);  return old[0];
//
// `old` begins as another name for v's storage. It is used after that storage is given a new array, so in the next
// round it copies. Time here is the order of lowering, and a use in a loop lasts until the loop ends.
#include <algorithm>

#include "lower/memory.hpp"

namespace kernelc::lower {

void Memory::enter_loop() {
  open_loops_.push_back(static_cast<int>(loops_.size()));
  loops_.push_back({++clock_, 0});
}

void Memory::leave_loop() {
  loops_.at(open_loops_.back()).end = ++clock_;
  open_loops_.pop_back();
}

void Memory::capture(Value& value, Site site) {
  const int time = ++clock_;
  for_each_cell(value, [&](Value& cell, int height) {
    if (cell.store->access == Store::Access::writable) cell.captures.push_back({site, time, height});
  });
}

void Memory::note_use(const Value& cell) {
  for (const Capture& capture : cell.captures) {
    const auto loop = std::ranges::find_if(open_loops_, [&](int open) { return loops_[open].begin > capture.time; });
    uses_.push_back({cell.store, capture, ++clock_, loop == open_loops_.end() ? -1 : *loop});
  }
}

void Memory::review_captures() {
  for (const Use& use : uses_) {
    const int until = use.loop < 0 ? use.time : loops_[use.loop].end;
    const std::vector<Rebind>& rebinds = rebinds_[use.store];
    for (auto rebind = std::ranges::upper_bound(rebinds, use.capture.time, {}, &Rebind::time);
         rebind != rebinds.end() && rebind->time < until; ++rebind) {
      if (rebind->height >= use.capture.height) lessons_.learn(lessons_.copied, use.capture.site);
    }
  }
}

}  // namespace kernelc::lower
