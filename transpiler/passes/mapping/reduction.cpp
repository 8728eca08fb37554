#include "passes/mapping/reduction.hpp"

#include "ir/walk.hpp"
#include "kernelc/wording.hpp"
#include "passes/mapping/cells.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr int group_size = 256;
/// Enough loads in flight to fill the memory bus.
constexpr int most_cells_each = 32;
/// A kernel is copied for each cell of an invocation.
constexpr std::size_t code_budget = 1600;

/// A value, and for argmin and argmax the cell that it came from.
using Partial = std::vector<Expr>;

int cells_each(const Module& module) {
  std::size_t size = 0;
  for (const Function* function : functions_from(module.kernel)) {
    // A kernel with loops has work enough, and wants all the threads that it can get.
    if (has_loop(function->body)) return 1;
    size += size_of(function->body);
  }
  int cells = most_cells_each;
  while (cells > 1 && cells * size > code_budget) cells /= 2;
  return cells;
}

class Reducer {
 public:
  Reducer(Module& module, Block& main, Type type)
      : module_(module), code_(module, main), kind_(*module.signature.reduce), type_(type) {}

  void write() {
    // Each operation on two words is a long routine, which the driver copies to each call.
    const int cells = type_ == Type::wide ? 1 : cells_each(module_);
    module_.reflection.cells_per_group = cells * group_size;
    const Expr group = code_.let("group", group_number(module_));
    const Expr local = code_.let("local", local_index(module_));
    const Expr first = code_.let("first", group * (cells * group_size) + local);
    const Expr count = code_.let("count", cell_count(module_));
    const Partial total = variables(identity());
    // In a full workgroup nothing stands between the loads, so that they can all be in flight at once.
    code_.when(
        cells > 1 ? group < count / (cells * group_size) : boolean(false),
        [&] { set(total, fold_cells(first, 0, cells, {})); }, [&] { fold_last_cells(total, first, cells, count); });
    fold_group(total, local);
    code_.when(equal(local, 0), [&] {
      for (int i = 0; i < std::ssize(total); ++i) {
        code_.set(element(output_array(module_, i, total[i].type), group),
                  total[i].type == Type::wide ? make(Op::double_bits, Type::wide, list(total[i])) : total[i]);
      }
    });
  }

 private:
  [[nodiscard]] bool has_index() const { return kind_ == Reduce::argmin || kind_ == Reduce::argmax; }
  [[nodiscard]] bool wants_least() const { return kind_ == Reduce::min || kind_ == Reduce::argmin; }

  [[nodiscard]] Partial identity() const {
    const Fact all = fact_of(type_);
    Partial partial = list(constant(type_, kind_ == Reduce::sum ? 0 : wants_least() ? all.high : all.low));
    if (has_index()) partial.push_back(constant(Type::i32, i32_max));
    return partial;
  }

  Partial variables(Partial values) {
    for (Expr& value : values) value = code_.var("partial", std::move(value));
    return values;
  }

  void set(const Partial& target, const Partial& values) {
    for (std::size_t i = 0; i < target.size(); ++i) code_.set(target[i], values[i]);
  }

  Partial combine(const Partial& a, const Partial& b) {
    if (!has_index()) {
      Expr folded = make(kind_ == Reduce::sum ? Op::add
                         : wants_least()      ? Op::min
                                              : Op::max,
                         type_, list(a[0], b[0]), module_.span);
      if (type_ == Type::wide) folded.value = may_round;
      return list(code_.let("folded", std::move(folded)));
    }
    const auto is_nan = [&](const Expr& value) { return is_word(type_) ? boolean(false) : apply(Op::is_nan, value); };
    const Expr is_tie = equal(a[0], b[0]) || (is_nan(a[0]) && is_nan(b[0]));
    const Expr b_wins =
        code_.let("wins", select(is_tie, b[1] < a[1], is_nan(b[0]) || (wants_least() ? b[0] < a[0] : b[0] > a[0])));
    return list(code_.let("best", select(b_wins, b[0], a[0])), code_.let("bestCell", select(b_wins, b[1], a[1])));
  }

