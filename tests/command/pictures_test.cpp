// Grey, 16-bit and JPEG pictures, colour maps, and sampling.
#include "command/shell.hpp"
#include "formats/arrays.hpp"
#include "support/catch.hpp"

using namespace kernelc;

namespace {

class Pictures : public Shell {
 public:
  /// Draws this expression of x and y on a grid of 3 x 2, and gives what the command says.
  std::string draw(const std::string& expression, const std::string& flags) {
    write("k.js", "function k() { const { x, y } = this.thread; return " + expression + "; }");
    const Outcome outcome = (*this)("kernelc run k.js --size 3,2 " + flags);
    REQUIRE(outcome.status == 0);
    return outcome.err;
  }

  /// The bit depth and the colour type in a PNG's header.
  [[nodiscard]] Values kind_of(const std::string& png) const {
    return {1.0 * read(png).at(24), 1.0 * read(png).at(25)};
  }

  [[nodiscard]] Values channel(const std::string& file, std::size_t index) const {
    const Values all = values_of(read_array(*this / file, {.element = Element::u16}));
    Values own;
    for (std::size_t i = index; i < all.size(); i += 4) own.push_back(all[i]);
    return own;
  }
};

}  // namespace

TEST_CASE_METHOD(Pictures, "plain numbers can be grey, in 8 bits or 16") {
  draw("x + 3 * y", "--colour-map grey -o a.png");
  CHECK(kind_of("a.png") == Values{8, 0});
  CHECK(channel("a.png", 0) == Values{0, 51, 102, 153, 204, 255});
  draw("x + 3 * y", "--depth 16 --range 0:65535 -o a.png");
  CHECK(kind_of("a.png") == Values{16, 0});
  CHECK(channel("a.png", 0) == Values{0, 1, 2, 3, 4, 5});
  CHECK_THAT(draw("x / y", "--colour-map grey -o a.png"), has_text("1 of 6 is NaN (black)"));
}

TEST_CASE_METHOD(Pictures, "results of 8 and 16 bits are levels as they are") {
  draw("x + 100 * y", "--result-type u8 -o a.png");
  CHECK(kind_of("a.png") == Values{8, 0});
  CHECK(channel("a.png", 0) == Values{0, 1, 2, 100, 101, 102});
  draw("[x, 300 * y, 7]", "--result-type u16 -o a.png");
  CHECK(kind_of("a.png") == Values{16, 2});
  CHECK(channel("a.png", 1) == Values{0, 0, 0, 300, 300, 300});
  draw("[x / 4, y, 0, 1]", "--depth 16 -o a.png");
  CHECK(kind_of("a.png") == Values{16, 6});
  CHECK(channel("a.png", 0) == Values{0, 16384, 32768, 0, 16384, 32768});
}

TEST_CASE_METHOD(Pictures, "the diverging map is blue below zero, pale at it, and red above") {
  CHECK_THAT(draw("(x - 1) * (x + 1 + y)", "--colour-map diverging -o a.png"), has_text("from -4 (blue) to 4 (red)"));
  const Values red = channel("a.png", 0);
  const Values blue = channel("a.png", 2);
  CHECK(blue[0] > red[0] + 50);
  CHECK(std::min(red[1], blue[1]) > 240);
  CHECK(red[2] > blue[2] + 50);
  draw("x", "--colour-map heat -o a.png");
  CHECK(channel("a.png", 0)[1] > channel("a.png", 2)[1] + 100);
}

TEST_CASE_METHOD(Pictures, "a JPEG is the right way up, and says what it drops") {
  CHECK_THAT(draw("[y, 0.5, 1 - y, 0.5]", "--quality 100 -o a.jpg"), has_text("alpha is dropped"));
  CHECK(channel("a.jpg", 0)[0] <= 3);
  CHECK(channel("a.jpg", 0)[5] >= 252);
  CHECK(channel("a.jpg", 2)[0] >= 252);
  draw("y", "--colour-map grey --quality 100 -o grey.jpg");
  write("light.js", "function k(image) { return image[this.thread.y][this.thread.x] > 0.5; }");
  CHECK(out("kernelc run light.js --arg image=grey.jpg") == "[[0,0,0],[1,1,1]]");
  CHECK_THAT(error(1, "kernelc run k.js --size 70000,1 -o a.jpg"), has_text("65500"));
}

