// The values that a kernel sees around it, and those that it must not take for constant.
#include "support.hpp"

using namespace kernelc;
using namespace kernelc::test;

TEST_CASE("constant expressions have JavaScript's values") {
  for (const auto& [text, value] : Cases{
           {"const n = 4, v = [1 << n, -7 % 3, 2 ** -1, -1 >>> 28, ~n, 2 ** 32 + 5 | 0, n > 3, true + 1]",
            "[16,-1,0.5,15,-5,5,true,2]"},
           {"const v = [0 || 2, 0 && window.x, null ?? 3, 1 ? 4 : window.x, (1, 5), 'a' === 'a', 1 == true]",
            "[2,0,3,4,5,true,true]"},
           {"const v = [Math.round(-2.5), Math.max(1, 3, 2), Math.imul(65536, 65537), Math.hypot(3, 4), Math.clz32(1)]",
            "[-2,3,65536,5,31]"},
           {"const { sqrt, PI } = Math, v = sqrt(16) + Math.floor(PI)", "7"},
           {"const a = { x: 1, y: 2 }, v = { ...a, y: 3, ['z' + 1]: [...[4], a.x] }", "{x:1,y:3,z1:[4,1]}"},
           {"const [a, , { b = 7 }, ...c] = [1, 2, {}, 4, 5], { p, ...q } = { p: 1, r: 2 }, v = [a, b, c, q]",
            "[1,7,[4,5],{r:2}]"},
           {"const v = new Int8Array([127, 128, -1.5])", "i8[127,-128,-1]"},
           {"const v = new Float32Array(2).fill(16777217)", "f32[16777216,16777216]"},
           {"const v = Array.from({ length: 3 }, (_, i) => i * i).map((x) => x + 1).slice(-2)", "[2,5]"},
           {"const w = [1, 2, 1], s = w.reduce((a, b) => a + b), v = w.map((x) => x / s)", "[0.25,0.5,0.25]"},
           {"const v = [...Array(3).keys()].concat([[7]].flat()).filter((x) => x).reverse()", "[7,2,1]"},
           {"const v = Object.freeze(Object.assign({}, { a: 1 }, { b: 2 }))", "{a:1,b:2}"},
           {"function t(n) { const r = []; for (let i = 0; i < n; i++) { if (i === 1) continue; r.push(i); } return r; "
            "} const v = t(4)",
            "[0,2,3]"},
           {"const v = (() => { let s = 0; o: for (const i of [1, 2, 3]) { switch (i) { case 1: s += 1; case 2: s *= "
            "3; break; default: break o; } s++; } return s; })()",
            "13"},
           {"const f = (n) => n < 2 ? n : f(n - 1) + f(n - 2), v = f(10)", "55"},
           {"const v = GPU.input(new Uint8Array([1, 2, 3, 4, 5, 6]), [3, 2])", "[u8[1,2,3],u8[4,5,6]]"},
           {"const v = [...[4, 9].map(Math.sqrt), ...[true].map(Number), parseInt(7 / 2)]", "[2,3,1,3]"},
           {"var v = 3; var v;", "3"},
           {"var v = 3; window.v = v", "3"},
           {"const v = Object.values({ b: 1, 10: 2, a: 3, 9: 4, '01': 5 })", "[4,2,1,3,5]"},
           {"const n = 3, v = typeof n === 'number' && typeof [] === 'object'", "true"},
           {"const a = null, b = { c: [4] }, v = [a?.c[0].d ?? 1, b?.c[0], a?.f() ?? 2]", "[1,4,2]"},
           {"const config = { name: 'x', size: window.size, r: 2 }, v = config.r", "2"},
       }) {
    CAPTURE(text);
    CHECK(value_of_v(text) == value);
  }
}

