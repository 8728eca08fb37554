// Lowerer: the default of a parameter or of a pattern, for a value that may turn out to be undefined at run time.
//
// Undefined is NaN by then, so the value itself cannot tell. An element that is read for a default notes whether it
// lay outside its array, and then the default replaces it. Any other NaN that may stand for undefined fails the run.
#include <cmath>
#include <utility>

#include "lower/failures.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

bool may_be_number(const Node& node) {
  return node.kind != Kind::array && node.kind != Kind::object && node.kind != Kind::new_ &&
         node.kind != Kind::function && node.kind != Kind::string && node.kind != Kind::other;
}

}  // namespace

Value Lowerer::element(const Node& node) {
  Value where = place(node);
  if (where.kind != Value::Kind::cell || where.indices.empty() || module_.signature.bounds != Bounds::nan)
    return memory_.fetch(std::move(where), node.span);
  if (lessons_.defaulted.contains(site(node))) return memory_.fetch_noting_outside(std::move(where), node.span);
  Value value = memory_.fetch(std::move(where), node.span);
  value.read_at = site(node);
  return value;
}

Value Lowerer::or_default(Value value, const Node& pattern) {
  const Node& fallback = pattern[1];
  if (value.is_undefined) return data(fallback);
  const auto fail_if_undefined = [&](Expr test) {
    fail_if(code_, std::move(test), pattern.span,
            "this default cannot replace a value that turns out to be undefined at run time",
            "choose the value before it comes here, as in i < a.length ? a[i] : fallback");
  };
  if (value.is_aggregate()) {
    fail_if_undefined(!memory_.to_boolean(value, pattern.span));
    return value;
  }
  if (const auto known = memory_.constant_value(value.expr); known && !std::isnan(*known)) return value;
  // In a loop, the value may come from a write that stands after its read.
  if (!std::exchange(lessons_.has_run_time_default, true)) lessons_.is_new = true;
  if (value.read_at) lessons_.learn(lessons_.defaulted, *value.read_at);
  if (value.is_outside == nullptr && !value.may_be_undefined) return value;

  value = memory_.hold(std::move(value), site(pattern), "given");
  const Expr is_outside = value.is_outside != nullptr ? read(value.is_outside) : ir::boolean(false);
  if (value.may_be_undefined && value.expr.type != Type::boolean) {
    fail_if(code_, !is_outside && arithmetic(Op::is_nan, value.expr), pattern.span,
            "this value is NaN or undefined, and a kernel cannot tell which, so its default may or may not apply",
            "drop the default, and write isNaN(x) ? fallback : x, or x alone");
  }
  value.is_outside = nullptr;
  value.may_be_undefined = false;
  if (is_outside.is(0)) return value;
  if (!may_be_number(fallback)) {
    fail_if_undefined(is_outside);
    return value;
  }
  return choose(
      is_outside, [&] { return data(fallback); }, [&] { return value; }, pattern);
}

}  // namespace kernelc::lower
