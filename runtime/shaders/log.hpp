// The lines that a run logs; see log_layout.
#pragma once

#include "device/engine.hpp"

namespace kernelc::runtime {

/// A buffer for the shader's log binding, with no lines in it.
BufferPool::Lease open_log(Engine& engine, const Reflection& reflection);

/// Waits for the run, and hands its first lines to DeviceOptions::on_log in the order of their threads.
void print_log(Engine& engine, const Reflection& reflection, Buffer& log);

}  // namespace kernelc::runtime
