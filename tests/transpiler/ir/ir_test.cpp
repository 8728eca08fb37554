// The IR's own parts: the table of operations, the validator, the text form, copies and the shared analyses.
#include <fmt/format.h>

#include "../passes/support.hpp"
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/definitions.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

using passes_test::request_for;

/// A module with one empty function, for `code` to fill.
struct EmptyModule {
  syntax::Sources sources;
  Request request = request_for();
  Module module{sources, request.signature, request.target, nullptr};
  Function* kernel = module.entry = module.kernel = module.add_function("kernel");
  Builder code{module, kernel->body};

  /// The validator's complaint in this phase, or nothing.
  std::string complaint(Phase phase) {
    module.phase = phase;
    try {
      validate(module, "careless");
    } catch (const InternalError& error) {
      return error.what();
    }
    return {};
  }
};

std::string ir_after(const std::string& pass, const std::string& source) {
  Request request = request_for();
  request.ir_after = pass;
  return passes_test::build(source, request).ir;
}

}  // namespace

TEST_CASE("each trait says something true of the operation's answers") {
  for (const OpInfo& row : all_ops()) {
    INFO(row.name);
    for (const auto& [a, b] : {std::pair{7.5, 2.0}, {-3.25, 5.0}, {4.0, 4.0}}) {
      if (gives_boolean(row.op)) CHECK((row.fold(a, b) == 0 || row.fold(a, b) == 1));
      if (has(row.op, trait::rounding | trait::whole_quotient | trait::bitwise))
        CHECK(row.fold(a, b) == std::floor(row.fold(a, b)));
      if (has(row.op, trait::bitwise)) CHECK(row.fold(a, b) == row.fold(std::trunc(a) + 0x1p32, b));
      if (is_whole_quotient(row.op)) CHECK(row.fold(a, b) == info(rounding_of(row.op)).fold(a / b, 0));
      if (!is_comparison(row.op)) continue;
      CHECK(info(opposite(row.op)).fold(a, b) == 1 - row.fold(a, b));
      CHECK(info(mirrored(row.op)).fold(b, a) == row.fold(a, b));
    }
    if (has(row.op, trait::modular)) CHECK(to_int32(row.fold(7 + 0x1p32, 3)) == row.fold(7, 3));
    if (has(row.op, trait::division)) CHECK(!std::isfinite(row.fold(7, 0)));
    if (has(row.op, trait::structural)) CHECK(row.fold == nullptr);
  }
}

TEST_CASE_METHOD(EmptyModule, "the validator names the pass that broke a rule") {
  const Expr count = code.var("count", integer(1));
  CHECK(complaint(Phase::typed).empty());
  code.set(count, constant(Type::f32, 1));
  CHECK(complaint(Phase::lowered).empty());
  CHECK_THAT(complaint(Phase::typed), has_text("after the careless pass, an assignment changes the type"));
}

TEST_CASE_METHOD(EmptyModule, "each phase has its own rules") {
  SECTION("a number needs a machine type") {
    code.var("x", number(1));
    CHECK(complaint(Phase::lowered).empty());
    CHECK_THAT(complaint(Phase::typed), has_text("a number has no machine type"));
  }
  SECTION("a cell knows of no workgroup") {
    code.barrier();
    CHECK_THAT(complaint(Phase::typed), has_text("a statement does not belong in this phase"));
    CHECK(complaint(Phase::mapped).empty());
  }
  SECTION("no printer can spell a labelled block") {
    code.add(labelled(1, block_of(leave(1))));
    CHECK(complaint(Phase::mapped).empty());
    CHECK_THAT(complaint(Phase::legal), has_text("a statement does not belong in this phase"));
  }
  SECTION("nor a thread's coordinate") {
    code.var("x", load(module.thread[0]));
    CHECK(complaint(Phase::mapped).empty());
    CHECK_THAT(complaint(Phase::legal), has_text("an address space does not belong in this phase"));
  }
  SECTION("only a block and a leave have a label") {
    code.add({.kind = Stmt::Kind::loop, .label = 1, .value = boolean(false)});
    CHECK_THAT(complaint(Phase::lowered), has_text("a label is missing or out of place"));
  }
}

