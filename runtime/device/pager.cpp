#include "device/pager.hpp"

#include "device/host_copy.hpp"

namespace kernelc::runtime {

void Pager::page_in(Engine& engine, DeviceArray& slab) {
  Page& page = *slab.page;
  page.last_task = task_;
  if (!slab.buffer) {
    slab.buffer = engine.pool.lease(slab.bytes());
    if (page.copy) write_bytes(engine, *slab.buffer, 0, HostRows::of(page.copy->bytes()));
  }
  if (std::exchange(page.is_resident, true)) return;
  std::erase_if(resident_, [](const std::weak_ptr<Page>& other) { return other.expired(); });
  resident_.push_back(slab.page);
}

bool Pager::page_out(Engine& engine) {
  const auto last_task = [&](const std::weak_ptr<Page>& page) {
    return page.expired() ? task_ : page.lock()->last_task;
  };
  const auto oldest = std::ranges::min_element(resident_, {}, last_task);
  if (oldest == resident_.end() || last_task(*oldest) == task_) return false;
  Page& page = *oldest->lock();
  DeviceArray& slab = *page.slab;
  if (!page.copy && slab.buffer) {
    HostArray copy(slab.element, slab.shape);
    read_bytes(engine, *slab.buffer, 0, HostRows::of(copy.bytes()));
    page.copy = std::move(copy);
  }
  slab.buffer.reset();
  page.is_resident = false;
  resident_.erase(oldest);
  return true;
}

}  // namespace kernelc::runtime
