#include "blocks.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>

#include "kernelc/npy_blocks.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

/// The file stays open until the last copy of the function goes.
NpyBlocks::Read reader_of(const std::string& path) {
  if (const auto& ranks = world_ranks()) {
    return [file = std::shared_ptr(ranks->open(path, path, /*writes=*/false))](
               std::uint64_t offset, std::span<std::byte> bytes) { file->read(offset, bytes); };
  }
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) throw Error(fmt::format("{}: cannot read it: {}", path, std::strerror(errno)));
  return [file, path](std::uint64_t offset, std::span<std::byte> bytes) {
    file->seekg(static_cast<std::streamoff>(offset));
    if (!file->read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
      throw Error(path + ": the file is truncated: it ends inside its data");
  };
}

std::uint64_t bytes_before(std::int64_t row, Element element, const Shape& shape) {
  if (shape.empty()) return row * info(element).bytes;
  return std::accumulate(shape.begin() + 1, shape.end(), row * info(element).bytes, std::multiplies<>());
}

}  // namespace

void Blocks::upload_to(Array& array) const {
  array.upload_blocks(make);
  array.declare(facts);
}

bool suits_blocks(double bytes) {
  constexpr double large = 64 << 20;
  return world_ranks() || bytes > large;
}

std::optional<Blocks> open_npy(const std::string& path, const ReadOptions& options) {
  const std::optional<NpyBlocks> file = NpyBlocks::open(path, options);
  if (!file || !suits_blocks(static_cast<double>(std::filesystem::file_size(path)))) return std::nullopt;
  const NpyBlocks::Read read = reader_of(path);
  const auto element = file->element(union_of_ranks(file->survey(share_of_rank(file->shape().front()), read)));
  if (!element) return std::nullopt;
  return Blocks{*element,
                file->shape(),
                [=](Rows rows) { return file->rows(rows, *element, read); },
                {.is_plain = file->is_plain()}};
}

Blocks open_saved_npy(const std::string& path, Element element, const Shape& shape) {
  const std::string header = npy_header(element, shape);
  const NpyBlocks::Read read = reader_of(path);
  std::string found(header.size(), ' ');
  read(0, std::as_writable_bytes(std::span(found)));
  if (found != header)
    throw Error(
        fmt::format("{}: it should hold {} of the shape [{}]", path, info(element).name, fmt::join(shape, ", ")));
  return {element, shape, [=](Rows rows) {
            Shape own = shape;
            if (!own.empty()) own.front() = rows.count();
            HostArray block(element, own);
            read(header.size() + bytes_before(rows.first, element, shape), block.bytes());
            return block;
          }};
}

std::uint32_t checksum_of_file(const std::string& path) {
  constexpr std::int64_t block_bytes = std::int64_t{4} << 20;
  const NpyBlocks::Read read = reader_of(path);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  const Rows own = share_of_rank(divide_up(size, block_bytes));
  std::string block;
  std::string sums;
  for (std::int64_t first = own.first * block_bytes; first < own.end * block_bytes; first += block_bytes) {
    block.resize(std::min(block_bytes, size - first));
    read(first, std::as_writable_bytes(std::span(block)));
    sums += fmt::format("{:08x}", checksum(block));
  }
  return checksum(fmt::format("{}", fmt::join(from_each_rank(sums), "")));
}

void write_blocks(WatchedFiles& files, const std::string& path, const Array& array, Element element,
                  const std::function<HostArray(const HostArray&)>& convert) {
  const std::string header = npy_header(element, array.shape());
  const auto for_each_block = [&](const std::function<void(Rows, std::span<const std::byte>)>& write) {
    array.download_blocks(
        [&](Rows rows, const HostArray& block) { write(rows, (convert ? convert(block) : block).bytes()); });
  };
  if (!world_ranks()) {
    OutputFile& file = files.open(path);
    file.write(header);
    for_each_block([&](Rows /*rows*/, std::span<const std::byte> bytes) {
      file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
    return file.close();
  }

  const std::string temporary = from_first_rank([&] {
    std::error_code unknown;
    if (std::filesystem::is_other(path, unknown))
      throw Error(fmt::format("cannot write {}: several ranks can write only to a regular file", path));
    OutputFile& file = files.open(path);
    file.write(header);
    file.close();
    return file.temporary().string();
  });
  files.watch(temporary);  // Rank 0 may be killed, and could then not remove it.
  const std::unique_ptr<Ranks::File> file = world_ranks()->open(temporary, path, /*writes=*/true);
  for_each_block([&](Rows rows, std::span<const std::byte> bytes) {
    file->write(header.size() + bytes_before(rows.first, element, array.shape()), bytes);
  });
  file->close();
  wait_for_ranks();
}

}  // namespace kernelc::command
