// Chooses a reader or a writer by the name of a file.
#include <array>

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

bool is_table(Format format) { return format == Format::csv || format == Format::tsv || format == Format::txt; }

Format required_format(const std::filesystem::path& path) {
  if (const auto format = format_of(path)) return *format;
  throw Error(fmt::format("{}: the name must end in .npy, .json, .csv, .tsv, .txt, .png or .jpg", path.string()));
}

HostArray decode(const formats::Source& source, Format format) {
  if (format == Format::json) return to_array(read_json(source), source);
  if (is_table(format)) return to_array(read_csv(source), source);
  const HostArray array = format == Format::npy   ? read_npy(source)
                          : format == Format::png ? read_png(source)
                                                  : read_jpeg(source);
  return convert(array, source.options().element.value_or(array.element()), source);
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
  for (const auto& [name, format] : extensions) {
    if (formats::is_word(path.extension().string(), name)) return format;
  }
  return std::nullopt;
}

HostArray read_array(const std::filesystem::path& path, const ReadOptions& options) {
  const Format format = required_format(path);
  return decode({path, options}, format);
}

HostArray parse_array(std::string_view contents, Format format, const std::string& name, const ReadOptions& options) {
  return decode({contents, name, options}, format);
}

std::string read_text(const std::filesystem::path& path, std::size_t limit) {
  return formats::Source(path, {}).read_rest(limit);
}

std::optional<std::string> read_import(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  return read_text(path, max_source_bytes);
}

Script read_script(const std::vector<std::filesystem::path>& paths, const Resolver& resolver) {
  std::vector<SourceFile> files;
  files.reserve(paths.size());
  for (const auto& path : paths) files.push_back({path.string(), read_text(path, max_source_bytes)});
  return Script(std::move(files), resolver ? resolver : read_import);
}

void check_writable(Format format, const Shape& shape) {
  const auto refuse = [&](std::string_view holds) {
    throw Error(fmt::format("{}, and this array's shape is [{}]\nhelp: write it to .npy or .json", holds,
                            fmt::join(shape, ", ")));
  };
  if (format == Format::jpeg) throw Error("JPEG is read but not written\nhelp: write to .png");
  if (is_table(format) && shape.size() > 2) refuse("a table has one or two axes");
  const bool is_picture = shape.size() == 2 || (shape.size() == 3 && (shape[2] == 3 || shape[2] == 4));
  if (format == Format::png && (!is_picture || shape[0] == 0 || shape[1] == 0)) {
    refuse("a picture has two axes, of plain numbers or of colours with 3 or 4 components");
  }
}

void write_array(OutputFile& file, Format format, const HostArray& array) {
  check_writable(format, array.shape());
  switch (format) {
    case Format::npy: return formats::write_npy(file, array);
    case Format::json: return write_json_tree(file, {{"", array}});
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
