#include "kernelc/npy_blocks.hpp"

#include <cmath>
#include <numeric>

#include "npy.hpp"

namespace kernelc {
namespace {

// The low bits of the findings say which element types the blocks have, each taken alone.
constexpr NpyBlocks::Findings found(Element element) { return 1U << static_cast<int>(element); }
constexpr NpyBlocks::Findings found_negative = 1U << 16;
constexpr NpyBlocks::Findings found_inexact = 1U << 17;  ///< A fraction, or a number past 2^53.
constexpr NpyBlocks::Findings found_error = 1U << 18;

std::int64_t elements_in_row(const Shape& shape) {
  return std::accumulate(shape.begin() + 1, shape.end(), std::int64_t{1}, std::multiplies<>());
}

NpyBlocks::Findings findings_in(const HostArray& block) {
  NpyBlocks::Findings findings = found(block.element());
  for (std::size_t i = 0; i < block.size(); ++i) {
    const double value = block.get(i);
    if (value < 0) findings |= found_negative;
    if (std::isfinite(value) && (value != std::trunc(value) || std::abs(value) >= formats::max_whole))
      findings |= found_inexact;
  }
  return findings;
}

}  // namespace

std::optional<NpyBlocks> NpyBlocks::open(const std::filesystem::path& path, const ReadOptions& options) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return std::nullopt;
  const formats::Source source(path, options);
  const formats::NpyHeader header = read_npy_header(source);
  if (holds_records(header) || header.shape.empty() || std::ranges::count(header.shape, 0) != 0) return std::nullopt;
  NpyBlocks file;
  file.stored_ = stored_element(header.descr, source);
  check_length(header, static_cast<double>(info(file.stored_).bytes), source);
  file.name_ = source.name();
  file.options_ = options;
  file.descr_ = header.descr;
  file.fortran_order_ = header.fortran_order;
  file.shape_ = header.shape;
  file.data_offset_ = ftello(source.stream());
  return file;
}

NpyBlocks::Findings NpyBlocks::survey(Rows rows, const Read& read) const {
  constexpr std::int64_t block_elements = std::int64_t{1} << 21;
  const bool stays_doubles = !holds_long_integers() && (options_.expect_doubles || options_.element);
  if (options_.element.value_or(stored_) == stored_ && (stored_ != Element::f64 || stays_doubles)) return 0;
  const std::int64_t each = divide_up(block_elements, elements_in_row(shape_));
  // Time stamps are found by comparing neighbours, so each block starts within the one before.
  const std::int64_t overlap = divide_up(std::int64_t{256}, elements_in_row(shape_));
  Findings findings = 0;
  try {
    for (std::int64_t first = rows.first; first < rows.end; first += each)
      findings |= findings_in(
          decode({std::max<std::int64_t>(first - overlap, 0), std::min(rows.end, first + each)}, options_, read));
  } catch (const Error&) {
    return found_error;  // Its message would count rows from the block's start.
  }
  return findings;
}

std::optional<Element> NpyBlocks::element(Findings findings) const {
  const auto has = [&](Findings bits) { return (findings & bits) != 0; };
  if (has(found_error) || (!options_.element && has(found(Element::i53)) && has(found_inexact))) return std::nullopt;
  if (options_.element || stored_ != Element::f64) return options_.element.value_or(stored_);
  if (!holds_long_integers()) return has(found(Element::i53)) ? Element::i53 : Element::f64;
  if (has(found(Element::f64))) return std::nullopt;
  if (has(found(Element::i53)) || (has(found(Element::u32)) && has(found_negative))) return Element::i53;
  return has(found(Element::u32)) ? Element::u32 : Element::i32;
}

bool NpyBlocks::is_plain() const { return holds_long_integers() && !options_.element; }

HostArray NpyBlocks::rows(Rows rows, Element element, const Read& read) const {
  ReadOptions options = options_;
  options.element = element;
  return decode(rows, options, read);
}

HostArray NpyBlocks::decode(Rows rows, const ReadOptions& options, const Read& read) const {
  const formats::Source source(std::string_view(), name_, options);
  formats::NpyHeader header{descr_, fortran_order_, shape_};
  header.shape.front() = rows.count();
  HostArray block = source.allocate(stored_, header.shape);
  // In Fortran's order, the rows' elements lie together once for each place in a row.
  const std::uint64_t stretches = fortran_order_ ? elements_in_row(shape_) : 1;
  const std::uint64_t stretch_bytes = block.bytes().size() / stretches;
  const std::uint64_t row_bytes = stretch_bytes / rows.count();
  for (std::uint64_t i = 0; i < stretches; ++i) {
    read(data_offset_ + (i * shape_.front() + rows.first) * row_bytes,
         block.bytes().subspan(i * stretch_bytes, stretch_bytes));
  }
  return decode_numbers(to_c_order(block, header), descr_, source, /*keeps_booleans=*/false);
}

}  // namespace kernelc
