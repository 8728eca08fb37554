// Runs the range analysis with the call's sizes and scalars as constants, and with the threads held to its region. What
// the first index of each access can then be is the footprint. So helpers, loops, clamps and tests need no rules here.
#include "kernelc/footprint.hpp"

#include "ir/analysis/accesses.hpp"
#include "ir/analysis/value_sets.hpp"
#include "passes/meaning/meaning.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc {
namespace {

/// Each stretch after the first costs every access a comparison.
constexpr std::size_t most_stretches = 4;

Window window_of(const ir::ValueSet& rows) {
  Window window;
  for (const auto& [low, high] : rows)
    window.push_back({static_cast<std::int64_t>(low), static_cast<std::int64_t>(high) + 1});
  return window;
}

/// The rows that some accesses touch, and the access that touches the most.
struct TouchedRows {
  void add(const ir::ValueSet& more, ir::Span span) {
    std::ranges::copy(more, std::back_inserter(rows));
    const std::int64_t count = rows_in(window_of(more));
    if (count > most) std::tie(most, widest) = std::pair(count, span);
  }

  ir::ValueSet rows;
  std::int64_t most = 0;
  ir::Span widest;
};

}  // namespace

class Footprints::Analysis {
 public:
  Analysis(Script script, const Entry& kernel, Request request)
      : script_(std::move(script)), request_(std::move(request)), module_(meaning_of(script_, kernel, request_)) {
    std::erase_if(uses_, [](const ir::ArrayUse& use) { return use.array->space != ir::AddressSpace::input; });
    for (const auto& [quantity, uniform] : module_->uniforms()) assumed_[quantity] = uniform->fact;
    std::vector<const ir::Expr*> indices;
    for (const ir::ArrayUse& use : uses_) {
      for (const ir::ArrayAccess& access : use.accesses) indices.push_back(&access.node->args.front());
    }
    std::vector<const ir::Expr*> tests;
    ir::for_each_stmt(module_->kernel, [&](const ir::Stmt& stmt) {
      if (is_loop(stmt) || stmt.kind == ir::Stmt::Kind::if_) tests.push_back(&stmt.value);
      for_each_own_expr(stmt, [&](const ir::Expr& e) {
        if (is_lazy(e.op)) tests.push_back(&e.args.front());
      });
    });
    const auto follows = [](const ir::Expr& e) { return e.op == ir::Op::call || e.op == ir::Op::load; };
    in_indices_ = definitions_.sources_of(std::move(indices), follows);
    in_tests_ = definitions_.sources_of(std::move(tests), follows);
  }

  std::vector<Footprint> of(const Call& call) {
    analyse(call);
    ir::ValueSets values(definitions_);
    std::vector<TouchedRows> touched(call.arguments.size());
    std::vector<TouchedRows> written(call.arguments.size());
    for (const auto& [array, accesses] : uses_) {
      if (array->index >= std::ssize(call.arguments)) continue;  // Every device has the script's own tables.
      for (const ir::ArrayAccess& access : accesses) {
        const ir::ValueSet rows = rows_of(access, call.arguments[array->index].shape.front(), values);
        touched[array->index].add(rows, access.node->span);
        const bool reads = access.kind == ir::ArrayAccess::Kind::read || access.kind == ir::ArrayAccess::Kind::sample;
        if (!reads) written[array->index].add(rows, access.node->span);
      }
    }
    std::vector<Footprint> footprints(call.arguments.size());
    for (std::size_t i = 0; i < footprints.size(); ++i) {
      const ir::ValueSet stored = united(std::move(written[i].rows), most_stretches);
      std::ranges::copy(stored, std::back_inserter(touched[i].rows));
      footprints[i].touched = window_of(united(std::move(touched[i].rows), most_stretches));
      footprints[i].written = window_of(stored);
      if (touched[i].most > 0) footprints[i].widest = module_->sources.locate(touched[i].widest);
      if (written[i].most > 0) footprints[i].widest_write = module_->sources.locate(written[i].widest);
    }
    return footprints;
  }

  [[nodiscard]] bool are_same_for(const Call& a, const Call& b) const {
    const bool have_one_region = a.output == b.output && a.origin == b.origin && a.extent == b.extent;
    return have_one_region &&
           std::ranges::equal(a.arguments, b.arguments, {}, &Call::Argument::shape, &Call::Argument::shape) &&
           std::ranges::all_of(
               assumed_, [&](const auto& uniform) { return fact_of(uniform.first, a) == fact_of(uniform.first, b); });
  }

 private:
  /// A scalar has its value only where that matters, so that one analysis serves many calls. A step's counter keeps its
  /// range in a test too, or else `if (step === 0)` would cost an analysis at every step.
  [[nodiscard]] ir::Fact fact_of(const Quantity& quantity, const Call& call) const {
    const ir::Variable* uniform = module_->uniforms().at(quantity);
    const bool matters = quantity.kind != Quantity::Kind::scalar || in_indices_.contains(uniform) ||
                         (in_tests_.contains(uniform) && !call.arguments.at(quantity.input).varies);
    if (!comes_from_call(quantity.kind) || !matters) return assumed_.at(quantity);
    const double value = value_of(quantity, call);
    return stored_in(uniform->type, ir::Fact::of(uniform->type == ir::Type::f32 ? static_cast<float>(value) : value));
  }

  void analyse(const Call& call) {
    for (const auto& [quantity, fact] : assumed_) module_->uniform(quantity)->fact = fact_of(quantity, call);
    for (int axis = 0; axis < 3; ++axis) {
      const auto first = static_cast<double>(call.origin.at(axis));
      module_->thread.at(axis)->fact = ir::Fact::whole(first, first + static_cast<double>(call.extent.at(axis) - 1));
    }
    // The analysis leaves alone what these threads cannot reach, which must not keep the facts of other threads.
    ir::for_each_expr(module_->kernel, [](ir::Expr& e) {
      if (e.op != ir::Op::opaque) e.fact = {};
    });
    passes::numbers::analyse_with_turns(*module_);
  }

  ir::ValueSet rows_of(const ir::ArrayAccess& access, std::int64_t length, ir::ValueSets& values) const {
    const auto last = static_cast<double>(length - 1);
    if (length == 0) return {};
    if (access.kind == ir::ArrayAccess::Kind::sample) return {{0, last}};
    const bool clamps = request_.signature.bounds == Bounds::clamp && access.kind == ir::ArrayAccess::Kind::read;
    ir::ValueSet rows;
    for (const auto& [low, high] : values.of(access.node->args.front())) {
      if (clamps || (high >= 0 && low <= last))
        rows.push_back({std::clamp(low, 0.0, last), std::clamp(high, 0.0, last)});
    }
    return rows;
  }

  const Script script_;
  const Request request_;
  const std::unique_ptr<ir::Module> module_;
  const ir::Definitions definitions_{module_->kernel};
  std::vector<ir::ArrayUse> uses_ = array_uses(module_->kernel);
  std::map<Quantity, ir::Fact> assumed_;  ///< What holds of each uniform in any call that the shader serves.
  ir::VariableSet in_indices_;
  ir::VariableSet in_tests_;
};

Footprints::Footprints(const Script& script, const Entry& kernel, const Request& request)
    : analysis_(std::make_unique<Analysis>(script, kernel, request)) {}

Footprints::~Footprints() = default;

std::vector<Footprint> Footprints::of(const Call& call) { return analysis_->of(call); }

bool Footprints::are_same_for(const Call& a, const Call& b) const { return analysis_->are_same_for(a, b); }

}  // namespace kernelc
