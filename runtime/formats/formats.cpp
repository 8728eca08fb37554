// Chooses a reader or a writer by the name of a file.
#include <array>

#include "codecs.hpp"

namespace kernelc {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 9> extensions{{
    {".npy", Format::npy},
    {".npz", Format::npz},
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
  throw Error(fmt::format("{}: the name must end in .npy, .npz, .json, .csv, .tsv, .txt, .png or .jpg", path.string()));
}

formats::Picture decode_picture(const formats::Source& source, Format format) {
  formats::Picture picture = format == Format::png ? read_png(source) : read_jpeg(source);
  picture.rgba = convert(picture.rgba, source.options().element.value_or(picture.rgba.element()), source);
  return picture;
}

HostArray only_array(const Columns& archive, const formats::Source& source) {
  if (archive.size() == 2 && archive[1].array && archive[1].type.strings.empty()) return *archive[1].array;
  const std::vector<std::string> names = archive.front().type.keys();
  source.fail(fmt::format("one array of numbers is needed here, and it holds '{}'", fmt::join(names, "', '")));
}

HostArray decode(const formats::Source& source, Format format) {
  if (format == Format::json) return to_array(read_json(source), source);
  if (is_table(format)) return read_csv(source);
  if (is_picture(format)) return decode_picture(source, format).rgba;
  return format == Format::npz ? only_array(read_npz(source), source) : read_npy(source);
}

Columns decode_data(const formats::Source& source, Format format) {
  if (format == Format::json) return {Column::of(decode(source, format))};
  if (is_table(format)) return read_csv_data(source);
  if (!is_picture(format))
    return format == Format::npz ? read_npz(source) : read_npy_data(source, /*keeps_booleans=*/false);
  const auto [rgba, is_grey] = decode_picture(source, format);
  if (!is_grey) return {Column::of(rgba)};
  const std::int64_t width = rgba.shape()[1];
  const HostArray grey = formats::gather(rgba, {rgba.shape()[0], width}, {4 * width, 4}, 0);
  return formats::with_other_form(Column::of(rgba), {Column::of(grey)});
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

Format format_of_contents(std::string_view contents) {
  if (contents.starts_with("\x93NUMPY")) return Format::npy;
  if (contents.starts_with("PK\x03\x04")) return Format::npz;
  if (contents.starts_with("\x89PNG")) return Format::png;
  if (contents.starts_with("\xFF\xD8\xFF")) return Format::jpeg;
  const std::string_view text = formats::trim(contents, "\xEF\xBB\xBF \t\r\n");
  return text.starts_with('[') || text.starts_with('{') ? Format::json : Format::csv;
}

HostArray read_array(const std::filesystem::path& path, const ReadOptions& options) {
  const Format format = required_format(path);
  return decode({path, options}, format);
}

HostArray parse_array(std::string_view contents, Format format, const std::string& name, const ReadOptions& options) {
  return decode({contents, name, options}, format);
}

Columns read_data(const std::filesystem::path& path, const ReadOptions& options) {
  const Format format = required_format(path);
  return decode_data({path, options}, format);
}

Columns parse_data(std::string_view contents, Format format, const std::string& name, const ReadOptions& options) {
  return decode_data({contents, name, options}, format);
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
  if (is_table(format) && shape.size() > 2) refuse("a table has one or two axes");
  if (!is_picture(format)) return;
  const bool has_pixels = shape.size() == 2 || (shape.size() == 3 && (shape[2] == 3 || shape[2] == 4));
  if (!has_pixels || shape[0] == 0 || shape[1] == 0)
    refuse("a picture has two axes, of plain numbers or of colours with 3 or 4 components");
  if (format == Format::jpeg && std::max(shape[0], shape[1]) > 65500) refuse("a JPEG has at most 65500 pixels a side");
}

void write_levels(OutputFile& file, Format format, const HostArray& levels, int quality) {
  check_writable(format, levels.shape());
  const Element element = levels.element();
  const bool has_bytes = element == Element::unorm8 || element == Element::u8;
  if (format == Format::png && (has_bytes || element == Element::u16)) return formats::write_png(file, levels);
  if (format == Format::jpeg && has_bytes) return formats::write_jpeg(file, levels, quality);
  throw Error("a PNG's levels are bytes or u16, and a JPEG's are bytes");
}

void write_array(OutputFile& file, Format format, const HostArray& array) {
  check_writable(format, array.shape());
  switch (format) {
    case Format::npy: return formats::write_npy(file, array);
    case Format::npz: return write_archive(file, {{"result", array}});
    case Format::json: return write_json_tree(file, {{"", array}});
    case Format::csv:
    case Format::tsv:
    case Format::txt: return write_table(file, format, {{"", array}}, /*has_header=*/false);
    case Format::png:
    case Format::jpeg: return write_levels(file, format, as_picture(array));
  }
}

void write_array(const std::filesystem::path& path, const HostArray& array) {
  const Format format = required_format(path);
  OutputFile file(path);
  write_array(file, format, array);
  file.commit();
}

}  // namespace kernelc
