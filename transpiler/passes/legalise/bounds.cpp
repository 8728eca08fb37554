// Guards each access that ranges could not prove inside, on just the axes in doubt.
//
//   before: a[y][x + 1]
//   after:  user_a_at(y, x + 1), which gives NaN (or what --bounds says) when an index is outside
#include "ir/analysis/transfer.hpp"
#include "kernelc/wording.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

/// As a bit for each axis.
int doubtful_axes(Module& module, const Expr& access) {
  if (access.is_inside || access.args.empty()) return 0;
  int axes = 0;
  for (int axis = 0; axis < access.variable->rank(); ++axis) {
    if (!is_inside(module, *access.variable, axis, access.args[axis].fact)) axes |= 1 << axis;
  }
  return axes;
}

/// One unsigned comparison catches a negative index too.
Expr is_outside(Module& module, const Variable& array, int axis, const Expr& index) {
  return convert(Type::u32, index) >= convert(Type::u32, module.size(array, axis));
}

/// For a message: an index that is outside, as the kernel gave it. One into a window has had rows taken off.
Expr shown_index(Module& module, const Variable& array, int axis, const Expr& index) {
  if (axis != 0 || !array.is_window) return index;
  const auto with_rows_before = [&](int stretch) {
    return index + module.size({.kind = Quantity::Kind::rows_skipped, .input = array.index, .axis = stretch});
  };
  const int last = module.signature.windows.value().at(array.index) - 1;
  return select(with_rows_before(0) < 0, with_rows_before(0), with_rows_before(last));
}

bool is_call_of_atomics(const Expr& access) { return access.op == Op::atomic && !access.is_update; }

int add_site(Module& module, const Expr& access) {
  const std::string& name = access.variable->name;
  const std::string other_cure = is_call_of_atomics(access) ? "" : ", or choose another " + spell(Setting::bounds);
  return module.add_fault(
      access.span,
      fmt::format("index {{}} is outside {}", name.starts_with("user_") ? "'" + name.substr(5) + "'" : "the array"),
      "test the index first" + other_cure);
}

/// The builtins pass is over, so what is made here of two words must be spelled out.
Expr unguarded(Routines& routines, Expr access) {
  const Type wanted = std::exchange(access.type, access.variable->type);
  access.is_inside = true;
  if (wanted != access.type) access.fact = fact_of(access.type);
  const bool widens = wanted == Type::wide && access.type != wanted;
  Expr value = convert(wanted, std::move(access));
  return widens ? builtins::two_word_operation(routines, std::move(value)) : std::move(value);
}

Expr constant_like(const Expr& read, double value) {
  if (read.type == Type::wide) return builtins::two_word_constant(value);
  if (read.type == Type::f32x4) return make(Op::vector, read.type, std::vector(4, constant(Type::f32, value)));
  return constant(read.type, value);
}

/// With `is_index`, it gives -1 in place of NaN.
Expr guarded_read(Routines& routines, Expr read, int axes, bool is_index = false) {
  Module& module = routines.module;
  const Bounds mode = module.signature.bounds;
  Variable* array = read.variable;
  auto arguments = builtins::named({"i", "j", "k", "l"}, std::move(read.args));
  if (mode == Bounds::error) arguments.push_back({"site", integer(add_site(module, read))});
  const bool gives_nan =
      mode == Bounds::nan && (is_float(read.type) || read.type == Type::wide || read.type == Type::f32x4);
  const Expr fallback = constant_like(read, gives_nan ? not_a_number : is_index ? -1 : 0);

  // Reads that stand under no branch can be in flight together, so a compute shader reads some element in any case.
  // So does a page's, since SwiftShader pays for each branch.
  bool reads_first = (module.target.stage == Stage::compute || module.target.is_for_page) &&
                     (mode == Bounds::nan || mode == Bounds::zero);
  for (int axis = 0; axis < array->rank(); ++axis)
    reads_first = reads_first && module.length(*array, axis).fact.low > 0;

  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    std::vector<Expr> indices(p.begin(), p.begin() + array->rank());
    Expr outside = boolean(false);
    for (int axis = 0; axis < array->rank(); ++axis) {
      if ((axes >> axis & 1) == 0) continue;
      if (mode == Bounds::clamp) {
        indices[axis] = maximum(minimum(p[axis], module.size(*array, axis) - 1), 0);
      } else if (mode == Bounds::error) {
        code.when(is_outside(module, *array, axis, p[axis]), [&] {
          code.add(fault(p.back(), shown_index(module, *array, axis, p[axis])));
          code.give(fallback);
        });
      } else {
        outside = std::move(outside) || is_outside(module, *array, axis, p[axis]);
        const Expr last = convert(Type::u32, module.size(*array, axis) - 1);
        if (reads_first) indices[axis] = convert(Type::i32, minimum(convert(Type::u32, p[axis]), last));
      }
    }
    Expr inside = load(array, std::move(indices));
    inside.type = read.type;
    inside = unguarded(routines, std::move(inside));
    if (reads_first) inside = code.let("nearest", std::move(inside));
    code.give(select(std::move(outside), fallback, std::move(inside)));
  };
  const int variant = array->id << array->rank() | axes;
  return with_fact(
      routines.call(array->name + (is_index ? "_index" : "_at"), read.type, std::move(arguments), body, variant),
      read.fact);
}

