#include "passes/mapping/cost.hpp"

#include <cmath>

#include "ir/analysis/affine.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes::schedule {

using namespace ir;

namespace {

constexpr double guessed_turns = 100;
constexpr double back_edge = 8;
/// A branch takes a driver far longer to compile than an operation does.
constexpr double branch_size = 16;

// A large GPU. Lanes run 32 at a time; its cache serves 128 bytes in the time of four additions.
constexpr double warp = 32;
constexpr double cache_line = 4;
constexpr double cache_misses = 2.5;  ///< How much more an array costs than shared memory.
constexpr double processors = 128;
constexpr double lanes_each = 128;
constexpr double resident_lanes = 2048;
constexpr double registers_each = 65536;
constexpr double memory_latency = 500;
constexpr double launch = 24;

// A software renderer runs eight lanes at a time, but reads and writes a buffer one lane after another.
constexpr double software_lanes = 8;
constexpr double software_access = 40;
constexpr double software_launch = 60;
constexpr double software_groups = 8;

double operation_cost(const Expr& e) {
  if (e.op == Op::divide || e.op == Op::remainder || is_whole_quotient(e.op) || e.op == Op::sqrt) return 10;
  if (has(e.op, trait::costly)) return 25;
  const bool minds_nan = (is_comparison(e.op) || e.op == Op::min || e.op == Op::max) && is_float(e.args[0].type);
  if (e.op == Op::inverse_sqrt || minds_nan) return 4;
  return e.args.empty() || e.op == Op::lane || e.op == Op::vector || e.op == Op::negate ? 0 : 1;
}

class Meter {
 public:
  Meter(Module& module, Variable* lane) : module_(module), lane_(lane) {}

  void add(const Block& block, double times) {
    bool reads_memory = false;
    for (const Stmt& stmt : block) {
      const bool is_loop = stmt.kind == Stmt::Kind::loop;
      const double inner = !is_loop ? times : times * (stmt.max_turns < max_axis ? stmt.max_turns : guessed_turns);
      add(stmt.target, times);
      add(stmt.value, inner);
      reads_memory = reads_memory || any_node(stmt.value, [](const Expr& e) {
                       return e.variable != nullptr && e.variable->storage == Storage::input;
                     });
      if (stmt.kind == Stmt::Kind::barrier) work.arithmetic += times * 8;
      if (is_loop || stmt.kind == Stmt::Kind::if_) {
        work.arithmetic += inner * (is_loop ? back_edge : 2);
        work.size += branch_size;
      }
      if (is_loop) work.registers = std::max(work.registers, carried_by(stmt));
      add(stmt.body, inner);
      add(stmt.other, inner);
    }
    // The reads of one stretch of code can all be in flight together.
    if (reads_memory) work.waits += times;
  }

  Work work;

 private:
  static double carried_by(const Stmt& loop) {
    VariableSet set;
    VariableSet carried;
    for_each_stmt(loop.body, [&](const Stmt& stmt) {
      for_each_node(stmt.value, [&](const Expr& e) {
        if (e.variable != nullptr && e.variable->is_private() && !set.contains(e.variable)) carried.insert(e.variable);
      });
      set.insert(stmt.target.variable);
    });
    double count = 0;
    for (const Variable* variable : carried) count += variable->element_count() * (variable->type == Type::f64 ? 2 : 1);
    return count;
  }

  void add(const Expr& e, double times) {
    const bool is_access = e.op == Op::load && !e.args.empty();
    const auto address = is_access && e.is_inside ? address_of(module_, e) : std::nullopt;
    if (!address) {
      for (const Expr& arg : e.args) add(arg, times);
    }
    const double cost =
        is_access ? (e.is_inside ? 1 : 1 + 2.0 * static_cast<double>(e.args.size())) : operation_cost(e);
    work.arithmetic += cost * times;
    work.size += cost;
    if (is_access) work.memory += times * access_cost(e, address);
  }

  [[nodiscard]] double access_cost(const Expr& access, const std::optional<Affine>& address) const {
    const double width = access.type == Type::f32x4 ? 4 : 1;
    if (module_.target.machine.is_cpu) return software_access * (0.75 + width / 4);
    if (!address) return 2 * cache_line;
    const double stride = std::abs(static_cast<double>(address->factor_of(lane_))) * width;
    // Lanes that skip elements also fetch what lies between them.
    return cache_line * std::clamp(stride, 1.0, warp) * (stride > width ? 2 : 1) *
           (access.variable->storage == Storage::shared ? 1 : cache_misses);
  }

  Module& module_;
  Variable* lane_;
};

}  // namespace

int operations(const Block& block) {
  constexpr int routine = 12;
  constexpr int nan_test = 8;
  int count = 1;
  for_each_expr(block, [&](const Expr& e) {
    const bool is_test = is_comparison(e.op) || e.op == Op::min || e.op == Op::max;
    const bool is_routine = e.op == Op::divide || e.op == Op::remainder || has(e.op, trait::costly);
    if (!e.args.empty() && !(e.type == Type::i32 && has(e.op, trait::modular)))
      count += is_routine ? routine : is_test && is_float(e.args[0].type) ? nan_test : 1;
  });
  return count;
}

Work measure(Module& module, const Block& code, Variable* lane) {
  Meter meter(module, lane);
  meter.add(code, 1);
  return meter.work;
}

double time_of(const Target& target, const Work& work, double groups, int size) {
  if (target.machine.is_cpu) {
    const double lanes = std::ceil(size / software_lanes) * software_lanes;
    // Values that do not fit in the processor's registers go through the stack.
    return std::max(groups, software_groups) * lanes * (work.total() * (1 + work.registers / 100) + software_launch);
  }
  const double lanes = std::ceil(size / warp) * warp;
  const double on_each = std::ceil(groups / processors) * lanes;
  const double registers = 24 + 1.5 * work.registers;
  const double resident =
      std::min({on_each, resident_lanes, std::max(lanes, std::floor(registers_each / registers / lanes) * lanes)});
  const double busy = std::max(work.arithmetic, work.memory) + std::min(work.arithmetic, work.memory) / 4 + launch;
  // A processor needs two lanes for each that it runs at once. Waiting is hidden by those that are resident.
  const double issuing = busy * std::max(on_each, 1.5 * lanes_each) / lanes_each;
  const double waiting = work.waits * memory_latency * on_each / resident;
  // Long code is slow to compile, and tempts the driver to use too many registers.
  return std::hypot(issuing, waiting) * (1 + work.size / 8000) * (registers > 240 ? 4 : 1);
}

}  // namespace kernelc::passes::schedule
