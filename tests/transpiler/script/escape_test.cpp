// The strict rule: a value is read only where each of its uses is understood.
#include "support.hpp"

using namespace kernelc;
using namespace kernelc::test;

namespace {

/// `this.constants.n` of the script's first kernel, or "?".
std::string constant_n(const std::string& text, const Files& others = {}, const std::string& name = "k.js") {
  const Script script = script_of(text, others, name);
  const std::string value = shown(script, script.program().constant(script.entries().at(0), "n"));
  return value.starts_with("? ") ? "?" : value;
}

const std::string make = "gpu.createKernel(() => 0, { constants: { n: 1 } })";

}  // namespace

TEST_CASE("an array escapes by every use that is not understood") {
  for (const char* change : {
           // By what a function returns.
           "const all = { f: () => v }; for (const n in all) all[n]().pop()",
           "const fs = [() => v]; fs[0]().pop()",
           "const f = () => v; f.call(null).pop()",
           "const f = () => () => v; f()().pop()",
           "(function f(n) { if (n) f(0).pop(); return v; })(1)",
           "{ function f() { return v; } } f().pop()",
           "async function f() { return v; } f().then((w) => w.pop())",
           "function* f() { yield v; }",
           "const o = { get w() { return v; } }",
           // By a name that only looks harmless.
           "const u = { concat(a) { a.pop(); } }; u.concat(v)",
           "lib.concat(v)",
           "const u = { setOutput(a) { a.pop(); } }; u.setOutput(v)",
           "class U { setConstants(a) { a.pop(); } } new U().setConstants(v)",
           "class U { color(a) { a.pop(); } m() { this.color(v); } }",
           "const u = { createKernel(a) { a.pop(); } }; u.createKernel(v)",
           "const u = { input(a) { a.pop(); } }; u.input(v, 1)",
           "const o = { v, map() { this.v.pop(); } }; o.map()",
           "const o = { v, push() { this.v.pop(); } }; o.push()",
           "console.log = (a) => a.pop(); console.log(v)",
           "Math.clear = (a) => a.pop(); Math.clear(v)",
           "Array.prototype.join = function () { this.pop(); }; v.join()",
           "class A { draw(a) {} } draw(v)",
           // By callbacks.
           "Int32Array.from(v, (w) => w.shift())",
           "JSON.stringify(v, (key, w) => w.pop())",
           "v.reduce(Object.assign)",
           "[0].map(() => v)[0].pop()",
           "Array.from([0], () => v)[0].pop()",
           "[0].reduce((a) => a, v).pop()",
           // By a `this` that no call shows.
           "const o = { v, get n() { return this.v.pop(); } }; o.n",
           "const o = { v, toString() { return this.v.pop(); } }; `${o}`",
           "function m() { this.v.pop(); } const o = { v, m }; o.m()",
           "const o = { set w(a) { a.pop(); } }; o.w = v",
           "const o = { __proto__: { v } }; o.v.pop()",
           "class H { static [Symbol.hasInstance](a) { a.pop(); } } v instanceof H",
           "const l = [v]; l.map = function () { this[0].pop(); }; l.map()",
           // By copies, loops and the library.
           "Object.entries({ v })[0][1].pop()",
           "Object.values({ v })[0].pop()",
           "Object.assign({}, { v }).v.pop()",
           "[[[v]]].flat(2)[0].pop()",
           "[].concat(v)[0].pop()",
           "for await (const w of v) w.pop()",
           "let w = v; (w ||= 0).pop()",
           "Object.defineProperty(v, 0, { value: 1 })",
           "Reflect.set(v, 0, 1)",
           "GPU.input(v, [2]).value.pop()",
           "const p = gpu.createPipeline((a) => { a[0] = 1; }); p(v), gpu.createKernel(k)",
           "const j = gpu.createKernel((a) => Atomics.add(a, 0, 1)); j(v[0]), gpu.createKernel(k)",
           "lib.f(gpu.createKernel(() => 0, { constants: { v } })), gpu.createKernel(k)",
           // By code that is not in the text.
           "eval(code)",
           "function f() { eval('v.pop()'); }",
           "new Function('v.pop()')()",
           "setTimeout('v.pop()')",
           "window.setInterval('v.pop()')",
           "(() => {}).constructor('v.pop()')()",
           "with (v) pop()",
           "tag`${v}`",
       }) {
    CAPTURE(change);
    CHECK(value_of_v(std::string("const v = [[1], [2]];\n") + change).starts_with("? "));
  }
}

