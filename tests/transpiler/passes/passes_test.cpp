// That each pass fires on one kernel and leaves another alone. That the meaning is kept is the conformance cases' part.
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

std::string ir_of(const std::string& source, const Request& request = request_for()) {
  return build(source, request).ir;
}

std::string text_of(const std::string& source, const Request& request = request_for()) {
  return build(source, request).text;
}

const std::string endless_halving = "v => { while (v > 1) v /= 2; return v; }";
const std::string nine_turns = "v => { for (let i = 0; i < 9; i++) v *= v; return v; }";

}  // namespace

TEST_CASE("returns: only an early return of the kernel is left") {
  CHECK(count(text_of("a => { if (a < 0) return 1; return 2; }"), "kernelResult = 1.0;\n    return;") == 1);
  CHECK_THAT(text_of("a => { return 2; }"), has_text("kernelResult = 2.0;\n}"));
}

TEST_CASE("small arrays: constant indices give variables, and constant elements a table") {
  CHECK_THAT(text_of("a => { const v = [a, 2]; v[1] = a; return v[0] + v[1]; }"), has_text("user_v_0 + user_v_1"));
  CHECK_THAT(text_of("() => { const v = [3, 1, 2]; return v[this.thread.x % 3]; }"), has_text("const int user_v[3]"));
  CHECK_THAT(text_of("a => { const v = [a, 1, 2]; return v[this.thread.x % 3]; }"), has_text("  float user_v[3]"));
}

TEST_CASE("prune: what ranges decide goes, and what they do not stays") {
  CHECK_THAT(ir_of("a => { if (this.thread.x < 0) return a; return 1; }"), !has_text("user_a"));
  CHECK_THAT(ir_of("a => { if (this.thread.x < 1) return a; return 1; }"), has_text("user_a"));
  CHECK_THAT(ir_of("() => Math.max(this.thread.x, 0)"), !has_text("max"));
  CHECK_THAT(ir_of("() => Math.max(this.thread.x, 1)"), has_text("max"));
}

TEST_CASE("dead code: an unread value goes, but not its effect") {
  CHECK_THAT(ir_of("(a, b) => { const unread = a * 3; return b; }"), !has_text("user_a"));
  CHECK_THAT(ir_of("function second(p, q) { return q; }\nfunction k(a, b) { return second(a, b); }"),
             has_text("user_second(user_b)"));
  CHECK_THAT(ir_of("a => { const unread = Atomics.add(a, 0, 1); return 1; }", request_for({array(1, Element::i32)})),
             has_text("atomic") && !has_text("user_unread"));
}

TEST_CASE("numbers: a variable that is both a large whole number and a fraction gets a whole copy") {
  const Request request = request_for({array(1, Element::i32)});
  CHECK_THAT(ir_of("a => { let h = a[0] * 16807; const k = h % 7; h /= 3; return h + k; }", request),
             has_text("remainder.f64(user_h_whole"));
  CHECK_THAT(ir_of("a => { let h = a[0] & 255; const k = h % 7; h /= 3; return h + k; }", request),
             !has_text("user_h_whole"));
}

TEST_CASE("numbers: a counter is checked only where its turns are not known") {
  const Shader open = build("v => { let n = 0; while (v > 1) { v /= 2; n++; } return n % 2; }");
  REQUIRE(open.reflection.faults.size() == 1);
  CHECK_THAT(open.reflection.faults[0].message, has_text("this counter passed"));
  const Shader bounded = build("v => { let n = 0; for (let i = 0; i < 9; i++) if (v > i) n++; return n % 2; }");
  CHECK(bounded.reflection.faults.empty());
  CHECK_THAT(open.ir + bounded.ir, !has_text("f64"));
}

TEST_CASE("numbers: sizes are bounded only where that spares a wide number") {
  const auto admits_any_n = [](const std::string& source) {
    const Call call{.arguments = {{.shape = {100}}, {.values = {2e9}}}};
    return assumptions_hold(build(source, request_for({array(1), whole})).reflection, call);
  };
  CHECK_FALSE(admits_any_n("(a, n) => a[this.thread.y * n + 1]"));
  CHECK(admits_any_n("(a, n) => a[this.thread.x] * n"));
}

TEST_CASE("contract FMA: floats are contracted where the target can, and doubles are not") {
  const std::string source = "(a, b) => a * b + 1";
  CHECK_THAT(ir_of(source), has_text("fma.f32(user_a, user_b, 1)"));
  CHECK_THAT(ir_of(source, request_for({}, "wgsl")), !has_text("fma"));
  Request doubles = request_for();
  doubles.signature.precision = Precision::double_;
  CHECK_THAT(ir_of(source, doubles), !has_text("fma"));
}

