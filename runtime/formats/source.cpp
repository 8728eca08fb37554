#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "codecs.hpp"

namespace kernelc::formats {

Source::Source(const std::filesystem::path& path, ReadOptions options)
    : name_(path.string()), options_(std::move(options)), stream_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  check_stream();
  struct stat status {};
  if (fstat(fileno(stream()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

Source::Source(std::string_view contents, std::string name, ReadOptions options)
    : name_(std::move(name)),
      options_(std::move(options)),
      size_(contents.size()),
      stream_(fmemopen(const_cast<char*>(contents.empty() ? "" : contents.data()), contents.size(), "r"), std::fclose) {
  check_stream();
}

void Source::check_stream() const {
  if (!stream_ || std::ferror(stream()) != 0) fail(fmt::format("cannot read it: {}", std::strerror(errno)));
}

std::optional<std::uint64_t> Source::remaining() const {
  if (!size_) return std::nullopt;
  return *size_ - static_cast<std::uint64_t>(ftello(stream()));
}

void Source::read(std::span<std::byte> bytes, std::string_view part) const {
  if (bytes.empty() || std::fread(bytes.data(), 1, bytes.size(), stream()) == bytes.size()) return;
  check_stream();
  fail(size_ == 0U ? "the file is empty" : fmt::format("the file is truncated: it ends inside its {}", part));
}

std::string Source::read_rest(std::size_t limit) const {
  const auto check_size = [&](std::uint64_t size) {
    if (size > limit) fail(fmt::format("the file is too large: the limit is {} MiB", limit >> 20));
  };
  const std::uint64_t expected = remaining().value_or(0);
  check_size(expected);
  std::string text;
  text.reserve(expected);
  std::array<char, 1 << 16> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), stream())) {
    text.append(piece.data(), count);
    check_size(text.size());
  }
  check_stream();
  return text;
}

std::string Source::read_utf8() const {
  constexpr std::size_t max_text_bytes = std::size_t{1} << 31;
  std::string text = read_rest(max_text_bytes);
  if (text.find('\0') != npos) fail("it has NUL bytes, so it is UTF-16 or not text", "save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find_first_not_of(" \t\r\n") == npos) fail("the file is empty");
  return text;
}

std::string Source::place(int line) const { return line == 0 ? name_ : fmt::format("{}:{}", name_, line); }

void Source::fail(const std::string& message, const std::string& help, int line) const {
  throw Error(fmt::format("{}: {}{}{}", place(line), message, help.empty() ? "" : "\nhelp: ", help));
}

void Source::warn(const std::string& message, const std::string& help, int line) const {
  const Diagnostic warning{.severity = Severity::warning, .message = place(line) + ": " + message, .help = help};
  if (options_.warn) return options_.warn(warning);
  std::fputs(render(warning).c_str(), stderr);
}

HostArray Source::allocate(Element element, Shape shape) const {
  try {
    return {element, std::move(shape)};
  } catch (const Error& error) {
    fail(error.what());
  }
}

}  // namespace kernelc::formats
