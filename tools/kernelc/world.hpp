// The command under mpirun. Every rank runs the same command line, and rank 0 speaks for them all.
//
// A process that runs alone is a world of one rank, so the rest of the command need not ask which it is. All ranks must
// call the functions that share something, in one order, from the main thread.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernelc/ranks.hpp"
#include "kernelc/window.hpp"

namespace kernelc::command {

/// Throws Error if MPI cannot be used, or if the ranks have different command lines.
void join_world(std::span<char*> words);
/// Ends the job. With a `failure`, which is a whole message, it says that once, and under mpirun does not return.
void leave_world(int status, const std::string& failure);

/// Null for a process that runs alone.
const std::shared_ptr<Ranks>& world_ranks();
bool is_first_rank();

/// Each rank's text, in their order. It returns once all have given theirs.
std::vector<std::string> from_each_rank(const std::string& own);
/// What `make` gives on rank 0, which alone calls it.
std::string from_first_rank(const std::function<std::string()>& make);
double greatest_of_ranks(double own);
std::uint32_t union_of_ranks(std::uint32_t own_bits);
void wait_for_ranks();

/// An equal part of so many rows, for work that any rank can do.
Rows share_of_rank(std::int64_t rows);

/// A line that a kernel logged, from any thread. Those of other ranks wait for show_logs().
void log_line(const std::string& line);
void show_logs();

}  // namespace kernelc::command
