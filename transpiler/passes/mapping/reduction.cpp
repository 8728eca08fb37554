// Writes a `main` that folds a workgroup's cells into one value, so that a reduction needs no array the size of the
// grid. Each invocation folds its own cells pairwise, and then the workgroup folds its upper half into its lower half
// until one is left. The tree is the same with and without subgroups, and from run to run.
//
//   before: result[cell] = kernel(cell)
//   after:  partial = (kernel(c0) + kernel(c1)) + (kernel(c2) + kernel(c3)); fold partials; result[group] = partial
#include "kernelc/plan.hpp"
#include "kernelc/wording.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr int fold_width = 256;  ///< Invocations in a workgroup.
/// Enough loads in flight to fill the memory bus.
constexpr int most_cells_each = 32;
/// A kernel is copied for each cell of an invocation.
constexpr std::size_t largest_copied_code = 1600;

/// A value, and for argmin and argmax the cell that it came from.
using Partial = std::vector<Expr>;

/// A workgroup's sum of numbers up to 2^8 is exact in floats.
bool sums_wholes(const Module& module) {
  const Output& cell = module.reflection.outputs.front();
  return module.signature.reduce == Reduce::sum && (info(cell.element).is_integer || cell.whole_bits > 8);
}

Type total_type(const Module& module) { return sums_wholes(module) ? module.wide() : module.results.front()->type; }

class Reducer {
 public:
  explicit Reducer(Module& module)
      : module_(module),
        code_(module, start_main(module, {fold_width, 1, 1})),
        kind_(*module.signature.reduce),
        type_(total_type(module)) {}

  void write(int cells) {
    module_.reflection.cells_per_group = cells * fold_width;
    const Expr group = code_.let("group", group_number(module_));
    const Expr local = code_.let("local", local_index(module_));
    const Expr first = code_.let("first", group * (cells * fold_width) + local);
    const Expr count = code_.let("count", cell_count(module_));
    const Partial total = variables(identity());
    // In a full workgroup nothing stands between the loads, so that they can all be in flight at once.
    code_.when(
        cells > 1 ? group < count / (cells * fold_width) : boolean(false),
        [&] { set(total, fold_cells(first, 0, cells, {})); }, [&] { fold_last_cells(total, first, cells, count); });
    fold_group(total, local);
    code_.when(equal(local, 0), [&] { store(total, group); });
  }

 private:
  [[nodiscard]] bool wants_least() const { return kind_ == Reduce::min || kind_ == Reduce::argmin; }

  [[nodiscard]] Partial identity() const {
    const Fact all = fact_of(type_);
    Partial partial = list(constant(type_, kind_ == Reduce::sum ? 0 : wants_least() ? all.high : all.low));
    if (gives_position(kind_)) partial.push_back(constant(Type::i32, i32_max));
    return partial;
  }

  Partial variables(Partial values) {
    for (Expr& value : values) value = code_.var("partial", std::move(value));
    return values;
  }

  void set(const Partial& target, const Partial& values) {
    for (std::size_t i = 0; i < target.size(); ++i) code_.set(target[i], values[i]);
  }

  void store(const Partial& total, const Expr& group) {
    code_.set(element(output_array(module_, 0, type_), group),
              type_ == Type::wide ? make(Op::double_bits, Type::wide, list(total[0])) : total[0]);
    if (!gives_position(kind_)) return;
    Expr position = total[1];
    if (module_.signature.positions) {
      Variable* positions = module_.add_variable("positions", Type::i32, {0}, AddressSpace::input);
      positions->index = *module_.signature.positions;
      position = element(positions, std::move(position));
    }
    code_.set(element(output_array(module_, 1, Type::i32), group), std::move(position));
  }

  Partial combine(const Partial& a, const Partial& b) {
    if (!gives_position(kind_)) {
      const Op extreme = wants_least() ? Op::min : Op::max;
      Expr folded = make(kind_ == Reduce::sum ? Op::add : extreme, type_, list(a[0], b[0]), module_.span);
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
    if (gives_position(kind_)) partial.push_back(position);
    return partial;
  }

  /// `stored` has the cells' values, if they are already computed.
  Partial fold_cells(const Expr& first, int from, int count, const std::vector<Variable*>& stored) {
    if (count > 1) {
      const Partial lower = fold_cells(first, from, count / 2, stored);
      return combine(lower, fold_cells(first, from + count / 2, count / 2, stored));
    }
    if (stored.empty()) return run(code_.let("cell", first + from * fold_width));
    Partial partial;
    for (Variable* array : stored) partial.push_back(element(array, integer(from)));
    return partial;
  }

  void fold_last_cells(const Partial& total, const Expr& first, int cells, const Expr& count) {
    if (cells == 1) return code_.when(is_below(first, count), [&] { set(total, run(first)); });
    std::vector<Variable*> stored;
    for (const Expr& nothing : identity()) {
      stored.push_back(module_.add_variable("values", nothing.type, {cells}));
      code_.add(assignment(stored.back(), make(Op::fill, nothing.type, list(nothing))));
    }
    code_.count("i", integer(0), integer(cells), 1, [&](const Expr& i) {
      const Expr position = code_.let("cell", first + i * fold_width);
      code_.when(is_below(position, count), [&] {
        const Partial partial = run(position);
        for (std::size_t part = 0; part < partial.size(); ++part) code_.set(element(stored[part], i), partial[part]);
      });
    });
    set(total, fold_cells(first, 0, cells, stored));
  }

  void fold_group(const Partial& total, const Expr& local) {
    std::vector<Variable*> shared;
    for (const Expr& part : total)
      shared.push_back(module_.add_variable("partials", part.type, {fold_width}, AddressSpace::shared));
    const int subgroup = type_ == module_.wide() ? 0 : module_.target.features.subgroup_size;
    for (int half = fold_width / 2; half > 0; half /= 2) {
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
      code_.barrier();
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

schedule::Reduction propose_reduction(const Module& module) {
  const std::vector<Output>& outputs = module.reflection.outputs;
  if (outputs.size() != 1 || outputs.front().components != 0) {
    module.refuse(module.span, "a reduction needs a kernel that returns one number",
                  "return the one component that you want to reduce");
  }
  if (module.target.stage != Stage::compute)
    module.refuse(module.span, "only a compute shader can have a reduction fused in",
                  "choose " + spell(Setting::compute_target));
  // A kernel with loops has work enough, and wants all the threads that it can get. Each operation on two words is a
  // long routine, which the driver copies to each call.
  if (has_stmt(functions_from(module.kernel), Stmt::Kind::loop) || total_type(module) == Type::wide) return {};
  int cells = most_cells_each;
  while (cells > 1 && cells * kernel_size(module) > largest_copied_code) cells /= 2;
  return {cells};
}

void write_main(Module& module, schedule::Reduction reduction) {
  Reducer reducer(module);
  std::vector<Output>& outputs = module.reflection.outputs;
  if (sums_wholes(module)) outputs.front() = {.element = Element::i53};
  outputs.front().name = "result";
  if (gives_position(*module.signature.reduce)) outputs.push_back({.name = "index", .element = Element::i32});
  reducer.write(reduction.cells_each);
}

}  // namespace kernelc::passes
