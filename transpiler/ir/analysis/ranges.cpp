#include "ir/analysis/ranges.hpp"

#include <memory>

#include "ir/analysis/dataflow.hpp"
#include "ir/analysis/transfer.hpp"
#include "ir/build.hpp"

namespace kernelc::ir {
namespace {

using Combine = Fact (*)(const Fact&, const Fact&);

/// A fact for each variable. It is copied at every branch, so copies share the pages that neither has changed, and
/// whole books of such pages.
class Facts {
 public:
  [[nodiscard]] Fact get(std::size_t slot) const {
    const Page* page = page_of(slot);
    return page != nullptr ? page->at(slot % page_size) : Fact{};
  }

  void set(std::size_t slot, const Fact& fact) {
    if (get(slot) == fact) return;
    books_.resize(std::max(books_.size(), slot / book_size + 1));
    Book& book = unshared(books_[slot / book_size]);
    unshared(book.at(slot % book_size / page_size)).at(slot % page_size) = fact;
  }

  /// Returns whether anything changed.
  bool combine(const Facts& other, Combine with) {
    bool changed = false;
    books_.resize(std::max(books_.size(), other.books_.size()));
    for (std::size_t book = 0; book < other.books_.size(); ++book) {
      if (books_[book] == other.books_[book]) continue;
      for (std::size_t first = book * book_size; first < (book + 1) * book_size; first += page_size) {
        const Page* theirs = other.page_of(first);
        if (theirs != nullptr && theirs != page_of(first)) changed = combine(first, *theirs, with) || changed;
      }
    }
    return changed;
  }

 private:
  static constexpr std::size_t page_size = 16;
  static constexpr std::size_t book_size = 16 * page_size;
  using Page = std::array<Fact, page_size>;
  using Book = std::array<std::shared_ptr<Page>, book_size / page_size>;

  template <typename T>
  static T& unshared(std::shared_ptr<T>& part) {
    if (part.use_count() != 1) part = part ? std::make_shared<T>(*part) : std::make_shared<T>();
    return *part;
  }

  [[nodiscard]] const Page* page_of(std::size_t slot) const {
    const std::size_t book = slot / book_size;
    return book < books_.size() && books_[book] ? books_[book]->at(slot % book_size / page_size).get() : nullptr;
  }

  bool combine(std::size_t first, const Page& page, Combine with) {
    // If set() copies this page, another Facts shares it and keeps it alive.
    const Page* own = page_of(first);
    bool changed = false;
    for (std::size_t i = 0; i < page_size; ++i) {
      const Fact mine = own != nullptr ? own->at(i) : Fact{};
      const Fact& theirs = page.at(i);
      if (mine == theirs || theirs.is_empty()) continue;
      const Fact both = mine.is_empty() ? theirs : with(mine, theirs);
      changed = changed || both != mine;
      set(first + i, both);
    }
    return changed;
  }

  std::vector<std::shared_ptr<Book>> books_;
};

class RangeAnalysis final : public Dataflow<Facts> {
 public:
  RangeAnalysis(Module& module, const Caps& caps) : module_(module), caps_(caps) {}

  void analyse(Function& root) {
    Point point = Facts{};
    // A coordinate is narrowed like any variable, so it needs a fact to start from on every path.
    for (const Variable* coordinate : module_.thread) point->set(slot(*coordinate), coordinate->fact);
    for (const auto& [quantity, uniform] : module_.uniforms()) point->set(slot(*uniform), uniform->fact);
    run_function(root, point);
  }

 private:
  void join(Facts& into, const Facts& other) override { into.combine(other, ir::join); }
  bool widen(Facts& head, const Facts& next) override { return head.combine(next, ir::widen); }

  void execute(Stmt& stmt, Point& point) override {
    for_each_operand(stmt, [&](Expr& root) { evaluate(root, *point); });
    if (stmt.kind == Stmt::Kind::return_ && stmt.value.exists() && result_ != nullptr)
      point->set(slot(*result_), stmt.value.fact);
    if (!stmt.assigns() || !stmt.target.variable->is_private()) return;
    const Variable& variable = *stmt.target.variable;
    Fact fact = stmt.value.fact;
    if (const auto cap = caps_.find(&variable); cap != caps_.end() && fact.has_range()) {
      constrain(fact, Op::equal, cap->second);
      fact.may_be_nan = stmt.value.fact.may_be_nan;
      stmt.value.fact = fact;
    }
    // An array has one fact for all its elements.
    if (!stmt.target.args.empty()) fact = ir::join(fact, point->get(slot(variable)));
    point->set(slot(variable), fact);
  }

  Point split(Expr& condition, Point& point) override {
    if (!point) return std::nullopt;
    Point otherwise;
    if (condition.op == Op::not_) {
      otherwise = split(condition.args[0], point);
      std::swap(point, otherwise);
    } else if (condition.op == Op::and_) {
      otherwise = split(condition.args[0], point);
      merge(otherwise, split(condition.args[1], point));
    } else if (condition.op == Op::or_) {
      Point second = split(condition.args[0], point);
      otherwise = split(condition.args[1], second);
      merge(point, std::move(second));
    } else {
      evaluate(condition, *point);
      if (!condition.fact.is(1)) otherwise = point;
      if (condition.fact.is(0)) point.reset();
      if (point) learn(condition, true, *point);
      if (otherwise) learn(condition, false, *otherwise);
    }
    condition.fact = Fact::whole(otherwise ? 0 : 1, point ? 1 : 0);
    return otherwise;
  }

