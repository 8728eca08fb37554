// NumPy's .npy, versions 1 to 3: a magic string, a Python dictionary, and then the elements.
#include "npy.hpp"

#include <array>
#include <charconv>

namespace kernelc::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;

/// A dtype counts bytes, and our names count bits. 64-bit integers are read into f64's bytes, and narrowed afterwards.
std::optional<Element> element_of(std::string_view code) {
  if (code == "b1") return Element::u8;
  if (code == "i8" || code == "u8") return Element::f64;
  return code.size() == 2 ? element_named(fmt::format("{}{}", code[0], 8 * (code[1] - '0'))) : std::nullopt;
}

/// A value in the header's dictionary, without its quotes or parentheses.
std::string_view value_of(std::string_view key, std::string_view dictionary) {
  dictionary.remove_prefix(std::min(dictionary.find(':', dictionary.find(key)), dictionary.size()));
  const std::string_view rest = trim(dictionary, ": \t\n");
  return trim(rest.substr(0, rest.find_first_of(rest.starts_with('(') ? ")" : ",}")), "('\" \t\n");
}

/// As in {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
NpyHeader parse_header(std::string text, const Source& source) {
  std::string descr(value_of("descr", text));
  if (descr.starts_with('[') && text.rfind(']') != npos) {
    // The names in a list of fields may hold anything, so the rest is read without it.
    const std::size_t start = text.find('[');
    descr = text.substr(start, text.rfind(']') + 1 - start);
    text.erase(start, descr.size());
  }
  const std::string_view order = value_of("fortran_order", text);
  if (descr.empty() || (order != "True" && order != "False") || text.find("shape") == npos ||
      std::ranges::count(text, ':') != 3) {
    source.fail("the header is damaged: it must give 'descr', 'fortran_order' and 'shape', once each");
  }
  NpyHeader header{descr, order == "True"};
  // Python 2 wrote an L after a long integer.
  for (std::string_view rest = value_of("shape", text); !rest.empty(); rest = trim(rest, "L, \t\n")) {
    std::int64_t& length = header.shape.emplace_back(-1);
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr - rest.data());
    if (length < 0) source.fail("the header is damaged: its shape is not a list of lengths");
  }
  return header;
}

std::string latin1_as_utf8(std::string_view text) {
  std::string utf8;
  for (const char c : text) append_utf8(utf8, static_cast<unsigned char>(c));
  return utf8;
}

void swap_bytes(HostArray& array) {
  const std::size_t width = info(array.element()).bytes;
  std::byte* const data = array.bytes().data();
  for (std::size_t i = 0; i < array.size(); ++i) std::reverse(data + i * width, data + (i + 1) * width);
}

HostArray read_plain(const NpyHeader& header, const Source& source, bool keeps_booleans) {
  const Element element = stored_element(header.descr, source);
  check_length(header, static_cast<double>(info(element).bytes), source);
  HostArray array = source.allocate(element, header.shape);
  source.read(array.bytes(), "data");
  return decode_numbers(to_c_order(array, header), header.descr, source, keeps_booleans);
}

}  // namespace

NpyHeader read_npy_header(const Source& source) {
  std::array<char, 8> start{};
  source.read(std::as_writable_bytes(std::span(start)), "header");
  const std::string_view signature(start.data(), magic.size());
  if (signature.starts_with("PK")) source.fail("it is a zip archive, such as .npz", "end its name in .npz");
  if (signature != magic) source.fail("it is not a .npy file: it lacks NumPy's signature");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) source.fail(fmt::format("its format is version {}; 1 to 3 are read", version));

  std::uint32_t length = 0;
  source.read(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4), "header");
  if (length > max_header_bytes) source.fail(fmt::format("the header is damaged: it claims {} bytes", length));
  std::string text(length, ' ');
  source.read(std::as_writable_bytes(std::span(text)), "header");
  return parse_header(version < 3 ? latin1_as_utf8(text) : text, source);
}

bool holds_records(const NpyHeader& header) { return trim(header.descr, "<>|=").find_first_of("[SU") == 0; }

Element stored_element(std::string_view descr, const Source& source) {
  if (const std::optional<Element> element = element_of(trim(descr, "<>|="))) return *element;
  const std::size_t kind = descr.find_first_not_of("<>|=");
  source.fail(fmt::format("its dtype is {:?}, and a kernel reads only booleans, integers and floats", descr),
              descr.find_first_of("Mm") == kind ? "save it as a count of its units, with .astype(numpy.int64)"
              : descr.find('c') == kind         ? "save its .real and its .imag apart"
                                                : "save it with .astype(numpy.float32)");
}

void check_length(const NpyHeader& header, double item_bytes, const Source& source) {
  double needed = item_bytes;
  for (const std::int64_t length : header.shape) needed *= static_cast<double>(length);
  const auto present = source.remaining();
  if (!present || needed == static_cast<double>(*present)) return;
  source.fail(fmt::format("the file {}: shape ({}) needs {:.0f} bytes after the header, and there are {}",
                          needed > static_cast<double>(*present) ? "is truncated" : "holds more than one array",
                          fmt::join(header.shape, ", "), needed, *present));
}

HostArray to_c_order(const HostArray& stored, const NpyHeader& header) {
  if (!header.fortran_order || stored.size() == 0) return stored;
  Shape strides(header.shape.size(), 1);
  for (std::size_t axis = 1; axis < strides.size(); ++axis) strides[axis] = strides[axis - 1] * header.shape[axis - 1];
  return gather(stored, stored.shape(), strides, 0);
}

HostArray decode_numbers(HostArray stored, std::string_view descr, const Source& source, bool keeps_booleans) {
  if (descr.starts_with('>')) swap_bytes(stored);
  if (stored.element() == Element::f64) stored = keep_exact(stored, trim(descr, "<>|="), source);
  // An element type that was asked for makes booleans numbers, as a typed array does.
  if (keeps_booleans && descr.ends_with("b1") && !source.options().element)
    stored.mark_booleans(std::vector(stored.size(), true));
  return convert(stored, source.options().element.value_or(stored.element()), source);
}

HostArray read_npy(const Source& source) {
  const NpyHeader header = read_npy_header(source);
  if (header.descr.starts_with('['))
    source.fail("one array of numbers is needed here, and it holds a structured array");
  return read_plain(header, source, /*keeps_booleans=*/false);
}

Columns read_npy_data(const Source& source, bool keeps_booleans) {
  const NpyHeader header = read_npy_header(source);
  if (holds_records(header)) return read_records(header, source);
  return {Column::of(read_plain(header, source, keeps_booleans))};
}

void write_npy(OutputFile& file, const HostArray& array) {
  file.write(npy_header(array.element(), array.shape()));
  file.write({reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()});
}

}  // namespace kernelc::formats

std::string kernelc::npy_header(Element element, const Shape& shape) {
  const ElementInfo& type = info(element == Element::i53 ? Element::f64 : element);
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type.bytes == 1 ? '|' : '<',
                  type.name[0], type.bytes, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // Spaces and a newline bring the data to a multiple of 64 bytes, counting the 10 that come first.
  header.append(63 - (header.size() + 10) % 64, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 255),
                                       static_cast<char>(header.size() >> 8)};
  return std::string(formats::magic) + version_and_length + header;
}