  Partial run(const Expr& position) {
    run_cell(code_, region_cell_at(code_, position));
    Expr value = load(module_.results.front());
    if (value.type == Type::wide) value = make(Op::bits_double, Type::wide, list(std::move(value)));
    Partial partial = list(code_.let("value", convert(type_, std::move(value))));
    if (has_index()) partial.push_back(position);
    return partial;
  }

  /// `stored` has the cells' values, if they are already computed.
  Partial fold_cells(const Expr& first, int from, int count, const std::vector<Variable*>& stored) {
    if (count > 1) {
      const Partial lower = fold_cells(first, from, count / 2, stored);
      return combine(lower, fold_cells(first, from + count / 2, count / 2, stored));
    }
    if (stored.empty()) return run(code_.let("cell", first + from * group_size));
    Partial partial;
    for (Variable* array : stored) partial.push_back(element(array, integer(from)));
    return partial;
  }

  void fold_last_cells(const Partial& total, const Expr& first, int cells, const Expr& count) {
    if (cells == 1)
      return code_.when(convert(Type::u32, first) < convert(Type::u32, count), [&] { set(total, run(first)); });
    std::vector<Variable*> stored;
    for (const Expr& nothing : identity()) {
      stored.push_back(module_.add_variable("values", nothing.type, {cells}));
      code_.add(assignment(stored.back(), make(Op::fill, nothing.type, list(nothing))));
    }
    code_.count("i", integer(0), integer(cells), 1, [&](const Expr& i) {
      const Expr position = code_.let("cell", first + i * group_size);
      code_.when(convert(Type::u32, position) < convert(Type::u32, count), [&] {
        const Partial partial = run(position);
        for (std::size_t part = 0; part < partial.size(); ++part) code_.set(element(stored[part], i), partial[part]);
      });
    });
    set(total, fold_cells(first, 0, cells, stored));
  }

  void fold_group(const Partial& total, const Expr& local) {
    std::vector<Variable*> shared;
    for (const Expr& part : total)
      shared.push_back(module_.add_variable("partials", part.type, {group_size}, Storage::shared));
    const int subgroup = type_ == module_.wide() ? 0 : module_.target.features.subgroup_size;
    for (int half = group_size / 2; half > 0; half /= 2) {
      Partial other;
      if (half < subgroup) {
        for (const Expr& part : total)
          other.push_back(code_.let("other", make(Op::shuffle_xor, part.type, list(part, word(half)))));
        set(total, combine(total, other));
        continue;
      }
      // Each step writes its own stretch of the array, so one barrier for each is enough.
      code_.when(local >= half && local < 2 * half, [&] {
        for (std::size_t i = 0; i < total.size(); ++i) code_.set(element(shared[i], local), total[i]);
      });
      code_.add(statement(Stmt::Kind::barrier));
      code_.when(local < half, [&] {
        for (Variable* array : shared) other.push_back(code_.let("other", element(array, local + half)));
        set(total, combine(total, other));
      });
    }
  }

  Module& module_;
  Builder code_;
  Reduce kind_;
  Type type_;
};

}  // namespace

void fuse_reduction(Module& module) {
  std::vector<Output>& outputs = module.reflection.outputs;
  if (outputs.size() != 1 || outputs.front().components != 0) {
    module.refuse(module.span, "a reduction needs a kernel that returns one number",
                  "return the one component that you want to reduce");
  }
  if (module.target.stage != Stage::compute)
    module.refuse(module.span, "only a compute shader can have a reduction fused in",
                  "choose " + spell(Setting::compute_target));
  Output& total = outputs.front();
  total.name = "result";
  // A workgroup's sum of numbers up to 2^8 is exact in floats.
  const bool sums_wholes =
      module.signature.reduce == Reduce::sum && (info(total.element).is_integer || total.whole_bits > 8);
  if (sums_wholes) total = {.name = total.name, .element = Element::i53};
  if (module.signature.reduce >= Reduce::argmin) outputs.push_back({.name = "index", .element = Element::i32});
  Reducer(module, start_main(module, {group_size, 1, 1}), sums_wholes ? module.wide() : module.results.front()->type)
      .write();
}

}  // namespace kernelc::passes
