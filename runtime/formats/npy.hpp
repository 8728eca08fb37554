// What the readers of plain arrays (npy.cpp) and of record arrays (npy_records.cpp) share.
#pragma once

#include "codecs.hpp"

namespace kernelc::formats {

struct NpyHeader {
  std::string descr;  ///< A dtype such as "<f4", or a record array's list of fields.
  bool fortran_order = false;
  Shape shape;
};

NpyHeader read_npy_header(const Source& source);
/// Whether the elements are records or strings, rather than numbers.
bool holds_records(const NpyHeader& header);

void append_utf8(std::string& text, std::int32_t code_point);

/// The element in which a dtype's bytes are read. Fails if it has no numbers.
Element stored_element(std::string_view descr, const Source& source);

/// Fails unless the rest of the file has just the header's items. It comes before any memory is taken, so that a header
/// cannot ask for more than its file holds.
void check_length(const NpyHeader& header, double item_bytes, const Source& source);

/// Reorders the array's leading axes, which are the header's.
HostArray to_c_order(const HostArray& stored, const NpyHeader& header);

/// The numbers in the host's byte order, and in the element type that the options call for.
HostArray decode_numbers(HostArray stored, std::string_view descr, const Source& source, bool keeps_booleans);

/// The items of a record array, or of an array of strings.
Columns read_records(const NpyHeader& header, const Source& source);

}  // namespace kernelc::formats
