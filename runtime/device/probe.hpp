// Learns a driver's quirks by running one small shader, since no query tells them.
#pragma once

#include "device/disk_cache.hpp"
#include "driver/driver.hpp"

namespace kernelc::runtime {

/// Sets the target's quirks, and whether it fuses and divides exactly. Target::machine plays no part.
void probe(Driver& driver, DiskCache& cache, Target& target);

}  // namespace kernelc::runtime