  void learn(const Expr& test, bool holds, Facts& facts) {
    if (test.op == Op::truthy && holds) return narrow(test.args[0], Op::not_equal, Fact::of(0), facts);
    if (test.op == Op::truthy && test.args[0].fact.is_integral())
      return narrow(test.args[0], Op::equal, Fact::of(0), facts, true);
    if (test.op == Op::is_nan && !holds) return narrow(test.args[0], Op::less_equal, Fact::of(infinity), facts);
    if (!is_comparison(test.op) || test.args[0].type == Type::boolean) return;
    const Expr& a = test.args[0];
    const Expr& b = test.args[1];
    const Op relation = holds ? test.op : opposite(test.op);
    const bool rules_out_nan = holds != (test.op == Op::not_equal);
    const auto learn_of = [&](const Expr& side, Op op, const Fact& other) {
      if (rules_out_nan || !other.may_be_nan) narrow(side, op, other, facts, !rules_out_nan);
    };
    learn_of(a, relation, b.fact);
    learn_of(b, mirrored(relation), a.fact);
  }

  /// Records that `e <relation> bound`, where `e` is a variable or a whole variable plus a constant.
  void narrow(const Expr& e, Op relation, const Fact& bound, Facts& facts, bool unless_nan = false) {
    if (e.op == Op::convert && e.fact == e.args[0].fact) return narrow(e.args[0], relation, bound, facts, unless_nan);
    // Adding NaN or a huge number loses the other operand, and cannot be undone.
    const bool is_offset = is_sum(e.op) && e.args[1].is_constant() && std::abs(e.args[1].value) < f64_whole_max / 2;
    const bool is_exact = e.fact.is_integral() && (e.type != Type::f32 || e.fact.magnitude() < f32_whole_max);
    if (is_offset && is_exact && bound.is_integral() && e.fact != fact_of(e.type)) {
      const Op inverse = e.op == Op::add ? Op::subtract : Op::add;
      const Expr undone{.op = inverse, .type = Type::number, .args = list(Expr{.fact = bound}, e.args[1])};
      return narrow(e.args[0], relation, result_fact(undone, Type::f64), facts, unless_nan);
    }
    if (!e.is_scalar_load() || e.variable->space == AddressSpace::builtin) return;
    Fact fact = e.fact;
    const bool keeps_nan = unless_nan && fact.may_be_nan;
    constrain(fact, relation, bound);
    fact.may_be_nan = keeps_nan;
    // A size stays its own limit.
    if (e.fact.limit == e.variable) fact.take_limit(e.fact);
    if (!fact.is_empty()) facts.set(slot(*e.variable), fact);
  }

  void evaluate(Expr& e, Facts& facts) {
    if (is_lazy(e.op)) return evaluate_lazy(e, facts);
    for (Expr& arg : e.args) evaluate(arg, facts);
    switch (e.op) {
      case Op::load: e.fact = loaded(e, facts); break;
      case Op::call: e.fact = called(e, facts); break;
      case Op::atomic: e.fact = e.variable->fact; break;
      case Op::native:
      case Op::bitcast:
      case Op::sample: e.fact = fact_of(e.type); break;
      default: e.fact = result_fact(e, module_.real());
    }
  }

  void evaluate_lazy(Expr& e, const Facts& facts) {
    Point yes = facts;
    if (e.op != Op::select) {
      split(e, yes);
      return;
    }
    Point no = split(e.args[0], yes);
    e.fact = {};
    const auto arm = [&](Expr& value, Point& point) {
      if (!point) return;
      evaluate(value, *point);
      e.fact = e.fact.is_empty() ? value.fact : ir::join(e.fact, value.fact);
    };
    arm(e.args[1], yes);
    arm(e.args[2], no);
  }

  Fact loaded(const Expr& e, const Facts& facts) {
    const Variable& variable = *e.variable;
    Fact fact = facts.get(slot(variable));
    if (fact.is_empty() && !variable.is_private()) fact = variable.fact.is_empty() ? fact_of(e.type) : variable.fact;
    const Bounds bounds = module_.signature.bounds;
    if (bounds == Bounds::clamp || is_inside(module_, e)) return fact;
    const bool gives_nan = bounds == Bounds::nan && !is_word(e.type) && e.type != Type::boolean;
    return ir::join(fact, Fact::of(gives_nan ? not_a_number : 0));
  }

  Fact called(Expr& e, Facts& facts) {
    Function& callee = *e.callee;
    Point point = facts;
    for (std::size_t i = 0; i < e.args.size(); ++i) point->set(slot(*callee.parameters[i]), e.args[i].fact);
    const Variable* outer = std::exchange(result_, callee.result);
    run_function(callee, point);
    result_ = outer;
    if (!point) return {};
    const Fact result = callee.result != nullptr ? point->get(slot(*callee.result)) : Fact{};
    if (!callee.is_pure) facts = std::move(*point);
    return result;
  }

  /// Slots are given out in the order of first use, which keeps a loop's variables on few pages.
  std::size_t slot(const Variable& variable) {
    const auto id = static_cast<std::size_t>(variable.id);
    if (id >= slots_.size()) slots_.resize(module_.variable_count());
    if (slots_[id] == 0) slots_[id] = ++slots_used_;
    return slots_[id];
  }

  Module& module_;
  const Caps& caps_;
  const Variable* result_ = nullptr;
  std::vector<std::size_t> slots_;
  std::size_t slots_used_ = 0;
};

}  // namespace

void analyse_ranges(Module& module, Function& root, const Caps& caps) { RangeAnalysis(module, caps).analyse(root); }

}  // namespace kernelc::ir
