// Each format's reader and writer, and what they share. formats.cpp chooses among them.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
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

/// From here on, a double cannot hold every whole number.
inline constexpr double max_whole = 0x1p53;

inline bool is_whole_type(Element element) { return info(element).is_integer || element == Element::i53; }

/// Where a value stands, for a message: "element [2][0]", or "column 1" on a line.
struct Place {
  std::string words;
  int line = 0;
};

/// Gives the place of the value at a position in C order.
using Locator = std::function<Place(std::size_t index)>;
Locator by_subscripts(const Shape& shape);

/// How a number past 2^24 was written, which tells an id or a count from a magnitude such as 1.496e11.
enum class Spelling : std::uint8_t { other, whole, whole_past_doubles };

/// What a text file holds, before it has an element type.
struct Numbers {
  Shape shape;
  std::vector<double> values;
  std::vector<Spelling> spellings;  ///< One for each value.
  Locator locate;

  /// `value` is the double nearest to `text`, which may be empty.
  void add(double value, std::string_view text, const ReadOptions& options);
};

/// The element type that was asked for, or else one that keeps whole numbers exact. Fails if there is none.
Element choose_element(const Numbers& numbers, const Source& source);
/// i32, u32 or i53, if all the values are whole or missing and f32 would round one.
std::optional<Element> whole_type(std::span<const double> values);
Element narrowest_whole_type(double low, double high);
/// Fails if f32 would make a value infinite, or time stamps equal.
void check_as_floats(std::span<const double> values, const Locator& locate, const Source& source);
[[noreturn]] void refuse_as_float(const Place& place, const std::string& fault, const Source& source);
[[noreturn]] void refuse_past_doubles(const Place& place, double nearest, const Source& source);

/// Gives text the element type of choose_element().
HostArray to_array(const Numbers& numbers, const Source& source);
/// Gives an array the element type that was asked for, if any.
HostArray convert(HostArray array, const Source& source);
/// Appends the shortest text that reads back as this element. A unorm8 is its byte.
void append_number(std::string& text, const HostArray& array, std::size_t index);

/// `exif` is the TIFF structure that holds a picture's tags, and may be empty.
HostArray turn_upright(const HostArray& stored, std::string_view exif);

HostArray read_npy(const Source& source);
Numbers read_json(const Source& source);
Numbers read_csv(const Source& source);
HostArray read_png(const Source& source);
HostArray read_jpeg(const Source& source);

void write_npy(OutputFile& file, const HostArray& array);
void write_json(OutputFile& file, const HostArray& array);
void write_csv(OutputFile& file, const HostArray& array, char separator);
void write_png(OutputFile& file, const HostArray& bytes);

/// Text is written in pieces of about this size.
inline constexpr std::size_t text_piece = 1 << 16;

}  // namespace kernelc::formats
