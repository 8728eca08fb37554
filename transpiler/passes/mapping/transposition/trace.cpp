// Finds where a cell reads, by running its arithmetic on the host. That sees through flat indices, `%`, clamps and
// quarter turns, which have no affine form. It is only a sample, so it may choose a schedule, but no answer rests on
// it.
#include <set>

#include "passes/mapping/transposition/transposition.hpp"

namespace kernelc::passes {
namespace {

constexpr int line_bytes = 128;
constexpr int warp_lanes = 32;

struct TracedRead {
  double byte = 0;  ///< Where in its array it falls, in the first turn of any loop around it.
  std::optional<double> turns;
};
using Trace = std::map<const Expr*, TracedRead>;

/// NaN stands for a value that is not known.
struct Tracer {
  /// Gives the label of the block that is being left, or 0.
  int run(const Block& block, std::optional<double> outer_turns) {
    for (const Stmt& stmt : block) {
      const auto turns = is_loop(stmt) ? outer_turns.value_or(1) * stmt.max_turns : outer_turns;
      const double value = stmt.value.exists() ? evaluate(stmt.value, turns) : 0;
      int left = 0;
      if (stmt.assigns()) {
        if (stmt.target.variable->rank() == 0) values[stmt.target.variable] = value;
      } else if (stmt.kind == Stmt::Kind::leave) {
        left = stmt.label;
      } else if (stmt.kind == Stmt::Kind::block) {
        left = run(stmt.body, turns);
      } else if (stmt.kind == Stmt::Kind::if_ && !std::isnan(value)) {
        left = run(value != 0 ? stmt.body : stmt.other, turns);
      } else {
        for (const Block* inner : {&stmt.body, &stmt.other}) run(*inner, turns);
      }
      if (left != 0 && (stmt.kind != Stmt::Kind::block || left != stmt.label)) return left;
    }
    return 0;
  }

  double evaluate(const Expr& e, std::optional<double> turns) {
    if (e.is_constant()) return e.value;
    if (e.is_scalar_load()) return value_in(*e.variable);
    std::vector<double> operands;
    operands.reserve(e.args.size());
    for (const Expr& arg : e.args) operands.push_back(evaluate(arg, turns));
    if (e.op == Op::select && !std::isnan(operands[0])) return operands[operands[0] != 0 ? 1 : 2];
    if (operands.empty() || std::ranges::any_of(operands, [](double x) { return std::isnan(x); })) return not_a_number;
    if (e.op == Op::load && e.variable->space == AddressSpace::input)
      reads[&e] = {byte_at(*e.variable, operands), turns};
    if (e.op == Op::fma) return operands[0] * operands[1] + operands[2];
    return info(e.op).fold != nullptr ? info(e.op).fold(operands.front(), operands.back()) : not_a_number;
  }

  [[nodiscard]] double value_in(const Variable& variable) const {
    if (variable.space == AddressSpace::uniform && comes_from_call(variable.quantity.kind))
      return value_of(variable.quantity, *module.call);
    const auto found = values.find(&variable);
    return found != values.end() ? found->second : not_a_number;
  }

  double byte_at(const Variable& input, const std::vector<double>& indices) {
    double position = indices.front();
    for (int axis = 1; axis < input.rank(); ++axis)
      position = position * module.length(input, axis).fact.low + indices[axis];
    return position * static_cast<double>(info(module.reflection.inputs.at(input.index).type.element).bytes);
  }

  Module& module;
  std::unordered_map<const Variable*, double> values{};
  Trace reads{};
};

/// For the cell at this position in the region, which wraps round.
Trace trace_reads(Module& module, const Block& cell, std::int64_t position) {
  const Extent& sizes = module.call->extent;
  const std::int64_t cells = region_of(module).cells();
  position = (position % cells + cells) % cells;
  Tracer tracer{module};
  for (int axis = 0; axis < 3; ++axis) {
    tracer.values[module.thread.at(axis)] =
        static_cast<double>(module.call->origin.at(axis) + position % sizes.at(axis));
    position /= sizes.at(axis);
  }
  tracer.run(cell, std::nullopt);
  return std::move(tracer.reads);
}

/// In bytes, to the same read of another cell; 0 if that cell does not make it.
double distance(const Trace::value_type& read, const Trace& other) {
  const auto found = other.find(read.first);
  return found != other.end() ? std::abs(found->second.byte - read.second.byte) : 0;
}

/// A cell well inside the region, and those of its reads that a warp which starts there makes far apart.
struct Sample {
  std::int64_t position = 0;
  Trace scattered{};
};

/// A kernel may read on only one side of the diagonal, so a cell on each side is tried too.
Sample take_sample(Module& module, const Block& cell) {
  const Extent& sizes = module.call->extent;
  for (const Extent& sevenths : {Extent{3, 3, 3}, Extent{1, 4, 3}, Extent{4, 1, 3}}) {
    std::int64_t position = 0;
    for (int axis = 2; axis >= 0; --axis) position = position * sizes.at(axis) + sizes.at(axis) * sevenths.at(axis) / 7;
    Trace reads = trace_reads(module, cell, position);
    const Trace last_lane = trace_reads(module, cell, position + warp_lanes - 1);
    std::erase_if(reads, [&](const auto& read) { return distance(read, last_lane) < 4 * line_bytes; });
    if (!reads.empty()) return {position, std::move(reads)};
  }
  return {};
}

}  // namespace

std::int64_t find_row_length(Module& module, const Block& cell) {
  const Sample sample = take_sample(module, cell);
  if (sample.scattered.empty()) return 0;

  const std::int64_t cells = region_of(module).cells();
  std::pair<double, std::int64_t> best{line_bytes / 2, 0};
  const auto consider = [&](std::int64_t length) {
    if (length < warp_lanes || cells / length < warp_lanes) return;
    // Two steps, since one element may serve two rows; both ways, since one way may pass the end of a layer.
    for (const std::int64_t step : {length, -length}) {
      const Trace next = trace_reads(module, cell, sample.position + step);
      const Trace after_next = trace_reads(module, cell, sample.position + 2 * step);
      for (const auto& read : sample.scattered) {
        const double bytes = std::max(distance(read, next), distance(read, after_next));
        if (bytes > 0) best = std::min(best, std::pair(bytes, length));
      }
    }
  };
  for (std::int64_t divisor = 1; divisor * divisor <= cells; ++divisor) {
    if (cells % divisor != 0) continue;
    consider(divisor);
    consider(cells / divisor);
  }
  return best.second;
}

std::map<const Expr*, ReadCost> read_costs(Module& module, const Block& cell, std::int64_t row_length) {
  std::map<const Expr*, ReadCost> costs;
  const std::int64_t first = take_sample(module, cell).position;
  for (const bool goes_down : {false, true}) {
    std::set<std::pair<const Expr*, double>> lines;
    for (int lane = 0; lane < warp_lanes; ++lane) {
      for (const auto& [read, traced] : trace_reads(module, cell, first + (goes_down ? lane * row_length : lane))) {
        if (!lines.emplace(read, std::floor(traced.byte / line_bytes)).second) continue;
        ReadCost& cost = costs[read];
        (goes_down ? cost.down_column : cost.along_row) += traced.turns.value_or(1);
        cost.is_in_loop = traced.turns.has_value();
      }
    }
  }
  return costs;
}

}  // namespace kernelc::passes
