// NumPy's .npy, versions 1 to 3: a magic string, a Python dictionary, and then the elements.
#include <array>
#include <charconv>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;

struct Header {
  std::string code;  ///< The dtype without its byte order, as "f4".
  Element element = Element::u8;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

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
Header parse_header(std::string_view text, const Source& source) {
  const std::string_view descr = value_of("descr", text);
  const std::string_view order = value_of("fortran_order", text);
  if (descr.starts_with('[')) source.fail("it holds a structured array", "save each field as an array of its own");
  if (descr.empty() || (order != "True" && order != "False") || text.find("shape") == npos ||
      std::ranges::count(text, ':') != 3) {
    source.fail("the header is damaged: it must give 'descr', 'fortran_order' and 'shape', once each");
  }
  const std::string_view code = trim(descr, "<>|=");
  const std::optional<Element> element = element_of(code);
  if (!element) {
    source.fail(fmt::format("its dtype is {:?}, and a kernel reads only booleans, integers and floats", descr),
                "save it with .astype(numpy.float32), and the parts of complex numbers apart");
  }
  Header header{std::string(code), *element, descr.starts_with('>'), order == "True"};
  // Python 2 wrote an L after a long integer.
  for (std::string_view rest = value_of("shape", text); !rest.empty(); rest = trim(rest, "L, \t\n")) {
    std::int64_t& length = header.shape.emplace_back(-1);
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr - rest.data());
    if (length < 0) source.fail("the header is damaged: its shape is not a list of lengths");
  }
  return header;
}

Header read_header(const Source& source) {
  std::array<char, 8> start{};
  source.read(std::as_writable_bytes(std::span(start)), "header");
  const std::string_view signature(start.data(), magic.size());
  if (signature.starts_with("PK")) source.fail("it is a zip archive, such as .npz", "save one array with numpy.save");
  if (signature != magic) source.fail("it is not a .npy file: it lacks NumPy's signature");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) source.fail(fmt::format("its format is version {}; 1 to 3 are read", version));

  std::uint32_t length = 0;
  source.read(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4), "header");
  if (length > max_header_bytes) source.fail(fmt::format("the header is damaged: it claims {} bytes", length));
  std::string text(length, ' ');
  source.read(std::as_writable_bytes(std::span(text)), "header");
  return parse_header(text, source);
}

// Before any memory is taken, so that a header cannot ask for more than its file holds.
void check_length(const Header& header, const Source& source) {
  auto needed = static_cast<double>(info(header.element).bytes);
  for (const std::int64_t length : header.shape) needed *= static_cast<double>(length);
  const auto present = source.remaining();
  if (!present || needed == static_cast<double>(*present)) return;
  source.fail(fmt::format("the file {}: shape ({}) needs {:.0f} bytes after the header, and there are {}",
                          needed > static_cast<double>(*present) ? "is truncated" : "holds more than one array",
                          fmt::join(header.shape, ", "), needed, *present));
}

void swap_bytes(HostArray& array) {
  const std::size_t width = info(array.element()).bytes;
  std::byte* const data = array.bytes().data();
  for (std::size_t i = 0; i < array.size(); ++i) std::reverse(data + i * width, data + (i + 1) * width);
}

HostArray to_c_order(const HostArray& fortran) {
  const Shape& shape = fortran.shape();
  if (fortran.size() == 0) return fortran;
  Shape strides(shape.size(), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  return gather(fortran, shape, strides, 0);
}

}  // namespace

HostArray read_npy(const Source& source) {
  const Header header = read_header(source);
  check_length(header, source);
  HostArray array = source.allocate(header.element, header.shape);
  source.read(array.bytes(), "data");
  if (header.big_endian) swap_bytes(array);
  if (header.fortran_order) array = to_c_order(array);
  return header.element == Element::f64 ? keep_exact(array, header.code, source) : array;
}

void write_npy(OutputFile& file, const HostArray& array) {
  const Shape& shape = array.shape();
  const ElementInfo& type = info(array.element() == Element::i53 ? Element::f64 : array.element());
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type.bytes == 1 ? '|' : '<',
                  type.name[0], type.bytes, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // Spaces and a newline bring the data to a multiple of 64 bytes, counting the 10 that come first.
  header.append(63 - (header.size() + 10) % 64, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 255),
                                       static_cast<char>(header.size() >> 8)};
  file.write(std::string(magic) + version_and_length + header);
  file.write({reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()});
}

}  // namespace kernelc::formats
