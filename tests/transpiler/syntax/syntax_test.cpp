#include <fmt/core.h>

#include <array>
#include <cmath>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "syntax/parse.hpp"
#include "syntax/walk.hpp"

namespace {

using namespace kernelc;
using namespace kernelc::syntax;

struct Parsed {
  Sources sources;
  Arena arena;
  Node* program = nullptr;

  explicit Parsed(std::string text, Language language = Language::javascript) {
    sources.add({"k.js", std::move(text)});
    program = &parse(sources, {0, 0, static_cast<std::uint32_t>(sources.file(0).text.size())}, language, arena);
    resolve_names({{program}}, sources, arena);
  }

  /// The identifiers with a name, in source order.
  [[nodiscard]] std::vector<const Node*> named(const std::string& name) const {
    std::vector<const Node*> found;
    walk(*program, [&](const Node& node) {
      if (node.kind == Kind::identifier && node.text == name) found.push_back(&node);
    });
    std::ranges::sort(found, {}, &Node::span);
    return found;
  }
};

std::string shown(const Node* node) {
  static constexpr std::array kinds{"",     "bool",   "str",   "",         "this",   "array", "object", "prop",
                                    "...",  "fn",     ".",     "index",    "call",   "new",   "",       "",
                                    "",     "?:",     "",      "seq",      "",       "block", "",       "",
                                    "decl", "fndecl", "if",    "for",      "of",     "while", "do",     "switch",
                                    "case", "label",  "break", "continue", "return", "!"};
  if (node == nullptr) return "_";
  if (node->kind == Kind::number) return fmt::format("{}", node->number);
  if (node->kind == Kind::expression_statement) return shown(node->children[0]);
  std::string text = kinds.at(static_cast<std::size_t>(node->kind)) + node->text;
  for (const Node* child : node->children) {
    if (child != nullptr) CHECK(child->parent == node);
    text += (text.empty() ? "" : " ") + shown(child);
  }
  return node->children.empty() || node->kind == Kind::program ? text : "(" + text + ")";
}

std::string tree_of(const std::string& text, Language language = Language::javascript) {
  return shown(Parsed(text, language).program);
}

std::vector<Diagnostic> errors_of(const std::string& text) {
  try {
    const Parsed parsed(text);
  } catch (const CompileError& error) {
    return error.diagnostics();
  }
  return {};
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

using Pair = std::pair<const char*, const char*>;

}  // namespace

TEST_CASE("each construct has the children that ast.hpp promises") {
  for (const auto& [text, tree] : std::vector<Pair>{
           {"a - (b /* c */ - c) * 2 - d", "(- (- a (* (- b c) 2)) d)"},
           {"a ** b ** c", "(** a (** b c))"},
           {"x = [, a, , ...b,]", "(= x (array _ a _ (... b)))"},
           {"x = { a, 'b': 1, [c]: 2, 3: 4, m() {} }",
            "(= x (object (propa a _) (propb 1 _) (prop 2 c) (prop3 4 _) (propm (fn block) _)))"},
           {"let { a = 1, b: [c] } = d", "(let (decl (object (propa (= a 1) _) (propb (array c) _)) d))"},
           {"f = (a, b = 1) => a; g = a => {}", "(= f (fn a a (= b 1))) (= g (fn block a))"},
           {"for (;;); for (i = 0; i < 1; i++, j--) {}",
            "(for _ _ _ block) (for (= i 0) (< i 1) (seq (++ i) (-- j)) block)"},
           {"for (const v of a) b; for (v of a) b", "(of (const (decl v _)) a b) (of v a b)"},
           {"switch (a) { case 1: b; break; default: }", "(switch a (case 1 b break) (case _))"},
           {"l: do continue l; while (a)", "(labell (do a continuel))"},
           {"if (a) b; else if (c) debugger", "(if a b (if c block _))"},
           {"new A; a?.b; 1n; null; <b/>",
            "(new A) (!optional_chain (.b a)) (!bigint str1) !null (!jsx_self_closing_element b)"},
           {"'a\\u0062\\x63\\\n'; `d${e}`", "strabc (!template_string strd e str)"},
           {"let a\n[a] = b", "(let (decl a _)) (= (array a) b)"},
           {"let a // c\n [a] = b", "(let (decl a _)) (= (array a) b)"},
           {"let a\n(b)(c)", "(let (decl a _)) (call b c)"},
           {"let a\nof(b)", "(let (decl a _)) (call of b)"},
           {"x = class { m\n(a) {} }", "(= x (!class _ _ (propm (fn block a) _)))"},
           {"function f() { return\n-a }", "(fndecl f (fnf (block (return _) (- a))))"},
           {"-a++ * ++b < c == d", "(== (< (* (- (++ a)) (++ b)) c) d)"},
           {"a?.f(x).b; (a?.b).c", "(!optional_chain (.b (call (.f a) x))) (.c (!optional_chain (.b a)))"},
           {"a['f'](x)", "(call (.f a) x)"},
           {"(0, m.f)(x)", "(call (.f m) x)"},
           {"while (n-->0) \\u0061++", "(while (> (-- n) 0) (++ a))"},
           {"function f() { if (a) return\n[b] = c }", "(fndecl f (fnf (block (if a (return _) _) (= (array b) c))))"},
           {"function f() { return (\na) }", "(fndecl f (fnf (block (return a))))"},
           {"a\rb // c\r\nd /* caf\xe9 */", "a b d"},
       }) {
    CAPTURE(text);
    CHECK(tree_of(text) == tree);
  }
}

TEST_CASE("TypeScript's types leave no node") {
  const char* typed = R"(
    import type { T } from './t';
    interface I { a: number }
    type U = I | null;
    declare const d: number;
    enum E { a, b = 4, c }
    function f(a: number): number;
    function f<A>(this: I, a: number[][], b?: number, c: number = 2): number {
      for (let i: number = 0; i < 2; i++) a[i]![0]! += g<number>(<number>b as number);
      for (;;) break;
    })";
  const char* plain = R"(
    const E = { a: 0, b: 4, c: 5 };
    function f(a, b, c = 2) { for (let i = 0; i < 2; i++) a[i][0] += g(b); for (;;) break; })";
  CHECK(tree_of(typed, Language::typescript) == tree_of(plain));
}

