// Files: scripts, and arrays as .npy, .npz, .json, .csv, .tsv, .txt, .png and .jpg. It needs no GPU.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelc/columns.hpp"
#include "kernelc/constant.hpp"
#include "kernelc/diagnostic.hpp"
#include "kernelc/host_array.hpp"
#include "kernelc/script.hpp"

namespace kernelc {

enum class Format { npy, json, csv, tsv, png, jpeg, txt, npz };

inline bool is_table(Format format) { return format == Format::csv || format == Format::tsv || format == Format::txt; }
inline bool is_picture(Format format) { return format == Format::png || format == Format::jpeg; }

/// The format that the path's extension names, in any letter case.
std::optional<Format> format_of(const std::filesystem::path& path);

/// The format that a file's first bytes show. Text that does not open as JSON does is a table.
Format format_of_contents(std::string_view contents);

struct ReadOptions {
  /// Converts the elements, and fails where the type cannot hold one. A float type accepts rounding. Without it, text
  /// holds floats, or else i32, u32 or i53 where it is all whole and f32 would round it.
  std::optional<Element> element{};
  /// The data is for a kernel of Precision::double_, so text holds f64. Otherwise text or float64 data is refused where
  /// f32 would change an id, or make two time stamps equal.
  bool expect_doubles = false;
  /// How the user sets `element`, with "{}" for the type. Messages that recommend a type quote it.
  std::string how_to_set_element = "ReadOptions::element = Element::{}";
  /// Receives warnings. Without it, they are printed on stderr.
  std::function<void(const Diagnostic&)> warn{};
  /// Gives the options for one named column or array. Without it, they are these.
  std::function<ReadOptions(const std::string& key)> of_field{};
};

/// Whether the readers let a value into an element of this type. A float may round it, but not to infinity.
bool can_store(Element element, double value);

/// An image is [height][width][4], red first, with row 0 at the bottom: unorm8, or floats in 0..1 from 16 bits.
/// A file of one number has no axes. Throws Error, with the file, the place and the cause.
HostArray read_array(const std::filesystem::path& path, const ReadOptions& options = {});

/// As read_array(), for a file's contents. `name` stands in messages.
HostArray parse_array(std::string_view contents, Format format, const std::string& name,
                      const ReadOptions& options = {});

/// As read_array(), but with the names that the file has, for Device::upload_data(). A .npz is an object of arrays, and
/// a record array is an array of objects. A table with a header is that too, and a grey picture is also
/// [height][width]. What is wrong with one column is told only to a kernel that reads it.
Columns read_data(const std::filesystem::path& path, const ReadOptions& options = {});
Columns parse_data(std::string_view contents, Format format, const std::string& name, const ReadOptions& options = {});

/// Any JSON of numbers, booleans, arrays and objects. Its arrays are kept exact, or refused, as by parse_array().
Constant parse_constant(std::string_view json, const std::string& name, const ReadOptions& options = {});

/// The Resolver that reads from disk.
std::optional<std::string> read_import(const std::string& path);

/// .js, .ts or .html files that share one scope. Without a resolver, their imports are read from disk.
/// Throws CompileError, or Error for a file that cannot be read.
Script read_script(const std::vector<std::filesystem::path>& paths, const Resolver& resolver = {});

/// A whole file. Throws Error if it is longer than `limit` bytes.
std::string read_text(const std::filesystem::path& path, std::size_t limit);

/// The CRC-32 that zip files have.
std::uint32_t checksum(std::string_view bytes);

/// Whether the paths lead to one file, through any links. The file need not exist.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// A file that takes the place of what stood at its path only at commit(), and keeps its links, owner and permissions.
/// Every failure throws Error.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  static OutputFile standard_output() { return {}; }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Ends the writing, so that several files can all be known to be whole before any is committed.
  void close();
  void commit();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Where the bytes wait until commit(). Empty for a pipe or a device, which is written directly.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

 private:
  OutputFile() = default;
  void copy_to_destination() const;
  [[noreturn]] void fail() const;

  std::string name_ = "standard output";
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = stdout;
  bool must_copy_ = false;  ///< Renaming would change the file's owner, or part it from its hard links.
};

/// Throws Error if the format cannot hold an array of this shape.
void check_writable(Format format, const Shape& shape);

/// unorm8 is written as its bytes. A picture takes [height][width][3 or 4] on their colour_scale(), or plain numbers
/// [height][width], which get colour_map() over their finite_range(). A .npz calls the array "result".
void write_array(const std::filesystem::path& path, const HostArray& array);
void write_array(OutputFile& file, Format format, const HostArray& array);

using NamedArrays = std::vector<std::pair<std::string, HostArray>>;

/// One JSON object, in which "a.b" is field b of field a. Fields "0", "1", ... make a list.
void write_json_tree(OutputFile& file, const NamedArrays& arrays);

/// An uncompressed .npz, as numpy.savez() writes it. The file cannot be a pipe.
void write_archive(OutputFile& file, const NamedArrays& arrays);

/// The arrays side by side, as a table. They have one length, and an array of two axes is the columns NAME_0, NAME_1
/// and so on. Without the header, the rows can follow earlier ones.
void write_table(OutputFile& file, Format format, const NamedArrays& columns, bool has_header = true);

inline constexpr int default_jpeg_quality = 90;

/// A PNG or JPEG with exactly these levels: grey for [height][width], or else 3 or 4 channels. They are bytes, or in a
/// PNG also u16. A JPEG drops alpha, and its quality is 1 to 100.
void write_levels(OutputFile& file, Format format, const HostArray& levels, int quality = default_jpeg_quality);

struct ValueRange {
  double low = 0;
  double high = 0;
};

ValueRange finite_range(const HostArray& array);

enum class ColourMap {
  sequential,  ///< From dark blue through green to pale yellow.
  heat,        ///< From black through red to pale yellow.
  diverging,   ///< From blue through near white to red.
  grey,
};

/// Adds an axis of four colour bytes, which run through the map from `low` to `high`. NaN is transparent.
HostArray colour_map(const HostArray& array, ValueRange range, ColourMap map = ColourMap::sequential);

/// The values of black and white in a picture of 3 or 4 numbers a cell: 0..1 for floats, and 0..255 for integers and
/// for floats that are whole and reach past 1. Nothing if the picture is on neither scale.
std::optional<ValueRange> colour_scale(const HostArray& picture);

/// The picture as bytes. What lies outside the scale is clipped, and NaN is 0.
HostArray colour_bytes(const HostArray& picture, ValueRange scale);
/// The same in 16 bits, as u16.
HostArray colour_words(const HostArray& picture, ValueRange scale);

}  // namespace kernelc
