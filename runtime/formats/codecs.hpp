// Each format's reader and writer, and what they share. formats.cpp chooses among them.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelc/formats.hpp"

namespace kernelc::formats {

/// An open file, or a file's contents, with the name and the options that its messages need.
class Source {
 public:
  Source(const std::filesystem::path& path, ReadOptions options);
  Source(std::string_view contents, std::string name, ReadOptions options);

  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] std::FILE* stream() const { return stream_.get(); }
  /// The bytes not yet read; nothing for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> remaining() const;
  /// Fills `bytes`, or fails, saying that the file ends inside `part`.
  void read(std::span<std::byte> bytes, std::string_view part) const;
  [[nodiscard]] std::string read_rest(std::size_t limit) const;
  /// The rest as UTF-8, without a byte-order mark.
  [[nodiscard]] std::string read_utf8() const;

  /// Line 0 is the whole file.
  [[noreturn]] void fail(const std::string& message, const std::string& help = {}, int line = 0) const;
  void warn(const std::string& message, const std::string& help = {}, int line = 0) const;
  /// The words that tell the user how to choose `element`.
  [[nodiscard]] std::string recommend(Element element) const;
  /// A new array; a shape past the limits is this file's error.
  [[nodiscard]] HostArray allocate(Element element, Shape shape) const;

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  [[nodiscard]] std::string place(int line) const;

  std::string name_;
  ReadOptions options_;
  std::optional<std::uint64_t> size_;
  std::unique_ptr<std::FILE, Close> stream_;
};

/// What a text file holds, before it has an element type.
struct Numbers {
  Shape shape;
  std::vector<double> values;
};

/// Gives text its element type: the one asked for, else f32.
HostArray to_array(const Numbers& numbers, const Source& source);
/// Gives an array the element type that was asked for, if any.
HostArray convert(HostArray array, const Source& source);
/// "[2][0]", for an element's position in C order.
std::string subscripts(const Shape& shape, std::size_t index);
/// Appends the shortest text that reads back as this element. A unorm8 is its byte.
void append_number(std::string& text, const HostArray& array, std::size_t index);

HostArray read_npy(const Source& source);
Numbers read_json(const Source& source);
Numbers read_csv(const Source& source);
HostArray read_png(const Source& source);
HostArray read_jpeg(const Source& source);

void write_npy(OutputFile& file, const HostArray& array);
void write_json(OutputFile& file, const HostArray& array);
void write_csv(OutputFile& file, const HostArray& array, char separator);
void write_png(OutputFile& file, const HostArray& array);

/// Text is written in pieces of about this size.
inline constexpr std::size_t text_piece = 1 << 16;

}  // namespace kernelc::formats