TEST_CASE("TypeScript's expressions are grouped as JavaScript's are") {
  for (const auto& [typed, plain] : std::vector<Pair>{
           {"a + b! * c", "a + b * c"},
           {"s + a[i]! * b[i]![j]! - c!! / 2", "s + a[i] * b[i][j] - c / 2"},
           {"a * b![0] - c! ** d!", "a * b[0] - c ** d"},
           {"!a! && -b!.c !== d!", "!a && -b.c !== d"},
           {"a & b as number + c", "a & b + c"},
           {"a || b === c satisfies number - 1", "a || b === c - 1"},
           {"a * b as number + c", "a * b + c"},
           {"a & b + c as number * d", "a & (b + c) * d"},
           {"a * <number>b < -c! != d!", "a * b < -c != d"},
           {"g(f<T>, (a < b), c > -1)", "g(f, a < b, c > -1)"},
       }) {
    CHECK(tree_of(typed, Language::typescript) == tree_of(plain));
  }
  for (const char* text :
       {"g(a < b, c > -1)", "i < n >> 1", "i < a[0] >>> 1 && b", "a >= b < c", "a < b >= c", "a * -b < c", "++a < b"}) {
    CHECK(tree_of(text, Language::typescript) == tree_of(text));
  }
}

TEST_CASE("number literals have JavaScript's values") {
  const std::vector<std::pair<const char*, double>> cases{{"0xFF", 255},
                                                          {"0b101", 5},
                                                          {"0o17", 15},
                                                          {"017", 15},
                                                          {"019", 19},
                                                          {"1_000.5", 1000.5},
                                                          {".5", 0.5},
                                                          {"5.", 5},
                                                          {"5.e2", 500},
                                                          {"1E-2", 0.01},
                                                          {"1e999", INFINITY},
                                                          {"1e-999", 0},
                                                          {"5e-324", 5e-324},
                                                          {"0.1", 0.1},
                                                          {"0", 0},
                                                          {"0x20000000000003", 0x1p53 + 4}};
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    CHECK((*Parsed(text).program)[0][0].number == value);
  }
}

