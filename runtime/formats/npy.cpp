// NumPy's .npy, versions 1 to 3: a magic string, a Python dictionary, and then the elements.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;

struct Dtype {
  std::string_view code;
  Element element;  ///< 64-bit integers are read into f64's eight bytes, and narrowed afterwards.
};

constexpr std::array<Dtype, 14> dtypes{{
    {"u1", Element::u8},
    {"i1", Element::i8},
    {"u2", Element::u16},
    {"i2", Element::i16},
    {"u4", Element::u32},
    {"i4", Element::i32},
    {"f2", Element::f16},
    {"f4", Element::f32},
    {"f8", Element::f64},
    {"b1", Element::u8},
    {"i8", Element::f64},
    {"u8", Element::f64},
    {"u1", Element::unorm8},
    {"f8", Element::i53},
}};

struct Header {
  Dtype dtype;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

/// Reads the part of Python's syntax that a header uses.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const Source& source) : rest_(text), source_(source) {}

  Header parse() {
    Header header;
    std::vector<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = keys.emplace_back(quoted());
      expect(":");
      if (key == "descr") read_dtype(header);
      if (key == "fortran_order") header.fortran_order = boolean();
      if (key == "shape") header.shape = tuple();
      accept(",");
    }
    std::ranges::sort(keys);
    if (keys != std::vector<std::string_view>{"descr", "fortran_order", "shape"}) {
      source_.fail("the header is damaged: it must give 'descr', 'fortran_order' and 'shape', once each");
    }
    return header;
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    source_.fail(fmt::format("the header is damaged: expected {} at {:?}", expected, rest_.substr(0, 16)));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::string_view quoted() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      std::int64_t length = 0;
      const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      if (parsed.ec != std::errc{} || length < 0) fail("an axis's length");
      rest_.remove_prefix(parsed.ptr - rest_.data());
      accept("L");  // Python 2's long integer.
      accept(",");
      shape.push_back(length);
    }
    return shape;
  }

  void read_dtype(Header& header) {
    if (accept("[")) source_.fail("it holds a structured array", "save each field as an array of its own");
    const std::string_view descr = quoted();
    const std::string_view code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    const auto* const found = std::ranges::find(dtypes, code, &Dtype::code);
    if (found == dtypes.end()) {
      source_.fail(fmt::format("its dtype is {:?}, and a kernel reads only booleans, integers and floats", descr),
                   "save it with .astype(numpy.float32), and the parts of complex numbers apart");
    }
    header.dtype = *found;
    header.big_endian = descr.starts_with('>');
  }

  std::string_view rest_;
  const Source& source_;
};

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
  return HeaderParser(text, source).parse();
}

// Before any memory is taken, so that a header cannot ask for more than its file holds.
void check_length(const Header& header, const Source& source) {
  auto needed = static_cast<double>(info(header.dtype.element).bytes);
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

HostArray to_c_order(const HostArray& fortran, const Source& source) {
  const Shape& shape = fortran.shape();
  HostArray result = source.allocate(fortran.element(), shape);
  if (result.size() == 0) return result;
  const std::size_t width = info(fortran.element()).bytes;
  Shape strides(shape.size(), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];

  Shape at(shape.size(), 0);
  const std::byte* from = fortran.bytes().data();
  std::byte* const to = result.bytes().data();
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    std::memcpy(to + i * width, from + offset * width, width);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++at[axis] < shape[axis]) break;
      offset -= strides[axis] * std::exchange(at[axis], 0);
    }
  }
  return result;
}

/// 64-bit integers become the first of i32, u32 and i53 that holds them all, unless another type was asked for.
template <class Integer>
HostArray narrow(HostArray array, const Source& source) {
  const std::optional<Element> wanted = source.options().element;
  const Locator locate = by_subscripts(array.shape());
  double low = 0;
  double high = 0;
  std::size_t largest = 0;
  for (std::size_t i = 0; i < array.size(); ++i) {
    Integer exact = 0;
    std::memcpy(&exact, &array.bytes()[i * sizeof exact], sizeof exact);
    const auto value = static_cast<double>(exact);
    const bool is_exact =
        value < static_cast<double>(std::numeric_limits<Integer>::max()) && static_cast<Integer>(value) == exact;
    if (!is_exact && !wanted) refuse_past_doubles(locate(i), value, source);
    if (std::abs(value) > std::max(-low, high)) largest = i;
    low = std::min(low, value);
    high = std::max(high, value);
    array.set(i, value);
  }
  if (wanted || array.shape().empty()) return array;
  if (std::max(-low, high) >= max_whole) {
    if (source.options().expect_doubles) return array;
    refuse_as_float(locate(largest), fmt::format("is {:.0f}, a whole number past 2^53", array.get(largest)), source);
  }
  HostArray narrowed = source.allocate(narrowest_whole_type(low, high), array.shape());
  for (std::size_t i = 0; i < array.size(); ++i) narrowed.set(i, array.get(i));
  return narrowed;
}

/// A kernel of single precision reads f64 as floats, and i53 exactly.
HostArray keep_exact(const HostArray& doubles, const Source& source) {
  if (source.options().element || source.options().expect_doubles || doubles.shape().empty()) return doubles;
  const std::span values(reinterpret_cast<const double*>(doubles.bytes().data()), doubles.size());
  if (std::ranges::none_of(values, [](double value) { return std::abs(value) > 0x1p24; })) return doubles;
  if (!whole_type(values)) {
    check_as_floats(values, by_subscripts(doubles.shape()), source);
    return doubles;
  }
  HostArray whole = source.allocate(Element::i53, doubles.shape());
  std::ranges::copy(doubles.bytes(), whole.bytes().begin());
  return whole;
}

}  // namespace

HostArray read_npy(const Source& source) {
  const Header header = read_header(source);
  check_length(header, source);
  HostArray array = source.allocate(header.dtype.element, header.shape);
  source.read(array.bytes(), "data");
  if (header.big_endian) swap_bytes(array);
  if (header.fortran_order) array = to_c_order(array, source);
  if (header.dtype.code == "i8") return narrow<std::int64_t>(array, source);
  if (header.dtype.code == "u8") return narrow<std::uint64_t>(array, source);
  return header.dtype.code == "f8" ? keep_exact(array, source) : array;
}

void write_npy(OutputFile& file, const HostArray& array) {
  const Shape& shape = array.shape();
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   info(array.element()).bytes == 1 ? '|' : '<',
                                   std::ranges::find(dtypes, array.element(), &Dtype::element)->code,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // Spaces and a newline bring the data to a multiple of 64 bytes, counting the 10 that come first.
  header.append(63 - (header.size() + 10) % 64, ' ');
  header += '\n';
  const std::array<char, 4> version_and_length{1, 0, static_cast<char>(header.size() & 255),
                                               static_cast<char>(header.size() >> 8)};
  file.write(magic);
  file.write({version_and_length.data(), version_and_length.size()});
  file.write(header);
  file.write({reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()});
}

}  // namespace kernelc::formats