TEST_CASE("an array stays constant through uses that are understood") {
  for (const char* use : {
           "const all = { f: () => v }; lib.f(all.f()[0][0])",
           "const o = { v, first() { return this.v[0][0]; } }; o.first()",
           "const l = []; l.push(v); lib.f(l[0].length)",
           "Int32Array.from(v, (w) => w[0]).fill(0)",
           "[0, 1].map((i) => v[i]).forEach((w) => lib.f(w[0]))",
           "Object.assign(options, v[0])",
           "for (const i in v) lib.f(i)",
           "const j = gpu.createKernel((a) => a[0][0]).setConstants({ v }); j(v), gpu.createKernel(k)",
           "setTimeout(() => lib.f(v.length))",
       }) {
    CAPTURE(use);
    CHECK(value_of_v(std::string("const v = [[1], [2]];\n") + use) == "[[1],[2]]");
  }
}

TEST_CASE("a variable that the script can reach without its name is not read") {
  for (const char* text :
       {"let v = 1; eval('v = 2')", "var v = 1; window['v'] = 2", "var v = 1; globalThis[name] = 2",
        "var v = 1; this.v++", "var v = 1; (function () { this.v = 2; })()", "var v = 1; const w = window; w.v = 2",
        "var v = 1; Object.assign(window, options)", "var v = [1]; window.v[0] = 2",
        "function f() { return 1; } window.f = () => 2; const v = f()",
        "let { f } = lib; if (c) f = () => 1; const v = f()"}) {
    CAPTURE(text);
    CHECK(value_of_v(text).starts_with("? "));
  }
  CHECK(value_of_v("const v = 1; eval(code)") == "1");
  CHECK(value_of_v("var v = 1; window.onload = f; if (typeof window) window.w = v") == "1");
}

TEST_CASE("a typed array escapes through its buffer, however that is taken") {
  for (const char* change : {"lib.f(v.buffer)", "const { buffer } = v", "(({ buffer }) => lib.f(buffer))(v)"}) {
    CAPTURE(change);
    CHECK(value_of_v(std::string("const v = new Float32Array(2);\n") + change).starts_with("? "));
  }
}

TEST_CASE("a file that is required by a computed path may change any export") {
  const std::string text = "const c = require('./c'); gpu.createKernel(() => 0, { constants: { n: c.n } });";
  const Files others{{"c.js", "exports.n = 1"}};
  CHECK(constant_n(text, others) == "1");
  CHECK(constant_n("require(__dirname + '/s.js');" + text, others) == "?");
}

TEST_CASE("a setter replaces a value only if the kernel cannot have run with it") {
  const std::string start = "const k = " + make + "; function show() { lib.f(k()); }\n";
  CHECK(constant_n(start + "k.setConstants({ n: 5 }); show()") == "5");
  CHECK(constant_n(start + "show(); k.setConstants({ n: 5 })") == "?");
  CHECK(constant_n(start + "k.apply(null, []); k.setConstants({ n: 5 })") == "?");
}

TEST_CASE("a timer or a listener only runs a kernel") {
  CHECK(constant_n("const k = " + make + "; setTimeout(k, 0); button.addEventListener('click', k)") == "1");
}

TEST_CASE("a test is not answered by a guess") {
  for (const char* text :
       {"const v = Math.clamp ? 1 : 2", "import lib from 'lib'; if (c) lib.f = () => 2; const v = lib.f()",
        "const v = ' a'.trim() === 'a'", "var v = f(); var n = 1; function f() { return [n]; }",
        "const v = Array.fromAsync ?? 2", "const { clamp = 1 } = Math, v = clamp",
        "Math.floor = () => 7; const v = Math.floor(1.5)", "Object.prototype.n = 2; const { n: v = 1 } = {}",
        "let f; if (c) f = () => 1; const v = f ? 1 : 2",
        "let f; if (c) f = () => 1; const g = f ?? (() => 2), v = g()",
        "const o = { f: () => 1 }; if (c) o.f = () => 2; const v = o.f()", "if (c) lib.f = () => 2; const v = lib.f()",
        "other.f = () => 2; const o = lib.make(), v = o.f()", "const o = { f: () => 1 }; lib.patch(o); const v = o.f()",
        "const v = (() => { const a = Object.freeze([1]); a[0] = 2; return a; })()"}) {
    CAPTURE(text);
    CHECK(value_of_v(text).starts_with("? "));
  }
  CHECK(value_of_v("const v = Math.hypot && Math.max === Math.max ? 1 : 2") == "1");
  CHECK(value_of_v("const v = (() => { let n = 1; console.log(n++, window.x); return n; })()") == "2");
  CHECK(value_of_v("const v = Array.from({ length: 2, 0: 5, 1: 6 })") == "[5,6]");
  CHECK(value_of_v("const app = {}; app.f = () => 3; const v = app.f()") == "3");
}