/// A write outside is dropped, as in a typed array, though one to an argument fails under Bounds::error. A call of
/// `Atomics` outside always fails the run, as it throws in JavaScript.
void guard_statement(Module& module, Stmt& stmt, Block& out) {
  Expr& access = stmt.value.op == Op::atomic ? stmt.value : stmt.target;
  const int axes = doubtful_axes(module, access);
  if (axes == 0) return out.push_back(std::move(stmt));
  const Variable& array = *access.variable;
  Builder code(module, out);
  Expr outside = boolean(false);
  Expr culprit;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if ((axes >> axis & 1) == 0) continue;
    access.args[axis] = code.let("index", std::move(access.args[axis]));
    const Expr& index = access.args[axis];
    const Expr shown = shown_index(module, array, axis, index);
    culprit = culprit.exists() ? select(outside, std::move(culprit), shown) : shown;
    outside = index.fact.high < 0 ? boolean(true) : std::move(outside) || is_outside(module, array, axis, index);
  }
  access.is_inside = true;
  Block otherwise;
  const bool is_strict = module.signature.bounds == Bounds::error;
  if (is_call_of_atomics(access) || (is_strict && array.is_atomic))
    otherwise.push_back(fault(integer(add_site(module, access)), std::move(culprit)));
  if (access.op == Op::atomic) {
    if (stmt.assigns()) otherwise.push_back(assignment(stmt.target, constant(stmt.target.type, 0)));
    if (is_strict && access.is_update) access.args.back() = code.let("value", std::move(access.args.back()));
  } else if (has_effect(stmt.value) || is_strict) {
    stmt.value = code.let("value", std::move(stmt.value));
  }
  // Where the index is surely outside, only `otherwise` is added: a driver refuses such an access even in dead code.
  code.when(
      !std::move(outside), [&] { code.add(std::move(stmt)); }, [&] { code.add(std::move(otherwise)); });
}

}  // namespace

// A read of integers is a float or a double where it may give NaN. But as an index, NaN is only outside, like -1.
//
//   before: v[to_index(columns.f64[i])]
//   after:  v[user_columns_index(i)]
void guard_index_reads(Routines& routines) {
  Module& module = routines.module;
  if (module.signature.bounds != Bounds::nan) return;
  for_each_expr(module.entry, [&](Expr& e) {
    if (e.op != Op::to_index || !is_guarded_read(e.args[0]) || is_word(e.args[0].type)) return;
    Expr& read = e.args[0];
    const bool holds_indices = read.variable->space == AddressSpace::input && read.variable->fact.fits_i32();
    const int axes = holds_indices && is_word(read.variable->type) ? doubtful_axes(module, read) : 0;
    if (axes == 0) return;
    read.type = Type::i32;
    read.fact = e.fact;
    e = guarded_read(routines, std::move(read), axes, true);
  });
}

void guard_accesses(Routines& routines) {
  Module& module = routines.module;
  for (Function* function : functions_from(module.entry)) {
    rewrite(function->body, [&](Stmt& stmt, Block& out) { guard_statement(module, stmt, out); });
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op != Op::load || e.args.empty()) return;
      const int axes = doubtful_axes(module, e);
      e = axes == 0 ? unguarded(routines, std::move(e)) : guarded_read(routines, std::move(e), axes);
    });
  }
}

}  // namespace kernelc::passes
