#include "passes/mapping/cost.hpp"

#include <cmath>

#include "ir/analysis/affine.hpp"
#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr double guessed_turns = 100;
constexpr double back_edge = 8;
/// A branch takes a driver far longer to compile than an operation does.
constexpr double branch_size = 16;

bool tests_for_nan(const Expr& e) { return is_comparison(e.op) && is_float(e.args[0].type); }
/// It takes an addition and a register to keep track of NaN; see nan_witnesses.cpp.
bool has_nan_witness(const Expr& e) { return (e.op == Op::min || e.op == Op::max) && is_float(e.type); }

/// A routine's branch for its rare cases seldom runs, but the driver compiles it again for each call.
bool has_rare_branch(const Expr& e) {
  const bool is_wave = e.op == Op::sin || e.op == Op::cos || e.op == Op::tan;
  const bool is_power = e.op == Op::power && !e.args[1].fact.is_integral();
  return is_wave || is_power || e.op == Op::hypot || e.op == Op::atan2 ||
         (e.op == Op::remainder && is_float(e.type) && !is_power_of_two(e.args[1].value));
}

/// `x | 0` is a routine with branches, unless `x` is known to fit.
bool wraps_float(const Expr& e) {
  return e.op == Op::to_int32 && is_float(e.args[0].type) && !e.args[0].fact.within(i32_min, i32_max);
}

/// Without doubles, arithmetic on a wide number is a routine on two words.
bool is_two_word_routine(const Expr& e) {
  const bool only_moves = has(e.op, trait::structural) || e.op == Op::select || e.args.empty();
  return !only_moves && (e.type == Type::wide || e.args[0].type == Type::wide);
}

/// Converting to or from a float takes branches, and a check for overflow brings the code that records a fault.
bool is_long_two_word_routine(const Expr& e) {
  return is_two_word_routine(e) && (is_float(e.type) || is_float(e.args[0].type) || builtins::may_pass_two_words(e));
}

/// A routine in doubles has a longer series, and no instruction of the GPU's to start from.
int routine_weight(const Expr& e) { return e.type == Type::f64 && has(e.op, trait::costly) ? 4 : 1; }

double operation_cost(const Expr& e) {
  if (e.op == Op::convert && is_word(e.type) && is_word(e.args[0].type)) return 0;
  if (e.op == Op::divide || e.op == Op::remainder || is_whole_quotient(e.op) || e.op == Op::sqrt) return 10;
  if (has(e.op, trait::costly)) return 25 * routine_weight(e);
  if (e.op == Op::inverse_sqrt || tests_for_nan(e)) return 4;
  if (has_nan_witness(e)) return 2;
  return e.args.empty() || e.op == Op::lane || e.op == Op::vector || e.op == Op::negate ? 0 : 1;
}

/// The words that a loop reads before it sets them.
double carried_by(const Stmt& loop) {
  VariableSet seen;
  double words = 0;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    for_each_node(stmt.value, [&](const Expr& e) {
      if (e.variable != nullptr && e.variable->is_private() && seen.insert(e.variable).second)
        words += e.variable->element_count() * (e.variable->type == Type::f64 ? 2 : 1) *
                 (has_nan_witness(stmt.value) && e.variable == stmt.target.variable ? 2 : 1);
    });
    seen.insert(stmt.target.variable);
  });
  return words;
}

/// The reads of one stretch of code can all be in flight together. Those that are fetched ahead arrive during the loop
/// that stands between them and their barrier.
bool waits_for_reads(const Block& block) {
  const auto is_input = [](const Expr& e) { return e.variable != nullptr && e.variable->space == AddressSpace::input; };
  const auto read = std::ranges::find_if(block, [&](const Stmt& stmt) { return any_node(stmt.value, is_input); });
  const auto barrier = std::ranges::find(read, block.end(), Stmt::Kind::barrier, &Stmt::kind);
  return read != block.end() && (barrier == block.end() || std::none_of(read, barrier, is_loop));
}

struct Meter {
  void add(const Block& block, double times) {
    if (waits_for_reads(block)) work.waits += times;
    for (const Stmt& stmt : block) {
      const double turns = !is_loop(stmt) ? 1 : stmt.max_turns < max_axis ? stmt.max_turns : guessed_turns;
      add(stmt.target, times);
      add(stmt.value, times * turns);
      if (stmt.kind == Stmt::Kind::barrier) work.arithmetic += times * 8;
      if (is_loop(stmt) || stmt.kind == Stmt::Kind::if_) {
        work.arithmetic += times * turns * (is_loop(stmt) ? back_edge : 2);
        work.size += branch_size;
      }
      if (is_loop(stmt)) work.registers = std::max(work.registers, carried_by(stmt));
      add(stmt.body, times * turns);
      add(stmt.other, times * turns);
    }
  }