TEST_CASE("what only running the script would tell is not a constant") {
  for (const auto& [text, reason] : Cases{
           {"const v = Math.random()", "Math.random"},
           {"const v = [1, Number(process.argv[2])]", "'process'"},
           {"let v = 1; button.onclick = () => v++", "assigns to 'v'"},
           {"let v = 1; const u = v", "1"},
           {"if (a) { var v = 1; }", "some paths"},
           {"var v = w * 2; var w = 1", "above its declaration"},
           {"const o = { a: 1, ...window.o }, v = o.a", "'window'"},
           {"const f = () => f(), v = f()", "too deeply"},
           {"const f = () => v, v = f()", "itself"},
           {"const v = new Float32Array(1e9)", "length"},
           {"const v = new Array(2).map(() => 1)", "undefined"},
           {"let n = 0; const next = () => ++n, v = next()", "'n'"},
           {"const v = (() => { for (;;); })()", "steps"},
           {"const f = [() => 1]; f[0] = () => 2; const v = f[0]()", "change"},
           {"const o = { f: () => 1 }; Object.assign(o, options); const v = o.f()", "may change it"},
           {"var v = 1; window.v = 2", "assigns to 'v'"},
           {"const v = new Int32Array(2).byteLength", "byteLength"},
           {"const v = {}.toString ? 1 : 2", "inherits"},
           {"const { fill = 0 } = [], v = fill", "inherits"},
           {"const v = { __proto__: { n: 2 } }.n", "prototype"},
           {"const o = { n: 1, set m(x) { this.n = x; } }; o.m = 2; const v = o.n", "setter"},
           {"const v = (() => { const f = []; for (let i = 0; ; i++) { f.push(() => i); if (i) return f[0](); } })()",
            "closure"},
           {"import { v } from 'lib'", "package 'lib'"},
           {"const { v } = require('./gone')", "not found"},
       }) {
    CAPTURE(text);
    CHECK_THAT(value_of_v(text), has_text(reason));
  }
}

TEST_CASE("a value that the script may change is never read") {
  for (const char* change : {"v[0][0] = 5",
                             "v[1] = [5]",
                             "v[i][j]++",
                             "delete v[0]",
                             "v.length = 0",
                             "v.push([5])",
                             "v[0].fill(0)",
                             "v[name]()",
                             "v?.pop()",
                             "v?.[0].fill(0)",
                             "delete v?.[0]",
                             "[v[0][0]] = [5]",
                             "for (v[0][0] of xs);",
                             "const w = v; w[0][0] = 5",
                             "let w; w = c ? v[1] : null; w.pop()",
                             "const [w] = v; w[0] = 5",
                             "const o = { v }; o.v[0][0] = 5",
                             "const w = [...v]; w[0][0] = 5",
                             "v.slice()[1][0] = 5",
                             "for (const w of v) w[0] = 5",
                             "v.forEach((w) => { w[0] = 5; })",
                             "v.forEach((w, i, all) => all.pop())",
                             "v.map((w) => w)[0][0] = 5",
                             "v.find((w) => w[0] > 1)[0] = 5",
                             "v.forEach(lib.f)",
                             "shuffle(v)",
                             "sample(v)",
                             "lib.f({ a: [v[0]] })",
                             "function f(a, b) { b[0] = 5; } f(1, v[0])",
                             "function f(a, b) { b[0] = 5; } f(...v)",
                             "function f(...a) { a[0].pop(); } f(v)",
                             "function f() { arguments[0].pop(); } f(v)",
                             "function f(a = v) { a.pop(); } f()",
                             "const f = () => v; f().pop()",
                             "const f = () => v; lib.g(f)",
                             "class C { m() { return v; } } new C().m().pop()",
                             "class C { w = v }; new C().w.pop()",
                             "lib.use(class { w = v })",
                             "window.w = v",
                             "const o = {}; o.w = v; const p = o; p.w.pop()",
                             "const o = { v, m() { this.v.pop(); } }; o.m()",
                             "new Thing(v)",
                             "Object.assign(v, xs)",
                             "const o = { f(a) {} }; o.f = lib.f; o.f(v)",
                             "let l = v; while (c) l = { l }; l.l.l.pop()",
                             "const l = []; l.push(v); l[0].pop()",
                             "const pair = [v, [0]]; pair[1][0] = 1",
                             "function f(a) { a.pop(); return 1; } const n = f(v)"}) {
    CAPTURE(change);
    CHECK(value_of_v(std::string("const v = [[1], [2]];\n") + change).starts_with("? "));
  }
  CHECK(value_of_v("const a = [1], v = { a }; a[0] = 2").starts_with("? "));
  CHECK(value_of_v("let w; const v = { a: w = [1] }; w[0] = 2").starts_with("? "));
  CHECK(value_of_v("const o = { a: 1 }; o.a = 2; const v = o.a").starts_with("? "));
  CHECK(value_of_v("const v = new Int32Array(2); new Uint8Array(v.buffer)[0] = 1").starts_with("? "));
  CHECK(value_of_v("const { v, set } = (() => { const v = [1]; return { v, set() { v[0] = 2; } }; })(); set()")
            .starts_with("? "));
}

