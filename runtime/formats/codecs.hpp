// Each format's reader and writer, and what they share. formats.cpp chooses among them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>

#include "kernelc/formats.hpp"
#include "kernelc/npy_blocks.hpp"

namespace kernelc::formats {

inline constexpr auto npos = std::string_view::npos;
inline constexpr std::string_view digits = "0123456789";

inline std::string_view trim(std::string_view text, std::string_view blanks = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Whether the text is this word, in any letter case.
inline bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0;
}

/// An open file, or a file's contents, with the name and the options that its messages need.
class Source {
 public:
  Source(const std::filesystem::path& path, ReadOptions options);
  Source(std::string_view contents, std::string name, ReadOptions options);

  [[nodiscard]] const std::string& name() const { return name_; }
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
  /// A new array; a shape past the limits is this file's error.
  [[nodiscard]] HostArray allocate(Element element, Shape shape) const;

 private:
  void check_stream() const;
  [[nodiscard]] std::string place(int line) const;

  std::string name_;
  ReadOptions options_;
  std::optional<std::uint64_t> size_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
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
  std::vector<bool> booleans;       ///< Which values are booleans. Any past its end are numbers.
  Locator locate;

  /// `value` is the double nearest to `text`, which may be empty.
  void add(double value, std::string_view text, const ReadOptions& options);
};

/// The element type that was asked for, or else one that keeps whole numbers exact. Fails if there is none.
Element choose_element(const Numbers& numbers, const Source& source);
/// Likewise for a .npy of 8-byte numbers, read into an f64 array. `code` is "i8", "u8" or "f8".
HostArray keep_exact(const HostArray& raw, std::string_view code, const Source& source);
/// Gives text the element type of choose_element().
HostArray to_array(const Numbers& numbers, const Source& source);
/// Fails where `to` cannot hold an element.
HostArray convert(const HostArray& array, Element to, const Source& source);
/// Appends the shortest text that reads back as this element, and writes `text` out once it is long.
void append_number(OutputFile& file, std::string& text, const HostArray& array, std::size_t index);

/// Copies what NumPy would call a view: item [i][j] is item `first + i * strides[0] + j * strides[1]` of `from`. An
/// item is all of the axes that have no stride.
HostArray gather(const HostArray& from, const Shape& shape, const Shape& strides, std::int64_t first);
/// `exif` is the TIFF structure that holds a picture's tags, and may be empty.
HostArray turn_upright(const HostArray& stored, std::string_view exif);

/// Runs a reader for a part of a file that no kernel may need. So its fault, or its warnings, are kept with the result.
Columns defer_faults(std::string_view contents, const std::string& name, ReadOptions options,
                     const std::function<Columns(const Source&)>& read);
ReadOptions options_of_field(const Source& source, const std::string& key);
/// An object with no fields yet, or an array of them.
Columns new_object(int rank);
void add_field(Columns& object, const std::string& key, Columns field);
Columns with_other_form(Column array, Columns other);

/// Gathers a column of text, which a kernel takes as tags.
class Tags {
 public:
  void add(const std::string& text);
  /// Fails if there are too many different ones.
  [[nodiscard]] Column column(const Shape& shape, const Source& source) const;

 private:
  std::map<std::string, std::uint8_t> codes_;
  std::vector<std::uint8_t> cells_;
};

struct Picture {
  HostArray rgba;
  bool is_grey = false;  ///< The file has one channel.
};

/// These give the element type that the options ask for.
HostArray read_npy(const Source& source);
/// An array of bool gives 0 and 1, unless `keeps_booleans`. A field of bool always gives booleans.
Columns read_npy_data(const Source& source, bool keeps_booleans);
Columns read_npz(const Source& source);
HostArray read_csv(const Source& source);
Columns read_csv_data(const Source& source);

Numbers read_json(const Source& source);
Picture read_png(const Source& source);
Picture read_jpeg(const Source& source);

void write_npy(OutputFile& file, const HostArray& array);
void write_png(OutputFile& file, const HostArray& levels);
void write_jpeg(OutputFile& file, const HostArray& bytes, int quality);

}  // namespace kernelc::formats
