#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

#include "kernelc/formats.hpp"

namespace kernelc {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path.string()), destination_(path) {
  std::error_code unknown;  // Whatever stops these queries stops fopen() too, which reports it.
  const fs::file_status existing = fs::status(path, unknown);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    stream_ = std::fopen(path.c_str(), "wbe");
    if (stream_ == nullptr) fail();
    return;
  }
  if (fs::exists(existing)) {
    if (access(path.c_str(), W_OK) != 0) fail();
    destination_ = fs::canonical(path, unknown);  // A link keeps pointing to the file.
  }
  static std::atomic<unsigned> count;
  temporary_ = destination_.parent_path() / fmt::format(".kernelc-{}-{}.tmp", getpid(), count++);
  stream_ = std::fopen(temporary_.c_str(), "wbxe");
  if (stream_ == nullptr) fail();
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), unknown);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr && stream_ != stdout) std::fclose(stream_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::close() {
  std::FILE* stream = std::exchange(stream_, nullptr);
  if (stream != nullptr && (stream == stdout ? std::fflush(stream) : std::fclose(stream)) != 0) fail();
}

void OutputFile::commit() {
  close();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", name_, std::strerror(errno))); }

}  // namespace kernelc
