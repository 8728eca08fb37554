// The lines that a run logs; see log_layout.
#pragma once

#include "device/engine.hpp"

namespace kernelc::runtime {

/// A buffer for the shader's log binding, with no lines in it.
BufferPool::Lease open_log(Engine& engine, const Reflection& reflection);

/// The first lines of a run, which may come from several pieces and devices.
class Log {
 public:
  /// One that prints its lines when the last piece lets go of it.
  static std::shared_ptr<Log> shared(const Shared& device);

  /// Waits for the run or the piece.
  void add(Engine& engine, const Reflection& reflection, Buffer& log);
  /// Hands the lines to DeviceOptions::on_log, in the order of their threads.
  void print(const Shared& device) const;

 private:
  struct Line {
    std::array<std::uint32_t, 3> thread{};  ///< z first.
    std::string text;
  };

  std::mutex mutex_;
  std::vector<Line> lines_;
  std::uint64_t total_ = 0;
};

}  // namespace kernelc::runtime
