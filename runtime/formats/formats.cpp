#include "kernelc/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "codecs.hpp"

namespace kernelc {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 8> extensions{{
    {".npy", Format::npy},
    {".json", Format::json},
    {".csv", Format::csv},
    {".tsv", Format::tsv},
    {".txt", Format::txt},
    {".png", Format::png},
    {".jpg", Format::jpeg},
    {".jpeg", Format::jpeg},
}};

Format required_format(const std::filesystem::path& path) {
  if (const auto format = format_of(path)) return *format;
  throw Error(fmt::format("{}: the name must end in .npy, .json, .csv, .tsv, .txt, .png or .jpg", path.string()));
}

HostArray read(const formats::Source& source, Format format) {
  switch (format) {
    case Format::npy: return convert(read_npy(source), source);
    case Format::json: return to_array(read_json(source), source);
    case Format::csv:
    case Format::tsv:
    case Format::txt: return to_array(read_csv(source), source);
    case Format::png: return convert(read_png(source), source);
    case Format::jpeg: return convert(read_jpeg(source), source);
  }
  throw InternalError("a file format has no reader");
}

HostArray as_picture(const HostArray& array) {
  if (array.shape().size() == 2) return colour_map(array, finite_range(array));
  if (const auto scale = colour_scale(array)) return colour_bytes(array, *scale);
  const ValueRange range = finite_range(array);
  throw Error(
      fmt::format("a picture's colours are floats in 0..1 or whole numbers in 0..255, and these run from {:g} to {:g}\n"
                  "help: give their scale to colour_bytes(), and write what it returns",
                  range.low, range.high));
}

}  // namespace

std::optional<Format> format_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const auto& [name, format] : extensions) {
    if (name == extension) return format;
  }
  return std::nullopt;
}

HostArray read_array(const std::filesystem::path& path, const ReadOptions& options) {
  const Format format = required_format(path);
  return read({path, options}, format);
}

HostArray parse_array(std::string_view contents, Format format, const std::string& name, const ReadOptions& options) {
  return read({contents, name, options}, format);
}

std::string read_text(const std::filesystem::path& path, std::size_t limit) {
  return formats::Source(path, {}).read_rest(limit);
}

void check_writable(Format format, const Shape& shape) {
  const auto refuse = [&](std::string_view holds) {
    throw Error(fmt::format("{}, and this array's shape is [{}]\nhelp: write it to .npy or .json", holds,
                            fmt::join(shape, ", ")));
  };
  if (format == Format::jpeg) throw Error("JPEG is read but not written\nhelp: write to .png");
  const bool is_table = format == Format::csv || format == Format::tsv || format == Format::txt;
  if (is_table && shape.size() > 2) refuse("a table has one or two axes");
  const bool is_picture = shape.size() == 2 || (shape.size() == 3 && (shape[2] == 3 || shape[2] == 4));
  if (format == Format::png && (!is_picture || shape[0] == 0 || shape[1] == 0)) {
    refuse("a picture has two axes, of plain numbers or of colours with 3 or 4 components");
  }
}

void write_array(OutputFile& file, Format format, const HostArray& array) {
  check_writable(format, array.shape());
  switch (format) {
    case Format::npy: return formats::write_npy(file, array);
    case Format::json: return formats::write_json(file, array);
    case Format::csv: return formats::write_csv(file, array, ',');
    case Format::tsv: return formats::write_csv(file, array, '\t');
    case Format::txt: return formats::write_csv(file, array, ' ');
    case Format::png: return formats::write_png(file, as_picture(array));
    case Format::jpeg: break;  // Refused above.
  }
}

void write_array(const std::filesystem::path& path, const HostArray& array) {
  const Format format = required_format(path);
  OutputFile file(path);
  write_array(file, format, array);
  file.commit();
}

}  // namespace kernelc