TEST_CASE("a parameter counts the calls that its function's name does not show") {
  for (const char* text : {"(function f(n) { const k = gpu.createKernel(() => n); if (n) f(0); })(1)",
                           "function f(n) { const k = gpu.createKernel(() => n); } f(1); window.f(2)",
                           "function f(n) { arguments[0] = 2; const k = gpu.createKernel(() => n); } f(1)",
                           "export function f(n) { const k = gpu.createKernel(() => n); } f(1)"}) {
    CAPTURE(text);
    const Script script = script_of(text);
    CHECK_THAT(shown(script, returned_by(script)), has_text("parameter"));
  }
}

TEST_CASE("a CommonJS export is read only where it is surely made, and then left alone") {
  const auto value = [](const std::string& module, const std::string& importer = "") {
    const std::string text = value_of_v("const c = require('./c'), { n: v = 1 } = c;" + importer, {{"c.js", module}});
    return text.starts_with("? ") ? "?" : text;
  };
  for (const auto& [module, n] : Cases{
           {"if (big) exports.n = 5", "?"},
           {"big && (module.exports = { n: 5 })", "?"},
           {"function init() { exports.n = 5; }", "?"},
           {"if (small) return; exports.n = 5", "?"},
           {"exports = {}; exports.n = 5", "?"},
           {"exports.n = 5; const e = exports; e.n = 6", "?"},
           {"exports.n = 5; module.exports[key] = 6", "?"},
           {"exports.n = 5; lib.patch(exports)", "?"},
           {"module.exports = { n: 5 }; module.exports['n']++", "?"},
           {"exports = module.exports = {}; exports.n = 5", "5"},
           {"if (typeof module !== 'undefined' && module.exports) { module.exports = { n: 5 }; }", "5"},
           {"(function () { exports.n = 5; })()", "5"},
           {"Object.defineProperty(exports, '__esModule', { value: true }); exports.n = void 0; exports.n = 5", "5"},
       }) {
    CAPTURE(module);
    CHECK(value(module) == n);
  }
  CHECK(value("exports.n = 5; exports.set = function () { this.n = 6; }", "c.set()") == "?");
  CHECK(value("exports.n = 5; exports.get = function () { return this.n; }", "c.get()") == "5");
  CHECK(value("module.exports = { n: 5 }", "import('./c').then((m) => { m.default.n = 6; })") == "?");
  CHECK(value("const n = [5]; function f(a) { return a[0]; } module.exports = { n, f }",
              "const { f } = c; f(v); c.f(v)") == "[5]");
}