TEST_CASE("invalid JavaScript is refused at its place, with its cause") {
  const std::vector<std::tuple<const char*, int, int, const char*>> cases{
      {"const a;", 1, 7, "no value"},
      {"let [a];", 1, 5, "needs a value"},
      {"let a;\nlet a;", 2, 5, "already declared"},
      {"function f(a) { let a; }", 1, 21, "already declared"},
      {"let a; { var a; }", 1, 14, "already declared"},
      {"function f() { let a; var a; }", 1, 27, "already declared"},
      {"function f(a, a) {}", 1, 15, "already declared"},
      {"break;", 1, 1, "not inside a loop"},
      {"switch (a) { case 1: continue; }", 1, 22, "not inside a loop"},
      {"for (;;) f = () => { break; };", 1, 22, "not inside a loop"},
      {"for (;;) break out;", 1, 10, "unknown label"},
      {"a: { for (;;) continue a; }", 1, 15, "needs a loop"},
      {"a: a: for (;;);", 1, 4, "already in use"},
      {"x = -2 ** 2;", 1, 5, "parentheses"},
      {"x = a ?? b || c;", 1, 5, "parentheses"},
      {"x = a && b ?? c;", 1, 5, "parentheses"},
      {"θ = b−c;", 1, 6, "type - in its place"},
      {"a = b − c;", 1, 7, "U+2212"},
      {"a = b😀;", 1, 6, "U+1F600"},
      {"a = “b”;", 1, 5, "U+201C"},
      {"f()++;", 1, 1, "assigned to"},
      {"(a + b) = 1;", 1, 2, "assigned to"},
      {"a + b = 1;", 1, 5, "not a variable"},
      {"let [a.b] = c;", 1, 6, "expected a name"},
      {"let [...a, b] = c;", 1, 6, "last"},
      {"if (a) let b = 1;", 1, 8, "braces"},
      {"switch (a) { default: default: }", 1, 23, "second 'default'"},
      {"function f(v) {\n  const w = (v + 1 * (v - 1);\n  return w;\n}", 2, 29, "expected ')'"},
      {"function f(v) {\n  let w = a[v\n  return w;\n}", 2, 13, "expected ']'"},
      {"function f(v) {\n  if (v) {\n    v++;\n  return v;\n}\n", 2, 10, "never closed"},
      {"k(function (v) {\n  if (v) {\n    v++;\n  return v;\n});\n", 2, 10, "never closed"},
      {"function f(v) {\n  return v);\n}", 2, 11, "closes nothing"},
      {"function f(v) {\n  return v * ;\n}", 2, 14, "expected an expression"},
      {"function f(v) {\n  float w = 1;\n}", 2, 9, "'let' or 'const'"},
      {"function f(v) {\n  return 2 v;\n}", 2, 12, "operator"},
      {"function f(v: number) {}", 1, 13, ".ts"},
      {"f('abc);\ng();", 1, 4, "string is not closed"},
      {"a = 1;\n/* b\nc = 2;", 2, 1, "comment"},
      {"\xff\xfe"
       "a",
       0, 0, "UTF-16"},
  };
  for (const auto& [text, line, column, says] : cases) {
    const std::vector<Diagnostic> errors = errors_of(text);
    CAPTURE(text, CompileError(errors).what());
    CHECK(errors.size() == 1);
    if (errors.empty()) continue;
    CHECK(errors[0].location.line == line);
    CHECK(errors[0].location.column == column);
    CHECK_THAT(render(errors[0]), has_text(says));
  }
}

TEST_CASE("one run reports several errors") {
  const auto lines = [](const std::string& text) {
    std::vector<int> result;
    for (const Diagnostic& error : errors_of(text)) result.push_back(error.location.line);
    return result;
  };
  CHECK(lines("function f(v) {\n  let a = v * ;\n  let b = 1;\n  let c = 2 v;\n  return a;\n}") == std::vector{2, 4});
  CHECK(lines("break;\nconst a;\n-a ** 2;") == std::vector{1, 2, 3});
}

