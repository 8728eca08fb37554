// The processes that mpirun starts for one job. Each runs the same program, and holds a share of every array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "kernelc/diagnostic.hpp"

namespace kernelc {

/// Thrown on rank 0 by a call that waits for the others, once one of them has called Ranks::fail().
class RankFailed : public Error {
 public:
  RankFailed(const std::string& message, int exit_status) : Error(message), status(exit_status) {}

  int status;
};

/// Only the thread that joined the ranks may use them, or a Device that has them.
class Ranks {
 public:
  struct Message {
    int peer = 0;
    std::span<std::byte> bytes;
  };

  /// A file that every rank can reach. Each call throws Error if it fails.
  class File {
   public:
    virtual ~File() = default;
    virtual void read(std::uint64_t offset, std::span<std::byte> bytes) = 0;
    virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
    /// Other ranks see what was written only after this.
    virtual void close() = 0;
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// Among the ranks on this machine.
  [[nodiscard]] virtual int rank_on_host() const = 0;

  /// Waits until all are done. Two ranks must list the messages between them in one order.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives) = 0;
  /// `whole` has a part of each of these sizes, in the order of the ranks. Each rank fills its own, and gets the
  /// others.
  virtual void all_gather(std::span<std::byte> whole, std::span<const std::size_t> sizes) = 0;
  /// Returns once every rank has called it.
  virtual void barrier() = 0;

  /// The file must exist. `name` stands in messages.
  virtual std::unique_ptr<File> open(const std::string& path, const std::string& name, bool writes) = 0;

  /// Every rank calls one of these two last. This one waits for the others.
  virtual void finish() = 0;
  /// Rank 0 ends the job with this exit status. Any other rank hands both to rank 0 as RankFailed, and waits for that.
  [[noreturn]] virtual void fail(const std::string& message, int status) = 0;
};

/// Starts MPI, if this process is one of several that mpirun or srun started; otherwise gives null. It opens
/// libkernelc_mpi.so, so that no other program needs MPI, and throws DeviceError if it cannot. Call it once.
std::shared_ptr<Ranks> join_ranks();

}  // namespace kernelc