TEST_CASE("contract FMA: a division goes only where its inverse is exact or one operation") {
  CHECK_THAT(ir_of("a => a / 4"), has_text("multiply.f32(user_a, 0.25)"));
  CHECK_THAT(ir_of("a => a / 3"), has_text("divide.f32(user_a, 3)"));
  CHECK_THAT(ir_of("a => 1 / Math.sqrt(a)"), has_text("inverse_sqrt"));
  CHECK_THAT(ir_of("a => 3 / Math.sqrt(a)"), !has_text("inverse_sqrt"));
}

TEST_CASE("turn limit: a loop counts its turns only on request") {
  Request request = request_for();
  CHECK(build(endless_halving, request).reflection.faults.empty());
  request.signature.turn_limit = 500;
  CHECK_THAT(build(endless_halving, request).reflection.faults.at(0).message, has_text("limit of 500 turns"));
}

TEST_CASE("in place: a helper may read the thread's own cell, but no other, nor another type") {
  Request request = request_for({array(1)});
  request.signature.overwrites = 0;
  const std::string kernel = "function k(a) { return at(a, this.thread.x); }\n";
  CHECK(build(kernel + "function at(a, i) { return a[i]; }", request).reflection.in_place);
  CHECK_FALSE(build(kernel + "function at(a, i) { i += 1; return a[i]; }", request).reflection.in_place);
  request.signature.parameters = {array(1, Element::u8)};
  CHECK_FALSE(build(kernel + "function at(a, i) { return a[i]; }", request).reflection.in_place);
}

TEST_CASE("invocations: a fragment discards padding, and a compute invocation returns") {
  CHECK_THAT(text_of("() => 1", request_for({}, "fragment")), has_text("gl_FragCoord") && has_text("discard"));
  CHECK_THAT(text_of("() => 1"), has_text("if (x >= outputX) {\n    return;") && !has_text("discard"));
}

TEST_CASE("reduction: an invocation takes many cells unless the kernel loops") {
  Request request = request_for();
  request.signature.reduce = Reduce::argmax;
  const Shader plain = build("a => a[this.thread.x]", request);
  CHECK(plain.reflection.cells_per_group == 32 * plain.reflection.workgroup[0]);
  CHECK(plain.reflection.outputs.at(1).name == "index");
  const Shader looping = build(endless_halving, request);
  CHECK(looping.reflection.cells_per_group == looping.reflection.workgroup[0]);
  CHECK_THROWS_WITH(build("a => [a, a]", request), has_text("a kernel that returns one number"));
}

TEST_CASE("builtins: an operation is a routine only where the GPU's own could differ") {
  CHECK_THAT(text_of("() => this.thread.x % 3"), has_text("threadX % 3"));
  CHECK_THAT(text_of("() => (this.thread.x - 5) % 3"), has_text("signedRemainder(threadX - 5, 3)"));
  CHECK_THAT(text_of("a => a < 1"), has_text("isLess(user_a, 1.0)"));
  CHECK_THAT(text_of("() => this.thread.x * 0.5 < 1"), !has_text("isLess"));
}

TEST_CASE("builtins: a sine and a cosine of one angle are one call") {
  const auto calls = [](const std::string& source) { return count(build(source).text, "= sineCosine("); };
  CHECK(calls("t => { const c = Math.cos(t + 1); return c * Math.sin(t + 1); }") == 1);
  CHECK(calls("t => { const c = Math.cos(t); t++; return c * Math.sin(t); }") == 2);
}

TEST_CASE("builtins: a zero that the driver could work out is hidden from it") {
  CHECK_THAT(text_of("a => { let z = 0; for (let i = 0; i < 2; i++) z *= 2; return z * a; }"),
             has_text("hidden(float(user_z)) * user_a"));
  CHECK_THAT(text_of("(a, z) => z * a"), !has_text("hidden"));
}

TEST_CASE("builtins: without precise, a factor is hidden where it starts") {
  const std::string source = "a => { let t = 0.5; while (t < 9) t = t * a + 2; return t; }";
  CHECK_THAT(text_of(source, request_for({}, "webgl2")),
             has_text("user_t = hidden(0.5)") && has_text("user_t * user_a"));
  CHECK_THAT(text_of(source), !has_text("hidden"));
}

