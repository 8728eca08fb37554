#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "kernelc/formats.hpp"

namespace kernelc {

namespace fs = std::filesystem;

namespace {

/// Where writing to the path puts the file. Unlike fs::weakly_canonical(), it follows a link to a file not yet made.
fs::path followed(const fs::path& path) {
  constexpr int max_links = 40;  // Linux's own limit.
  std::error_code unknown;
  fs::path target = fs::absolute(path, unknown);
  for (int i = 0; i < max_links && fs::is_symlink(target, unknown); ++i) {
    target = target.parent_path() / fs::read_symlink(target, unknown);
  }
  const fs::path folder = fs::canonical(target.parent_path(), unknown);
  return unknown ? target : folder / target.filename();
}

}  // namespace

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code unknown;
  return fs::equivalent(a, b, unknown) || followed(a) == followed(b);
}

OutputFile::OutputFile(const fs::path& path) : name_(path.string()), destination_(followed(path)) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) fail();
  if (exists && !S_ISREG(old.st_mode)) {
    stream_ = std::fopen(path.c_str(), "wbe");
    if (stream_ == nullptr) fail();
    return;
  }
  static std::atomic<unsigned> count;
  temporary_ = destination_.parent_path() / fmt::format(".kernelc-{}-{}.tmp", getpid(), count++);
  stream_ = std::fopen(temporary_.c_str(), "wbxe");
  if (stream_ == nullptr) fail();
  if (!exists) return;
  must_copy_ = old.st_nlink > 1 || fchown(fileno(stream_), old.st_uid, old.st_gid) != 0;
  fchmod(fileno(stream_), must_copy_ ? S_IRUSR | S_IWUSR : old.st_mode & ALLPERMS);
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
  if (temporary_.empty()) return;
  if (must_copy_) {
    copy_to_destination();
    std::remove(temporary_.c_str());
  } else if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    fail();
  }
  temporary_.clear();
}

// fs::copy_file() would also set the permissions, which only the owner may do.
void OutputFile::copy_to_destination() const {
  std::ifstream from(temporary_, std::ios::binary);
  if (!from) fail();
  std::ofstream to(destination_, std::ios::binary);
  if (from.peek() != EOF) to << from.rdbuf();
  to.close();
  if (!to || from.peek() != EOF) fail();
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", name_, std::strerror(errno))); }

}  // namespace kernelc
