// Arrays that pass between a .npy and the device a block of rows at a time. The host never holds all of one, and under
// mpirun each rank reads and writes only its own rows.
#pragma once

#include "command_line.hpp"
#include "process.hpp"

namespace kernelc::command {

/// An array whose rows are read or made when they are uploaded.
struct Blocks {
  Element element = Element::f32;
  Shape shape;
  std::function<HostArray(Rows)> make;
  ArrayFacts facts{};

  void upload_to(Array& array) const;
};

/// Whether an array of so many bytes is better taken in blocks than whole.
bool suits_blocks(double bytes);

/// Nothing if the file must be read whole.
std::optional<Blocks> open_npy(const std::string& path, const ReadOptions& options);

/// For a file that write_blocks() made, of just this type and shape, whose bytes are taken as they are. Throws Error.
Blocks open_saved_npy(const std::string& path, Element element, const Shape& shape);

/// Of a regular file's contents. The ranks share the reading.
std::uint32_t checksum_of_file(const std::string& path);

/// Adds a .npy to `files`, of which every rank writes its rows. `convert` gives each block the `element` type.
void write_blocks(WatchedFiles& files, const std::string& path, const Array& array, Element element,
                  const std::function<HostArray(const HostArray&)>& convert = {});

}  // namespace kernelc::command