TEST_CASE_METHOD(Pictures, "a grey picture has two axes, unless the kernel takes its pixels as colours") {
  draw("51 * x * y", "--result-type u8 -o grey.png");
  const auto run = [&](const std::string& expression, const std::string& flags = "") {
    write("g.js", "function k(image) { const { x, y } = this.thread; return " + expression + "; }");
    return out("kernelc run g.js --arg image=grey.png" + flags);
  };
  CHECK(run("Math.round(image[y][x] * 5)") == "[[0,0,0],[0,1,2]]");
  CHECK(run("Math.round(image[y][x][1] * 5 + image[y][x].a)") == "[[1,1,1],[1,2,3]]");
  CHECK(run("image[y][x] ? 1 : 0") == "[[0,0,0],[0,1,1]]");
  CHECK(run("image[y][x] + 1", " --arg-type image=u8") == "[[1,1,1],[1,52,103]]");
  CHECK(run("Math.round(10 * this.sample(image, x / 2, y))") == "[[0,0,0],[0,1,2]]");
  CHECK(run("Math.round(10 * this.sample(image, x / 2, y)[2])") == "[[0,0,0],[0,1,2]]");
}

TEST_CASE_METHOD(Pictures, "this.sample gives a colour picture's channels") {
  draw("[100 * x, 200 * y, 7]", "--result-type u8 -o a.png");
  write("s.js",
        "function k(image) { const [r, g, b, a] = this.sample(image, 0.25 + 9 * this.thread.x, 0.5);\n"
        "  return [r, g, b, a].map((level) => Math.round(255 * level)); }");
  const std::string backend = GENERATE("compute", "fragment");
  CHECK(out("kernelc run s.js --arg image=a.png --size 2 --backend " + backend) == "[[25,100,7,255],[200,100,7,255]]");
  CHECK_THAT(out("kernelc check s.js"), has_text(": ok"));
}

TEST_CASE_METHOD(Pictures, "a grey picture is reduced as colours or as numbers, and is not changed") {
  draw("255 * y", "--result-type u8 --color-map gray -o grey.png");
  write("g.js",
        "function same(im) { return im[this.thread.y][this.thread.x]; }\n"
        "function twice(im) { return 2 * im[this.thread.y][this.thread.x]; }\n"
        "function dim(im) { im[this.thread.y][this.thread.x] *= 0.5; }");
  const std::string run = "kernelc run g.js --arg im=grey.png --kernel ";
  CHECK(out(run + "same --reduce mean") == "[0.5,0.5,0.5,1]");
  CHECK(out(run + "twice --reduce mean") == "1");
  CHECK_THAT(error(1, run + "dim"), has_text("g.js:3:") && has_text("return each pixel's new value"));
}

TEST_CASE_METHOD(Pictures, "a sweep's axis is not taken for colours, and a JPEG is not deep") {
  write("s.js", "function k(q) { return q * this.thread.x / 4; }\nfunction tint(q) { return [q / 2, 0, 0]; }");
  CHECK_THAT(error(1, "kernelc run s.js --kernel k --size 3,2 --sweep q=1,2 -o a.png"), has_text("adds a third"));
  CHECK(out("kernelc run s.js --kernel k --size 3 --sweep q=1,2 -o a.png").empty());
  CHECK(out("kernelc run s.js --kernel tint --size 3 --sweep q=1,2 -o a.png").empty());
  CHECK_THAT(draw("x", "--depth 16 -o a.jpg"), has_text("--depth 16 does not apply"));
}