TEST_CASE("builtins: a loop's step is hidden only if its counter may wrap") {
  const auto stepping = [](const std::string& step) {
    return text_of("a => { for (let i = this.thread.x & 7; i < 2000000000; " + step + ") a *= a; return a; }");
  };
  CHECK_THAT(stepping("i = (i + 700000000) | 0"), has_text("hidden(700000000)"));
  CHECK_THAT(stepping("i += 7000"), !has_text("hidden"));
}

TEST_CASE("bounds: only the axis in doubt is guarded") {
  CHECK_THAT(text_of("a => a[0][this.thread.x]"), has_text("uint(j) >= ") && !has_text("uint(i) >= "));
}

TEST_CASE("bounds: a write that may be outside is dropped") {
  const auto writing_at = [](const std::string& index) {
    return text_of("a => { const v = [a, a, a]; v[" + index + "] = 1; return v[0]; }");
  };
  CHECK_THAT(writing_at("this.thread.x"), has_text("if (uint(threadX) < 3u)"));
  CHECK_THAT(writing_at("this.thread.x % 3"), !has_text("< 3u"));
}

TEST_CASE("storage: axes are flattened, and narrow elements cut out of words") {
  CHECK_THAT(text_of("a => { const m = [[a, 1], [2, 3]]; return m[this.thread.x & 1][this.thread.y & 1]; }"),
             has_text("user_m[int(min(uint((threadX & 1) * 2 + (threadY & 1)), 3u))]"));
  CHECK_THAT(text_of("a => a[0]", request_for({array(1, Element::u8)})), has_text("user_a[0] & 255u"));
  CHECK_THAT(text_of("a => a[0]"), has_text("kernelResult = user_a[0];"));
}

TEST_CASE("storage: inputs share a binding only when there are too few") {
  Request request = request_for();
  const std::string source = "(a, b, c) => a[0] + b[0] + c[0]";
  CHECK_THAT(text_of(source, request), !has_text("inputPool"));
  request.target.limits.max_bindings = 4;
  CHECK(build(source, request).reflection.bindings.at(1).pooled == std::vector{1, 2});
}

TEST_CASE("storage: a local array holds doubles as words") {
  const std::string source = "a => { const v = [a, 0.1, 0.2]; return v[this.thread.x % 3]; }";
  Request request = request_for();
  CHECK_THAT(text_of(source, request), has_text("float user_v[3]"));
  request.signature.precision = Precision::double_;
  CHECK_THAT(text_of(source, request), has_text("uvec2 user_v[3]"));
}

TEST_CASE("precise: arithmetic is kept in order by a qualifier, or else by hiding what could cancel") {
  CHECK_THAT(text_of("(a, b) => a * b > 1"), has_text("precise float value = user_a * user_b;"));
  CHECK_THAT(text_of("(a, b) => a > b"), !has_text("precise"));
  CHECK_THAT(text_of("(a, b) => a + b - a", request_for({}, "webgl2")), has_text("hidden(user_a + user_b)"));
  CHECK_THAT(text_of("(a, b) => a + b", request_for({}, "webgl2")), !has_text("hidden"));
}

TEST_CASE("precise: a value from memory needs no hiding, though it has a name") {
  const auto hidings = [](const std::string& first) {
    const std::string source = "(a, b) => { const v = " + first + "; return [v - b, v]; }";
    return count(text_of(source, request_for({}, "wgsl")), "hidden(user_v)");
  };
  CHECK(hidings("a[0]") == 0);
  CHECK(hidings("a[0] + b") == 1);
}

TEST_CASE("nesting: the early returns of a long chain of helpers are gathered") {
  const auto early_returns = [](int links) {
    std::string source = "function f0(v) { return v; }\n";
    for (int i = 1; i <= links; ++i) {
      source += "function f" + std::to_string(i) + "(v) { if (v < 1) return 7.5; if (v < 2) return 3; return f" +
                std::to_string(i - 1) + "(v - 2); }\n";
    }
    return count(text_of(source + "function k(v) { return f" + std::to_string(links) + "(v); }"), "return 7.5;");
  };
  CHECK(early_returns(5) == 5);
  CHECK(early_returns(30) == 5);
}

TEST_CASE("loop budget: a long loop is repeated and checked, on a driver that cuts loops") {
  Request request = request_for();
  CHECK(count(text_of(endless_halving, request), "0.5") == 1);
  request.target.quirks.loop_budget = 65535;
  const Shader shader = build(endless_halving, request);
  CHECK(count(shader.text, "0.5") > 16);
  CHECK_THAT(shader.reflection.faults.at(0).message, has_text("the driver cut a loop short"));
  CHECK(build(nine_turns, request).reflection.faults.empty());
}