TEST_CASE_METHOD(EmptyModule, "the text form shows statements as they nest") {
  code.count("i", integer(0), integer(9), 1, [&](const Expr& i) {
    code.add(labelled(7, block_of(branch(i > 3, block_of(leave(7)), block_of(statement(Stmt::Kind::break_))))));
  });
  CHECK(to_text(module) == fmt::format(R"(function kernel() {{
  i#{0} = 0
  loop less(i#{0}, 9) {{
    block 7 {{
      if greater(i#{0}, 3) {{
        leave 7
      }} else {{
        break
      }}
    }}
  }} step {{
    i#{0} = add.i32(i#{0}, 1)
  }}
}}
)",
                                       module.variable_count() - 1));
}

TEST_CASE("the IR can be kept after any pass") {
  const std::string source = "(a, b) => a * b + Math.sin(a)";
  CHECK_THAT(ir_after("lower", source), has_text("add(multiply(") && has_text("return"));
  CHECK_THAT(ir_after("numbers", source), has_text("add.f32(multiply.f32("));
  CHECK_THAT(ir_after("contract-fma", source), has_text("fma.f32(") && has_text("sin.f32(") && !has_text("main"));
  CHECK_THAT(ir_after("builtins", source), has_text("function main") && !has_text(" sin.f32("));
  CHECK_THROWS_WITH(ir_after("nonsense", source), has_text("no pass named 'nonsense'") && has_text("lower, returns"));
}

TEST_CASE_METHOD(EmptyModule, "a copy of a module shares nothing that a pass can change") {
  Function* helper = module.add_function("helper");
  helper->parameters.push_back(module.add_variable("given", Type::i32, {}, AddressSpace::parameter));
  Builder(module, helper->body).var("twice", load(helper->parameters[0]) * 2);
  code.evaluate(call(helper, list(load(module.thread[0]))));
  analyse_ranges(module, *kernel);
  const std::string before = to_text(module);

  Module copy = module.clone();
  CHECK(to_text(copy) == before);
  for_each_mention(copy.entry, [&](Expr& e) {
    CHECK(e.variable == copy.counterpart(e.variable));
    CHECK(e.fact.limit == copy.counterpart(e.fact.limit));
    e.variable->name = "changed";
  });
  copy.assume({.kind = Quantity::Kind::output}, 8, 8);
  for (Function* function : functions_from(copy.entry)) function->body.clear();
  CHECK(copy.thread[0]->fact.high == 7);

  CHECK(to_text(module) == before);
  CHECK(module.thread[0]->fact.high == max_axis - 1);
  CHECK(module.reflection.assumptions.empty());
}

TEST_CASE_METHOD(EmptyModule, "array_uses says what each array is read and written for") {
  Variable* counts = module.add_variable("counts", Type::i32, {8}, AddressSpace::input);
  Variable* local = module.add_variable("local", Type::i32, {8});
  code.set(element(local, integer(0)), element(counts, integer(1)));
  code.evaluate(atomic(Atomic::add, counts, list(integer(0), element(local, integer(0)))));
  code.var("before", atomic(Atomic::add, counts, list(integer(0), integer(1))));

  std::vector<std::pair<std::string, ArrayAccess::Kind>> seen;
  for (const ArrayUse& use : array_uses(kernel)) {
    for (const ArrayAccess& access : use.accesses) seen.emplace_back(use.array->name, access.kind);
  }
  using enum ArrayAccess::Kind;
  const decltype(seen) expected{
      {"local", write}, {"local", read}, {"counts", read}, {"counts", update}, {"counts", read_update}};
  CHECK(seen == expected);
}

TEST_CASE_METHOD(EmptyModule, "definitions lead back to where a value comes from") {
  const Expr x = code.var("x", load(module.thread[0]));
  const Expr same = code.var("same", x);
  const Expr moved = code.var("moved", x);
  code.set(moved, moved + load(module.thread[1]));

  const Definitions definitions(kernel);
  CHECK(definitions.origin_of(same).variable == module.thread[0]);
  CHECK(definitions.origin_of(moved).variable == moved.variable);
  CHECK(definitions.sources_of({&moved}) ==
        VariableSet{moved.variable, x.variable, module.thread[0], module.thread[1]});
}

}  // namespace kernelc::ir