TEST_CASE("valid JavaScript that looks invalid is accepted") {
  for (const char* text :
       {"var a; var a; function a() {}", "function f(a) { var a; function a() {} }", "let a; { let a; }",
        "try {} catch (e) { var e; }", "(-2) ** 2; 2 ** -2", "(a ?? b) || c; a ?? (b && c) ?? d", "a && (b = 1)",
        "for (const k in o) break;", "a: { break a; } a: b: for (;;) continue a;",
        "[...a, b]; f(...a, b); x = { ...a, b }", "let µ, ª, Δt, 变量, a·b, ℘;", "f = function f() { let f; }",
        "if (a) function g() {}", "export {};"}) {
    CAPTURE(text);
    CHECK(errors_of(text).empty());
  }
}

TEST_CASE("names are resolved by JavaScript's scopes") {
  // Each digit numbers the binding of the next `a`; a dash is a global.
  for (const auto& [text, expected] : std::vector<Pair>{
           {"function f() { a; { var a; } } a;", "00-"},
           {"function f(a) { var a; { let a; a; } a; }", "00110"},
           {"let a; f = function a() { a; }; g = function a(a) { a; };", "0122"},
           {"let a; try {} catch ({ a }) { a; } a;", "0110"},
           {"import { b as a } from 'm'; x.a; x = { a: 1, [a]: a }; a: a;", "0000"},
           {"x = class a { m() { a; } }; a;", "00-"},
           {"let a; for (let a of a) a; for (let a;;) a;", "011122"},
           {"let a; switch (a) { case a: let a; }", "0011"},
           {"function a() {} function f() { { function a() {} a; } a; }", "0112"},
           {"let a; function f(b = a) { let a; }", "001"},
       }) {
    CAPTURE(text);
    const Parsed parsed(text);
    std::vector<const Binding*> bindings;
    std::string pattern;
    for (const Node* name : parsed.named("a")) {
      if (name->binding != nullptr && std::ranges::count(bindings, name->binding) == 0)
        bindings.push_back(name->binding);
      pattern += name->binding == nullptr
                     ? "-"
                     : std::to_string(std::ranges::find(bindings, name->binding) - bindings.begin());
    }
    CHECK(pattern == expected);
  }
}

TEST_CASE("a binding knows whether it is reassigned") {
  const auto is_reassigned = [](const char* text) { return Parsed(text).named("a").front()->binding->reassigned; };
  for (const char* text :
       {"let a; a = 1", "let a; a++", "let a; [{ b: a = 1 }] = c", "let a; for (a of b);", "var a = 1; var a = 2",
        "var a; for (var a of b);", "var a; var { b: [a] } = c", "var a = 1; function a() {}",
        "function f(a) { var a = 1; }", "function f() { function a() {} var a = 1; }"}) {
    CAPTURE(text);
    CHECK(is_reassigned(text));
  }
  for (const char* text : {"let a; a.b = 1", "let a; b = [a]", "let a; [b = a] = c", "let a; b[a]++",
                           "var a = 1; var a", "let a; ({ [a]: b } = c)"}) {
    CAPTURE(text);
    CHECK_FALSE(is_reassigned(text));
  }
}

