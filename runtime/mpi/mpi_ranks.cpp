// Ranks on MPI. It is a module of its own, libkernelc_mpi.so, which is opened only under mpirun.
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <thread>
#include <vector>

#include "kernelc/ranks.hpp"

namespace kernelc {
namespace {

/// MPI counts in ints, so more goes in several parts.
constexpr std::size_t max_part_bytes = std::size_t{1} << 30;

template <class Byte, class Visit>
void for_each_part(std::span<Byte> bytes, const Visit& visit) {
  for (std::size_t done = 0; done < bytes.size(); done += max_part_bytes)
    visit(done, bytes.data() + done, static_cast<int>(std::min(max_part_bytes, bytes.size() - done)));
}

/// Each rank opens the file for itself. Its rows are one stretch, so collective I/O has nothing to gather, and a rank
/// that failed would leave the others waiting in it.
class MpiFile final : public Ranks::File {
 public:
  MpiFile(const std::string& path, const std::string& name, bool writes)
      : action_((writes ? "cannot write " : "cannot read ") + name + ": ") {
    check(
        MPI_File_open(MPI_COMM_SELF, path.c_str(), writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file_));
  }
  MpiFile(const MpiFile&) = delete;
  MpiFile& operator=(const MpiFile&) = delete;
  ~MpiFile() override {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  void read(std::uint64_t offset, std::span<std::byte> bytes) override { transfer(MPI_File_read_at, offset, bytes); }
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    transfer(MPI_File_write_at, offset, bytes);
  }
  void close() override { check(MPI_File_close(&file_)); }

 private:
  template <class Call, class Byte>
  void transfer(const Call& call, std::uint64_t offset, std::span<Byte> bytes) {
    for_each_part(bytes, [&](std::size_t done, Byte* part, int size) {
      const std::uint64_t start = offset + done;
      MPI_Status status;
      check(call(file_, static_cast<MPI_Offset>(start), part, size, MPI_BYTE, &status));
      int moved = 0;
      MPI_Get_count(&status, MPI_BYTE, &moved);
      if (moved != size) throw Error(action_ + "the file is cut short, or the disk is full");
    });
  }

  void check(int code) const {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw Error(action_ + text.data());
  }

  std::string action_;
  MPI_File file_ = MPI_FILE_NULL;
};

/// An error in a communication ends the job, as is MPI's default, so no result is tested here.
class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    // Open MPI would follow our one message with a page about MPI_Abort.
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
    int is_started = 0;
    MPI_Initialized(&is_started);
    owns_mpi_ = is_started == 0;
    int level = 0;
    if (owns_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_dup(MPI_COMM_WORLD, &data_);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
    MPI_Comm_rank(data_, &rank_);
    MPI_Comm_size(data_, &size_);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(data_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank_on_host_);
    MPI_Comm_free(&host);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int rank_on_host() const override { return rank_on_host_; }

  void exchange(std::span<const Message> sends, std::span<const Message> receives) override {
    Requests requests;
    const auto start = [&](const auto& call, std::span<const Message> messages) {
      for (const Message& message : messages) {
        for_each_part(message.bytes, [&](std::size_t /*done*/, std::byte* part, int size) {
          call(part, size, MPI_BYTE, message.peer, 0, data_, &requests.emplace_back());
        });
      }
    };
    start(MPI_Irecv, receives);
    start(MPI_Isend, sends);
    wait(requests);
  }

  void all_gather(std::span<std::byte> whole, std::span<const std::size_t> sizes) override {
    Requests requests;
    std::vector<int> counts;
    std::vector<int> starts;
    std::size_t start = 0;
    for (int owner = 0; owner < size_; start += sizes[owner++]) {
      if (whole.size() <= INT_MAX) {
        counts.push_back(static_cast<int>(sizes[owner]));
        starts.push_back(static_cast<int>(start));
        continue;
      }
      for_each_part(whole.subspan(start, sizes[owner]), [&](std::size_t /*done*/, std::byte* part, int size) {
        MPI_Ibcast(part, size, MPI_BYTE, owner, data_, &requests.emplace_back());
      });
    }
    if (!counts.empty() && !whole.empty()) {
      MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, whole.data(), counts.data(), starts.data(), MPI_BYTE, data_,
                      &requests.emplace_back());
    }
    wait(requests);
  }

  void barrier() override {
    Requests requests(1);
    MPI_Ibarrier(data_, requests.data());
    wait(requests);
  }

  std::unique_ptr<File> open(const std::string& path, const std::string& name, bool writes) override {
    return std::make_unique<MpiFile>(path, name, writes);
  }

  void finish() override {
    barrier();
    if (owns_mpi_) MPI_Finalize();
  }

  void fail(const std::string& message, int status) override {
    if (rank_ == 0) MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, 0, status, failures_);
    while (true) pause();
  }

 private:
  using Requests = std::vector<MPI_Request>;

  /// Every wait polls, so that rank 0 hears of a rank that has failed and so will never answer.
  void wait(Requests& requests) {
    using namespace std::chrono_literals;
    const auto started = std::chrono::steady_clock::now();
    while (true) {
      int is_done = 0;
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done, MPI_STATUSES_IGNORE);
      if (is_done != 0) return;
      if (rank_ == 0) throw_any_failure();
      // The core may be needed by a device's thread, or by another rank.
      std::chrono::steady_clock::now() - started < 20ms ? std::this_thread::yield() : std::this_thread::sleep_for(20us);
    }
  }

  void throw_any_failure() {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, failures_, &has_come, &status);
    if (has_come == 0) return;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    std::string message(length, ' ');
    MPI_Recv(message.data(), length, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, failures_, MPI_STATUS_IGNORE);
    throw RankFailed(message, status.MPI_TAG);
  }

  MPI_Comm data_ = MPI_COMM_NULL;
  MPI_Comm failures_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int rank_on_host_ = 0;
  bool owns_mpi_ = false;
};

}  // namespace
}  // namespace kernelc

/// What join_ranks() looks for. The caller owns the result.
extern "C" kernelc::Ranks* kernelc_new_mpi_ranks() { return new kernelc::MpiRanks(); }
