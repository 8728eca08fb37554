// NumPy's .npz: a zip archive of .npy files, through minizip.
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "codecs.hpp"

namespace kernelc {
namespace formats {
namespace {

constexpr std::string_view entry_suffix = ".npy";

/// The entry that the archive has reached.
std::string inflate_entry(unzFile zip, const std::string& name, const Source& source) {
  if (unzOpenCurrentFile(zip) != UNZ_OK) {
    source.fail(fmt::format("{:?} in it is damaged, or compressed in a way that NumPy does not write", name));
  }
  std::string contents;
  std::array<char, 1 << 16> piece{};
  int count = 0;
  while ((count = unzReadCurrentFile(zip, piece.data(), piece.size())) > 0) contents.append(piece.data(), count);
  if (unzCloseCurrentFile(zip) != UNZ_OK || count < 0) source.fail(fmt::format("{:?} in it is damaged", name));
  return contents;
}

bool write_entry(zipFile zip, const std::string& name, const HostArray& array) {
  constexpr uLong first_of_1980 = 0x00210000;  // A fixed date gives the same bytes at each run.
  constexpr uLong utf8_name = 1 << 11;
  constexpr std::size_t piece = std::size_t{1} << 30;
  const zip_fileinfo about{.dosDate = first_of_1980};
  const std::string header = npy_header(array.element(), array.shape());
  const std::span<const std::byte> bytes = array.bytes();
  const int is_large = bytes.size() > piece ? 1 : 0;
  bool ok = zipOpenNewFileInZip4_64(zip, name.c_str(), &about, nullptr, 0, nullptr, 0, nullptr, /*method=*/0, 0, 0, 0,
                                    0, 0, nullptr, 0, 0, utf8_name, is_large) == ZIP_OK &&
            zipWriteInFileInZip(zip, header.data(), header.size()) == ZIP_OK;
  for (std::size_t at = 0; ok && at < bytes.size(); at += piece)
    ok = zipWriteInFileInZip(zip, &bytes[at], std::min(piece, bytes.size() - at)) == ZIP_OK;
  return ok && zipCloseFileInZip(zip) == ZIP_OK;
}

}  // namespace

Columns read_npz(const Source& source) {
  // minizip is given the stream that is open already, and leaves it open.
  zlib_filefunc64_def access{};
  fill_fopen64_filefunc(&access);
  access.zopen64_file = [](voidpf stream, const void* /*name*/, int /*mode*/) { return stream; };
  access.zclose_file = [](voidpf /*opaque*/, voidpf /*stream*/) { return 0; };
  access.opaque = source.stream();
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen2_64("", &access), unzClose);
  if (!zip) source.fail("it is not a .npz file, or it is truncated: it lacks a zip archive's list of contents");

  Columns archive = new_object(0);
  for (int status = unzGoToFirstFile(zip.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(zip.get())) {
    std::array<char, 1024> buffer{};
    if (status == UNZ_OK)
      status = unzGetCurrentFileInfo64(zip.get(), nullptr, buffer.data(), buffer.size() - 1, nullptr, 0, nullptr, 0);
    if (status != UNZ_OK) source.fail("its list of contents is damaged");
    const std::string name = buffer.data();
    if (!name.ends_with(entry_suffix)) continue;
    const std::string key = name.substr(0, name.size() - entry_suffix.size());
    const auto read = [](const Source& entry) { return read_npy_data(entry, /*keeps_booleans=*/true); };
    add_field(archive, key,
              defer_faults(inflate_entry(zip.get(), name, source), source.name() + ":" + key,
                           options_of_field(source, key), read));
  }
  if (archive.size() == 1) source.fail("it holds no arrays");
  return archive;
}

}  // namespace formats

void write_archive(OutputFile& file, const NamedArrays& arrays) {
  // minizip goes back to fill in each entry's checksum.
  if (file.temporary().empty()) throw Error(fmt::format("cannot write {}: a .npz must be a plain file", file.name()));
  zipFile zip = zipOpen64(file.temporary().c_str(), APPEND_STATUS_CREATE);
  bool ok = zip != nullptr;
  for (const auto& [name, array] : arrays)
    ok = ok && formats::write_entry(zip, name + std::string(formats::entry_suffix), array);
  if (zipClose(zip, nullptr) != ZIP_OK || !ok)
    throw Error(fmt::format("cannot write {}: {}", file.name(), std::strerror(errno)));
}

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace kernelc
