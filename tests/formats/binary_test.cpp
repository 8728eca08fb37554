// Files that NumPy really wrote are read in tests/numpy.
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "formats/arrays.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace kernelc;
namespace fs = std::filesystem;

namespace {

std::string npy(const std::string& descr, const std::string& shape, std::size_t data_bytes) {
  const std::string header = "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(data_bytes, '\0');
}

}  // namespace

TEST_CASE("an element takes the nearest value that its type holds") {
  CHECK(values_of(array_of(Element::u8, {4}, {-3, 1.6, 300, NAN})) == Values{0, 2, 255, 0});
  CHECK(values_of(array_of(Element::i32, {2}, {-1e30, 1e30})) == Values{-2147483648.0, 2147483647});
  CHECK(values_of(array_of(Element::f16, {6}, {2049, 2051, 65519, 65520, 0x1p-25, 0x1.8p-24})) ==
        Values{2048, 2052, 65504, HUGE_VAL, 0, 0x1p-23});
}

TEST_CASE("every half float survives get and set") {
  HostArray half(Element::f16, {});
  int changed = 0;
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    std::memcpy(half.bytes().data(), &bits, 2);
    const double value = half.get(0);
    half.set(0, value);
    if (!std::isnan(value) && std::memcmp(half.bytes().data(), &bits, 2) != 0) ++changed;
  }
  CHECK(changed == 0);
}

TEST_CASE("an array past the limits is refused before any memory is taken") {
  CHECK_THROWS_WITH(HostArray(Element::f32, {1 << 20, 1 << 20}), has_text("too large"));
  CHECK_THROWS_WITH(HostArray(Element::f32, {-1}), has_text("limit"));
}

TEST_CASE("a faulty .npy is refused with the cause") {
  CHECK(parse("t.npy", npy("'<f4'", "(2, 3)", 24)).array.shape() == Shape{2, 3});
  CHECK_THROWS_WITH(parse("t.npy", npy("'<f4'", "(500000, 500000)", 24)), has_text("needs 1000000000000 bytes"));
  CHECK_THROWS_WITH(parse("t.npy", npy("'<f4'", "(2, 3)", 25)), has_text("more than one array"));
  CHECK_THROWS_WITH(parse("t.npy", npy("'<f4'", "(-2,)", 0)), has_text("damaged"));
  CHECK_THROWS_WITH(parse("t.npy", npy("'<f4'", "(1,), 'shape': (1,)", 4)), has_text("once each"));
  CHECK(parse("t.npy", npy("\"<f4\"", "(2L, 3L)", 24)).array.shape() == Shape{2, 3});
  CHECK_THROWS_WITH(parse("t.npy", npy("'<c8'", "(1,)", 8)), has_text("<c8"));
  CHECK_THROWS_WITH(parse("t.npy", npy("[('a', '<f4')]", "(1,)", 4)), has_text("structured"));
  CHECK_THROWS_WITH(parse("t.npy", "PK\x03\x04 and more"), has_text(".npz"));
  CHECK_THROWS_WITH(parse("t.npy", ""), has_text("t.npy: the file is empty"));
}

TEST_CASE("a .npy cut anywhere is refused") {
  const std::string whole = npy("'<i2'", "(5,)", 10);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(parse("t.npy", whole.substr(0, size)), has_text("truncated"));
  }
}

TEST_CASE("a file is replaced only when the new one is whole") {
  const Scratch scratch;
  scratch.write("out.json", "old");
  fs::permissions(scratch / "out.json", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("out.json", scratch / "link.json");
  OutputFile(scratch / "link.json").write("abandoned");
  CHECK(scratch.read("out.json") == "old");

  write_array(scratch / "link.json", array_of(Element::f32, {1}, {2}));
  CHECK(scratch.read("out.json") == "[2]\n");
  CHECK(fs::is_symlink(scratch / "link.json"));
  CHECK(fs::status(scratch / "out.json").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(scratch.names() == std::vector<std::string>{"link.json", "out.json"});
}

TEST_CASE("a file that is replaced keeps its links and its owner") {
  const Scratch scratch;
  const HostArray two = array_of(Element::f32, {1}, {2});
  fs::create_symlink("second.json", scratch / "first.json");
  fs::create_symlink("new.json", scratch / "second.json");
  write_array(scratch / "first.json", two);
  CHECK(scratch.read("new.json") == "[2]\n");

  // Only root can give a file away.
  const uid_t owner = geteuid() == 0 ? 4321 : geteuid();
  const gid_t group = geteuid() == 0 ? 4322 : getegid();
  REQUIRE(chown((scratch / "new.json").c_str(), owner, group) == 0);
  write_array(scratch / "new.json", two);
  struct stat status {};
  REQUIRE(stat((scratch / "new.json").c_str(), &status) == 0);
  CHECK((status.st_uid == owner && status.st_gid == group));

  scratch.write("new.json", "old, and longer");
  fs::create_hard_link(scratch / "new.json", scratch / "hard.json");
  write_array(scratch / "hard.json", two);
  CHECK(scratch.read("new.json") == "[2]\n");

  fs::create_symlink("loop.json", scratch / "loop.json");
  CHECK_THROWS_WITH(write_array(scratch / "loop.json", two), has_text("symbolic links"));
  CHECK(scratch.names() == std::vector<std::string>{"first.json", "hard.json", "loop.json", "new.json", "second.json"});
}

TEST_CASE("a file that cannot be read or written is named, with the cause") {
  const Scratch scratch;
  const HostArray cube = array_of(Element::f32, {1, 1, 1}, {1});
  CHECK_THROWS_WITH(read_array(scratch / "none.npy"), has_text("none.npy: cannot read it: No such file"));
  CHECK_THROWS_WITH(read_array(scratch / "book.xlsx"), has_text("must end in"));
  CHECK_THROWS_WITH(write_array(scratch / "no/out.npy", cube), has_text("out.npy: No such file"));
  CHECK_THROWS_WITH(write_array(scratch / "out.csv", cube), has_text("one or two axes"));
  CHECK_THROWS_WITH(write_array(scratch / "out.png", cube), has_text("3 or 4 components"));
  CHECK(scratch.names().empty());
}