  void add(const Expr& e, double times) {
    const bool is_access = e.op == Op::load && !e.args.empty();
    const auto step = is_access && e.is_inside ? lane_step(e) : std::nullopt;
    if (!step) {
      for (const Expr& arg : e.args) add(arg, times);
    }
    const double guard = is_guarded_read(e) ? 2.0 * static_cast<double>(e.args.size()) : 0;
    const double cost = is_access ? 1 + guard : operation_cost(e);
    work.arithmetic += cost * times;
    work.size += cost;
    if (is_access) work.memory += times * access_cost(e, step);
  }

  /// How far an access moves from one lane to the next, in its array's elements, if that is known.
  [[nodiscard]] std::optional<double> lane_step(const Expr& access) const {
    if (access.variable->is_raw) return index_step(access.args[0]);
    const auto address = address_of(module, access);
    return address ? std::optional<double>(address->factor_of(lane)) : std::nullopt;
  }

  /// The word that holds a narrow element is found by shifting a part of the element's address.
  [[nodiscard]] std::optional<double> index_step(const Expr& index) const {
    if (const auto form = affine_of(index)) return form->factor_of(lane);
    if (index.op != Op::add && index.op != Op::shift_right) return std::nullopt;
    const auto first = index_step(index.args[0]);
    if (index.op == Op::shift_right) return first ? std::optional(*first / std::exp2(index.args[1].value)) : first;
    const auto second = index_step(index.args[1]);
    return first && second ? std::optional(*first + *second) : std::nullopt;
  }

  [[nodiscard]] double access_cost(const Expr& access, std::optional<double> step) const {
    const Machine& machine = module.target.machine;
    const double width = is_quad(access.type) ? 4 : access.type == Type::f64 ? 2 : 1;
    double lines = 2;
    if (step) {
      const double stride = std::abs(*step) * width;
      // Lanes that skip elements also fetch what lies between them. In a shared tile, that is their own run of four.
      const bool is_shared = access.variable->space == AddressSpace::shared;
      const bool skips = stride > width && !(is_shared && !is_quad(access.type) && stride == 4 * width);
      lines = std::clamp(stride, 1.0, machine.warp) * (skips ? 2 : 1) * (is_shared ? 1 : machine.cache_misses);
    }
    return machine.access + machine.word * width + machine.cache_line * lines;
  }

  Module& module;
  Variable* lane;
  Work work{};
};

}  // namespace

int operations(const Expr& e) {
  constexpr int routine = 12;
  constexpr int long_routine = 64;
  constexpr int nan_test = 8;
  if (e.args.empty() || (e.type == Type::i32 && has(e.op, trait::modular))) return 0;
  if (is_long_two_word_routine(e)) return long_routine;
  // The rare branch of a remainder also holds a loop.
  if (has_rare_branch(e)) return long_routine * (e.op == Op::remainder ? 2 : routine_weight(e));
  if (e.op == Op::divide || e.op == Op::remainder || has(e.op, trait::costly) || wraps_float(e) ||
      is_two_word_routine(e))
    return routine * routine_weight(e);
  return tests_for_nan(e) ? nan_test : has_nan_witness(e) ? 2 : 1;
}

int operations(const Block& block) {
  int count = 1;
  for_each_expr(block, [&](const Expr& e) { count += operations(e); });
  return count;
}

Work measure(Module& module, const Block& code, Variable* lane) {
  Meter meter{module, lane};
  meter.add(code, 1);
  return meter.work;
}

double time_of(const Machine& machine, const Work& work, std::int64_t groups, int size) {
  const double lanes = std::ceil(size / machine.warp) * machine.warp;
  const double on_each = std::ceil(std::fmax(groups, machine.least_groups) / machine.processors) * lanes;
  const double registers = 24 + 1.5 * work.registers;
  const double room = std::max(lanes, std::floor(machine.registers_each / registers / lanes) * lanes);
  const double resident = std::min({on_each, machine.resident_lanes, room});
  const auto [lesser, greater] = std::minmax(work.arithmetic, work.memory);
  const double busy =
      (greater + lesser * (1 - machine.overlap)) * (1 + work.registers * machine.spill) + machine.launch;
  // A processor needs more lanes than it runs at once. Waiting is hidden by those that are resident.
  const double issuing = busy * std::max(on_each, 1.5 * machine.lanes_each) / machine.lanes_each;
  const double waiting = work.waits * machine.latency * on_each / resident;
  const double time = std::hypot(issuing, waiting) * (1 + work.size / machine.long_code);
  return registers > machine.most_registers ? 4 * time : time;
}

double estimate_work(const Module& module) {
  // The turns are counted for this call's sizes, on a copy, since the shader must not come to depend on them.
  Module copy = module.clone();
  Function cell{.body = inline_kernel(copy).code};
  if (has_loop(cell.body)) {
    for (const auto& [quantity, uniform] : copy.uniforms()) {
      if (comes_from_call(quantity.kind)) uniform->fact = Fact::of(value_of(quantity, *copy.call));
    }
    const ThreadsWithin threads(copy, region_of(copy));
    analyse_ranges(copy, cell);
    bound_turns(cell);
  }
  return std::max(1.0, measure(copy, cell.body, copy.thread[0]).arithmetic);
}

}  // namespace kernelc::passes