TEST_CASE("a value that the script only reads stays constant") {
  for (const char* use :
       {"console.log(v, JSON.stringify(v), `${v}`, v.length, Math.max(...v[0]))", "lib.f(v[0][0])",
        "const w = v[0].slice(); w[0] = 5", "const w = [...v[0]]; w.push(1)", "for (const w of v) total += w[0]",
        "v.map((w) => w[0]).sort()", "function dot(a, b) { return a[0] * b[0]; } dot(v[0], v[1])",
        "function f(a, b) { a[0] = b[0]; } f([0], v[0])", "function pick(i) { return v[i]; } const [x] = pick(1)",
        "const o = { v, n: 1 }; o.n = 2", "new Float32Array(v.flat()).fill(0)",
        "let hit = { row: v[0] }; hit = { row: hit.row }", "const o = { f: (a) => a[0][0] }; o.f(v)",
        "let l = [v]; l = [...l]", "module.exports = { v }"}) {
    CAPTURE(use);
    CHECK(value_of_v(std::string("const v = [[1], [2]];\n") + use) == "[[1],[2]]");
  }
  CHECK(value_of_v("const o = { a: 1, b: 2 }; o.a = 2; const v = o.b") == "2");
}

TEST_CASE("a parameter around a kernel is constant where every call agrees") {
  const auto value = [](const std::string& calls) {
    const Script script =
        script_of("function make(n, { m = 2 } = {}) { const v = n * m; const k = gpu.createKernel(() => v); }" + calls);
    return shown(script, returned_by(script));
  };
  CHECK(value("make(4); make(2 + 2)") == "8");
  CHECK(value("make(4, { m: 3 })") == "12");
  CHECK_THAT(value("make(4); make(5)"), has_text("parameter of 'make'"));
  CHECK_THAT(value("make(4); lib.f(make)"), has_text("parameter of 'make'"));
}

TEST_CASE("relative imports and requires are followed") {
  const Files files{
      {"a.js",
       "import { b } from './lib/b.js'; export const a = 1, viaB = b + 1, t = [1]; export default 9; const h = 3; "
       "export { h as g };"},
      {"lib/b.js",
       "import { a } from '../a'; export const b = a + 1; export * from './index.js'; export * as all from '../a';"},
      {"lib/index.js", "export * from './b'; export { default as nine, t as u } from '../a.js';"},
      {"c.js", "exports.c = void 0; exports.c = 4; module.exports.list = [5]; exports.n = 1; exports.n = 2;"},
      {"d.js", "const d = [6]; module.exports = { d, e: require('./c').c };"},
      {"e.ts", "export const e: number = 7 as number;"},
      {"f.json", "{ \"f\": [8, 9] }"},
  };
  for (const auto& [text, value] : Cases{
           {"import nine, { viaB, g } from './a.js'; const v = [nine, viaB, g]", "[9,3,3]"},
           {"import * as lib from './lib'; const v = [lib.b, lib.nine, lib.all.a]", "[2,9,1]"},
           {"const { c, list } = require('./c'), v = [c, list]", "[4,[5]]"},
           {"import v from './d.js'", "{d:[6],e:4}"},
           {"import { e as v } from './e.js'", "7"},
           {"const v = require('./f.json').f", "[8,9]"},
           {"import { nope as v } from './lib/b.js'", "? lib/b.js does not export 'nope'"},
           {"const v = require('./c').n", "? the script changes it"},
           {"import { t as v } from './a.js'; import { u } from './lib/b.js'; u[0] = 2", "? the script changes it"},
           {"const v = require('./d').d; require('./d').d[0]++", "? the script changes it"},
           {"const v = require('./c').list; v[0] = 0", "? the script changes it"},
           {"const v = require('./f.json'); v.f[0] = 0", "? the script changes it"},
           {"import './a.js'; const v = a", "? 'a' is known only when the script runs"},
       }) {
    CAPTURE(text);
    CHECK(value_of_v(text, files) == value);
  }
  CHECK_THROWS_WITH(script_of("import './bad.js'", {{"bad.js", "\nconst a;"}}), has_text("bad.js:2:7"));
}