TEST_CASE("loop budget: a page's long loop is checked, and not repeated") {
  const Request request = request_for({}, GENERATE("webgl2", "wgsl"));
  const Shader shader = build(endless_halving, request);
  CHECK(count(shader.text, "0.5") == 1);
  CHECK_THAT(shader.reflection.faults.at(0).message, has_text("the driver cut a loop short"));
  CHECK(build(nine_turns, request).reflection.faults.empty());
}

TEST_CASE("loop budget: the check stays where the results fill a page's attachments") {
  const auto fault_count = [](int numbers) {
    const std::string source =
        "function k(v) { while (v > 1) v *= 0.5; return new Array(" + std::to_string(numbers) + ").fill(v); }";
    return build(source, request_for({}, "webgl2")).reflection.faults.size();
  };
  CHECK(fault_count(12) == 1);
  CHECK(fault_count(13) == 1);
}

TEST_CASE("faults: only a shader that can fail has a status output") {
  const auto [target, status] = GENERATE(std::pair("compute", "faultStatus"), std::pair("fragment", "fragStatus"));
  Request request = request_for({}, target);
  request.signature.bounds = Bounds::error;
  CHECK_THAT(text_of("a => a[1]", request), has_text(status));
  CHECK_THAT(text_of("a => a[0]", request), !has_text(status));
}

TEST_CASE("dialect: WGSL branches around a costly arm, and makes Infinity from its bits") {
  const Request wgsl = request_for({}, "wgsl");
  CHECK_THAT(text_of("a => this.thread.x > 1 ? Math.sin(a) : 2", wgsl), has_text("if (threadX > 1)"));
  CHECK_THAT(text_of("a => this.thread.x > 1 ? a : 2", wgsl), has_text("select(2.0, uniforms.user_a, threadX > 1)"));
  CHECK_THAT(text_of("() => Infinity", wgsl), has_text("fromBits(0x7f800000u)"));
  CHECK_THAT(text_of("() => Infinity"), !has_text("fromBits"));
}

TEST_CASE("dialect: an atomic subtraction is an addition") {
  CHECK_THAT(text_of("(a, n) => { Atomics.sub(a, 0, n); }", request_for({array(1, Element::i32), whole})),
             has_text("atomicAdd(user_a[0], 0 - user_n)"));
}

TEST_CASE("jumps: leaving a block is an else, and takes a flag only from within a loop") {
  CHECK_THAT(text_of("a => { out: { if (a > 1) { a = 1; break out; } a *= a; } return a; }"),
             has_text("} else {") && !has_text("left"));
  CHECK_THAT(text_of("a => { out: { while (a > 1) { a /= 2; if (a < 3) break out; } a *= a; } return a; }"),
             has_text("left = true;") && has_text("if (!left)"));
}

TEST_CASE("jumps: in a fragment shader, a return waits until after its loop only if something else jumps there") {
  const auto looping = [](const std::string& inner) {
    return text_of("a => { for (let i = 0; i < 9; i++) { " + inner + " if (a > 5) return 1; } return a; }",
                   request_for({}, "fragment"));
  };
  CHECK_THAT(looping("while (a < 1) a += 0.25;"), has_text("returns = true;"));
  CHECK_THAT(looping("a += 0.25;"), !has_text("returns"));
}

TEST_CASE("scopes: a variable is declared where it is used, and is global only if two functions name it") {
  CHECK_THAT(text_of("a => { if (a > 1) { const t = a; return t; } return 0; }"), has_text("\n    float user_t = "));
  CHECK_THAT(text_of("a => { let t = 1; const grow = () => { t += a; }; grow(); return t; }"),
             has_text("\nprecise float user_t = 0.0;"));
}

TEST_CASE("merge: copies of a helper stay apart only if they differ") {
  const std::string helper = "function odd(v) { return v % 2; }\n";
  CHECK_THAT(text_of(helper + "function k(a, b) { return odd(a) + odd(b); }"), !has_text("user_odd_2"));
  CHECK_THAT(text_of(helper + "function k(a) { return odd(a) + odd(this.thread.x); }"), has_text("user_odd_2"));
}

TEST_CASE("names: those that a dialect refuses are changed, and kept apart") {
  CHECK_THAT(text_of("(a__b, a$b, θ, plain) => [a__b, a$b, θ, plain]"),
             has_text("user_a_b;") && has_text("user_a_b_2;") && has_text("user_ceb8;") && has_text("user_plain;"));
}

}  // namespace kernelc::passes_test
