// Which kernels `kernelc compile` puts in a module, and with which types. tests/browser runs the modules.
#include "command/shell.hpp"
#include "support/catch.hpp"

namespace {

constexpr const char* kernel_pair =
    "function twice(n) { return 2 * n; }\n"
    "function scale(a) { return twice(a[this.thread.x]); }\n"
    "function shift(a) { return a[this.thread.x] + 1; }";

/// A script that makes a module of k.js, and prints a JavaScript expression in which `m` is that module.
std::string look_at_module(const std::string& flags, const std::string& expression) {
  return "kernelc compile k.js --target wgsl -o m.mjs " + flags +
         " && node --input-type=module -e \"import * as m from './m.mjs'; console.log(String(" + expression + "))\"";
}

}  // namespace

TEST_CASE_METHOD(Shell, "a module holds all the kernels that could be meant, or those that are named") {
  write("k.js", kernel_pair);
  CHECK(out(look_at_module("", "Object.keys(m)")) == "scale,shift");
  CHECK(out(look_at_module("--kernel shift --kernel twice --kernel shift", "Object.keys(m)")) == "shift,twice");
  CHECK(out(look_at_module("--kernel shift", "Object.keys(m)")) == "default,reflection,shader,shift,size");
  CHECK_THAT(error(2, "kernelc compile k.js --kernel scale --kernel shift"), has_text("only for a .mjs file"));
  CHECK_THAT(error(1, "kernelc compile k.js"), has_text("several kernels could be meant"));
}

TEST_CASE_METHOD(Shell, "a module leaves out an imported file's spare functions, and refuses a pipeline") {
  write("lib.js", "export const one = () => 1;\nexport const spare = () => 2;");
  write("k.js", "import { one } from './lib.js';\nfunction a() { return one(); }\nfunction b() { return 3; }");
  CHECK(out(look_at_module("", "Object.keys(m)")) == "a,b");
  write("k.js",
        "const ramp = gpu.createKernel(function () { return this.thread.x; }).setOutput([4]);\n"
        "const p = gpu.createPipeline(function () { return ramp(); });");
  CHECK_THAT(error(2, look_at_module("--kernel ramp --kernel p", "m")), has_text("p() is a pipeline"));
}

TEST_CASE_METHOD(Shell, "a flag can reach one kernel of a module") {
  write("k.js", kernel_pair);
  const std::string types = "[m.scale, m.shift].map((k) => k.reflection.inputs[0].type)";
  CHECK(out(look_at_module("--arg a=u8[] --arg shift.a=i16[]", types)) == "u8[],i16[]");
  CHECK(out(look_at_module("--arg scale.a=u8[]", types)) == "u8[],f32[]");
  const std::string results = "[m.scale, m.shift].map((k) => k.reflection.outputs[0].element)";
  CHECK(out(look_at_module("--result-type shift.result=i32", results)) == "f32,i32");
  CHECK(out(look_at_module("--size 3 --size shift=5", "[m.scale.size, m.shift.size]")) == "3,5");

  CHECK_THAT(error(1, look_at_module("--arg shift.b=f32", "m")), has_text("'b', which is not a parameter of shift(a)"));
  CHECK_THAT(error(1, look_at_module("--arg shfit.a=f32", "m")), has_text("no kernel 'shfit'"));
  CHECK_THAT(error(1, look_at_module("--result-type shfit.result=i32", "m")), has_text("no kernel 'shfit'"));
}