TEST_CASE("a CommonJS export that is written again is not a constant") {
  for (const auto& [module, importer] : Cases{
           {"exports.n = 1", "c.n = 2"},
           {"exports.n = 1", "for (const key of keys) c[key] = 2"},
           {"exports.n = 1", "Object.assign(c, options)"},
           {"exports.n = 1; exports.n++", ""},
           {"exports.n = 1; module.exports = { n: 2 }", ""},
           {"if (big) module.exports = { n: 2 }; else module.exports = { n: 1 }", ""},
       }) {
    CAPTURE(module, importer);
    CHECK(value_of_v("const c = require('./c');" + importer + "; const v = c.n", {{"c.js", module}})
              .starts_with("? the script"));
  }
  CHECK(value_of_v("const c = require('./c'); c.m = 2; const v = c.n", {{"c.js", "exports.n = 1"}}) == "1");

  CHECK(value_of_v("import a, { v } from './c'; a[i] = 0", {{"c.js", "export default []; export const v = 1"}}) == "1");
}

TEST_CASE("each of TypeScript's kinds of file is read, or refused with its cause") {
  const Files files{{"a.mts", "export const v: number = 1"},
                    {"b.cts", "export const v: number = 2; namespace N { export const v = 0; }"},
                    {"c.tsx", "export const v: number = 3"},
                    {"d.jsx", "export const v = 4, D = () => <p>{v}</p>"},
                    {"e.tsx", "export const v: number = 5;\nexport const E = () => <p id='e'>{v}</p>"},
                    {"f.ts", "const a = 9; enum F { a = 1, b = a + 1 } export const v = F.b"}};
  for (const auto& [text, value] : Cases{
           {"import { v } from './a.mjs'", "1"},
           {"import { v } from './b.cjs'", "2"},
           {"import { v } from './c'", "3"},
           {"import { v } from './d'", "4"},
           {"import { E } from './e'; const v = 6", "6"},
           {"import { v } from './e'", "? it comes from e.tsx, and JSX in a TypeScript file cannot be read"},
           {"import { v } from './f'", "? kernelc does not evaluate this enum member"},
       }) {
    CAPTURE(text);
    CHECK(value_of_v(text, files) == value);
  }
  CHECK_THROWS_WITH(script_of(files.at("e.tsx"), {}, "e.tsx"), has_text("e.tsx:2:") && has_text("JSX"));
}

TEST_CASE("files given together share one scope") {
  const auto value = [](const char* first, const char* second) {
    const Script script({{"a.js", first}, {"b.js", second}, {"k.js", "function k() { return v; }"}});
    return shown(script, returned_by(script));
  };
  CHECK(value("const gpu = 1, u = 2", "const gpu = 3, v = u * gpu") == "6");
  CHECK_THAT(value("var v = 1", "var v = 2"), has_text("assigns"));
  CHECK_THAT(value("let v = 1", "v = 2"), has_text("assigns"));
  CHECK_THAT(value("const v = 1", "const v = 2"), has_text("more than one file"));
}
