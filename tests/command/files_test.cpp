// What the command may and may not do to the user's files.
#include "command/shell.hpp"
#include "support/catch.hpp"

using Names = std::vector<std::string>;

TEST_CASE_METHOD(Shell, "no output replaces a file that the kernel was read from") {
  const std::string kernel =
      "import { f } from './lib.mjs'; import t from './t_1.json';\nexport default function () { return f(t[0]); }";
  write("k.mjs", kernel);
  write("lib.mjs", "export const f = (x) => x;");
  write("t_1.json", "[2]");
  write("page.html", "<script type=module src=k.mjs></script>");
  write("c.json", "[3]");
  REQUIRE(out("mkdir sub; ln -s k.mjs soft.txt; ln k.mjs hard.txt; kernelc run k.mjs --size 1") == "[2]");
  for (const std::string call :
       {"compile k.mjs --target wgsl -o k.mjs", "compile k.mjs --target wgsl -o $PWD/sub/../k.mjs",
        "compile k.mjs -o soft.txt", "compile k.mjs -o hard.txt", "compile k.mjs --target wgsl -o lib.mjs",
        "compile page.html -o t_1.json", "compile page.html -o page.html", "compile k.mjs --const c=c.json -o c.json",
        "run k.mjs --size 1 -o t_1.json", "bench k.mjs --size 1 -o result=./t_1.json",
        "run k.mjs --size 1 --steps 2 --every 1 -o t_%d.json"}) {
    CAPTURE(call);
    CHECK_THAT(error(2, "kernelc " + call), has_text("would overwrite"));
  }
  CHECK(read("k.mjs") == kernel);
  CHECK(read("t_1.json") == "[2]");
}

TEST_CASE_METHOD(Shell, "a result may replace its own argument") {
  write("k.js", "function k(a) { return a[this.thread.x] + 1; }");
  write("a.txt", "1\n2\n");
  CHECK(out("kernelc run k.js --arg a=a.txt -o a.txt && cat a.txt") == "2\n3");
}

TEST_CASE_METHOD(Shell, "two outputs cannot go to one file, however it is spelt") {
  write("k.js", "function k() { return { u: 1, v: 2 }; }");
  REQUIRE(out("ln -s s.json link.json; ln -s . here").empty());
  for (const std::string flags :
       {"-o u=s.json -o v=./s.json", "-o u=s.json -o v=link.json", "-o u=s.json -o v=here/s.json",
        "--steps 10 --every 1 -o u=s%d.json -o v=s%02d.json", "--steps 2 --every 1 -o u=s%d.json -o v=s1.json"}) {
    CAPTURE(flags);
    CHECK_THAT(error(2, "kernelc run k.js --size 1 " + flags), has_text("one file twice"));
  }
  CHECK(names() == Names{"here", "k.js", "link.json"});
}

TEST_CASE_METHOD(Shell, "what is shipped names its sources from the kernel's folder") {
  REQUIRE(out("mkdir -p app/lib").empty());
  write("far.js", "export const far = (a) => a[2];");
  write("app/lib/near.js", "export const near = (a) => a[1];");
  write("app/k.js",
        "import { near } from './lib/near.js'; import { far } from '../far.js';\n"
        "export default function (a) { return a[3] + near(a) + far(a); }");
  const std::string module = out("kernelc compile $PWD/app/k.js --bounds error --target wgsl -o k.mjs && cat k.mjs");
  CHECK_THAT(module, has_text("\"k.js\"") && has_text("\"lib/near.js\"") && has_text("\"far.js\""));
  CHECK_THAT(module, !has_text((*this / "").string()));
}

TEST_CASE_METHOD(Shell, "with stderr closed, no message lands in a file") {
  write("k.js", "function k() { return this.thread.x; }");
  CHECK(out("kernelc run k.js --size 2,2 -o a.png && kernelc run k.js --size 2,2 -o b.png 2>&- && "
            "kernelc run k.js --size 2,2 -o c.png <&- >&- 2>&- && cmp a.png b.png && cmp a.png c.png")
            .empty());
  CHECK_THAT(error(1, "kernelc run k.js --size 1 >&-"), has_text("cannot write standard output"));
}

namespace {

/// Starts a job that writes snapshots without end, and waits until it is under way.
const std::string start_job =
    "set -m; rm -f u_*; kernelc run k.js --arg u=[0] --feed u --steps 2000000000 --every 1 -o u_%d.json --timeout 100 "
    "&\n"
    "while [[ -n $(jobs -r) && ! -e u_20.json ]]; do sleep 0.01; done\n";

}  // namespace

TEST_CASE_METHOD(Shell, "a signal among snapshots leaves no temporary file") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  for (int i = 0; i < 6; ++i) CHECK(out(start_job + "kill -TERM $!; wait $!; echo $?") == "143");
  CHECK(out("ls -A | grep -v '^u_'") == "k.js");
}

TEST_CASE_METHOD(Shell, "SIGUSR1 from outside does not disarm the other signals") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  // A job that is deaf to SIGTERM is killed, with another status.
  CHECK(out(start_job + "kill -USR1 $!; sleep 0.2; kill -TERM $!\n"
                        "for i in {1..600}; do [[ -n $(jobs -r) ]] && sleep 0.1; done\n"
                        "[[ -n $(jobs -r) ]] && kill -KILL $!; wait $!; echo $?") == "143");
}