TEST_CASE("source past a limit is refused, and source under it is read") {
  const auto refusal = [](const std::string& text) { return std::string(CompileError(errors_of(text)).what()); };
  CHECK(refusal("x" + repeated(" + x", max_chain)).empty());
  CHECK(refusal(repeated("(", 400) + "x" + repeated(")", 400)).empty());
  CHECK_THAT(refusal("x" + repeated(" + x", max_chain + 1)), has_text("10000 operators"));
  CHECK_THAT(refusal(repeated("(", 100'000) + "x" + repeated(")", 100'000)), has_text("nested more than 500"));
  CHECK_THAT(refusal("x" + repeated(".y", 5'000)), has_text("nested"));
  CHECK_THAT(refusal("x" + repeated(" ** x", 5'000)), has_text("nested"));
  CHECK_THAT(refusal(repeated("(", 100'000)), has_text("error"));
  CHECK_THAT(refusal(repeated("this is prose, not code. ", 100'000)), has_text("too many syntax errors"));
  CHECK_THAT(refusal(std::string(max_source_bytes + 1, ' ')), has_text("16 MiB"));
  CHECK_THAT(refusal("t = [" + repeated("0.5,", max_tokens / 2) + "]"), has_text("limit of 1500000 words"));
  CHECK(refusal("t = '" + std::string(2 * max_tokens, 'a') + "'").empty());
}

TEST_CASE("the limit on words is for all of a script's files") {
  Sources sources;
  sources.add({"a.js", repeated("0.5,", max_tokens / 2)});
  CHECK_THROWS_WITH(sources.add({"b.js", "a"}), has_text("b.js") && has_text("limit"));
}

TEST_CASE("a line may break before a loop's 'of'") {
  for (const Language language : {Language::javascript, Language::typescript}) {
    for (const char* header : {"(var a\n of b)", "(var a // each\n of [b])", "(const [a]\n\nof\nb)", "(a\n of (b))"}) {
      CAPTURE(header);
      CHECK((*Parsed(fmt::format("for {} {{}}", header), language).program)[0].kind == Kind::for_of);
    }
  }
}

TEST_CASE("damaged source gives a tree or an error at a place, and nothing else") {
  const std::string whole =
      "import { a as b } from './m'; export default class C extends D { #p = 1; get q() { return `x${b}`; } }\n"
      "l: for (const [i, { j = 2 }] of k) { switch (i) { case 1: continue l; default: f(...j)?.g; } }\n"
      "function* h(x, ...y) { try { do x **= -1; while (x < 2e3); } catch { return { x, [y]: () => 'z' }; } }";
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 6, whole.substr(random() % whole.size(), random() % 6));
    CAPTURE(text);
    for (const Diagnostic& error : errors_of(text)) CHECK(error.location.line > 0);
  }
}

TEST_CASE("a diagnostic shows its line, and marks the place in characters") {
  const auto rendered = [](const std::string& text, const std::string& place) {
    Sources sources;
    sources.add({"blur.js", text});
    const auto begin = static_cast<std::uint32_t>(sources.file(0).text.find(place));
    return render(sources.error({0, begin, static_cast<std::uint32_t>(begin + place.size())}, "bad", "mend it"));
  };
  CHECK(rendered("\xef\xbb\xbf"
                 "a;\r\n\tθ = raduis;\r\n",
                 "raduis") ==
        "blur.js:2:6: error: bad\n"
        "    2 |     θ = raduis;\n"
        "      |         ^~~~~~\n"
        "help: mend it\n");
  CHECK_THAT(rendered("结果 = f(\n)", "f(\n)"), has_text("1:6: error: bad\n    1 | 结果 = f(\n      |        ^~\n"));
  CHECK_THAT(rendered("e\u0301 = f", "f"), has_text("\n      |     ^\n"));  // An accent takes no cell of its own.
  const std::string minified = rendered(repeated("é;", 5000) + "here" + repeated(";b", 5000), "here");
  CHECK_THAT(minified, has_text("blur.js:1:10001:"));
  CHECK_THAT(minified, has_text("\n      | " + std::string(43, ' ') + "^~~~\n"));
  CHECK(minified.size() < 400);
  CHECK(render({.location = {.file = "a.js"}, .message = "empty"}) == "a.js: error: empty\n");
}

TEST_CASE("a near miss is suggested only where it is near") {
  const std::vector<std::string> names{"radius", "weights", "x", "N", "sum"};
  CHECK(near_miss("raduis", names) == "radius");
  CHECK(near_miss("weight", names) == "weights");
  CHECK(near_miss("n", names) == "N");
  CHECK_FALSE(near_miss("y", names));
  CHECK_FALSE(near_miss("offset", names));
}