TEST_CASE("a kernel's settings are read only where all its uses are understood") {
  for (const auto& [use, n] : Cases{
           {"Object.assign(k.constants, { n: 2 })", "?"},
           {"Object.assign(k, { constants: { n: 2 } })", "?"},
           {"const c = k.constants; c.n = 2", "?"},
           {"k['constants'] = { n: 2 }", "?"},
           {"const set = k.setConstants.bind(k); set({ n: 2 })", "?"},
           {"const { setConstants } = k; setConstants({ n: 2 })", "?"},
           {"k['set' + name]({ n: 2 })", "?"},
           {"k.kernel.constants.n = 2", "?"},
           {"k.mergeSettings({ constants: { n: 2 } })", "?"},
           {"lib.tune(k)", "?"},
           {"k.toJSON().settings.constants.n = 2", "?"},
           {"app.blur = k; const { blur } = app; lib.tune(blur)", "?"},
           {"[k].forEach((j) => j.setConstants({ n: 2 }))", "?"},
           {"const l = []; l.push(k); l[0].setConstants({ n: 2 })", "?"},
           {"app.blur = k; const { blur } = other; blur.constants = {}", "?"},
           {"app.blur = k; for (const j of Object.values(app)) j.setConstants({ n: 2 })", "?"},
           {"gpu.kernels[0].setConstants({ n: 2 })", "?"},
           {"if (c) k.setConstants({})", "?"},
           {"if (c) return; k.setConstants({ n: 2 })", "?"},
           {"c ||= k.setConstants({ n: 2 })", "?"},
           {"eval(code)", "?"},
           {"console.log(k, k.constants.n, k.output[0]); document.body.append(k.canvas); k.exec(); k.destroy()", "1"},
           {"const { canvas } = k; lib.show(canvas)", "1"},
           {"const l = [k, k]; l[i](); for (const j of l) j()", "1"},
           {"app.blur = k; app.blur(); other.setOutput([1])", "1"},
           {"for (;;) break; const j = k; j.setConstants({ n: 2 })", "2"},
       }) {
    CAPTURE(use);
    CHECK(constant_n("const gpu = new GPU(), k = " + make + ";\n" + use) == n);
  }
}

TEST_CASE("a wrapper's settings are read through it") {
  const Files files{{"make.js", "export function make(f, s) { return gpu.createKernel(f, s); }"}};
  const Script two = script_of(
      "import { make } from './make.js'; const a = make(() => 0, { output: [2] }), b = make(() => 1).setOutput([3]);",
      files);
  CHECK(two.find("a").output == Shape{2});
  CHECK(two.find("b").output == Shape{3});

  const std::string wrap = "createKernel(f, s) { return gpu.createKernel(f, s).setConstants({ n: 2 }); }";
  CHECK(constant_n("const w = { " + wrap + " }, k = w.createKernel(() => 0, { constants: { n: 1 } })") == "2");
  CHECK(constant_n("class W { " + wrap + " } const k = new W().createKernel(() => 0, { constants: { n: 1 } })") == "?");
  CHECK(constant_n("const f = (g) => ({ k: gpu.createKernel(g, { constants: { n: 1 } }) }), a = f(() => 0), b = f(() "
                   "=> 1); a.k.constants.n = 2") == "?");
  CHECK(script_of("function ramp() { return this.thread.x; } lib.make(ramp, { output: [2] })").find().output_error);
}

TEST_CASE("a setting is known by its old name, and one in a branch is not taken for granted") {
  CHECK(script_of("gpu.createKernel(() => 0).setDimensions([3])").find().output == Shape{3});
  CHECK(script_of("gpu.createKernel(() => 0, { dimensions: [3] })").find().output == Shape{3});
  CHECK_THROWS_WITH(script_of("const k = gpu.createKernel(() => 0);\nif (c) k.setGraphical(true)").find(),
                    has_text("k.js:2:"));
  CHECK_NOTHROW(
      script_of("const k = gpu.createKernel(function () { this.color(0, 0, 0); }); if (c) k.setGraphical(true)")
          .find());
}

TEST_CASE("the code in a page's attributes counts") {
  const auto value = [](const std::string& tag) {
    const Script page =
        script_of("<script>var v = 2; const k = gpu.createKernel(() => v);</script>" + tag, {}, "a.html");
    return shown(page, returned_by(page)).substr(0, 1);
  };
  CHECK(value("<body onload='v = 5; k()'>") == "?");
  CHECK(value("<input ONINPUT=v++ />") == "?");
  CHECK(value("<a href='javascript:v = 5'>") == "?");
  CHECK(value("<script src=a.js onerror='v = 5'></script>") == "?");
  CHECK(value("<p onclick=\"say(&quot;a&quot;); v = 5\">") == "?");
  CHECK(value("<p title='v = 5' onclick='show(this, v); k(); return false'>") == "2");
}

TEST_CASE("two aliases of one function are two parts of a kernel map") {
  const Script script =
      script_of("function f(x) {} const k = gpu.createKernelMap([alias('a', f), GPU.alias('b', f)], () => b(1))");
  const auto& parts = script.program().definition(script.find()).parts;
  CHECK(parts.at(0).function != parts.at(1).function);
  CHECK(std::get<const syntax::Node*>(returned_by(script).value()) == parts[1].function);
}
