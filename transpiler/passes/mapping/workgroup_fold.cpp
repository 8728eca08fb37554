#include "passes/mapping/workgroup_fold.hpp"

#include "kernelc/plan.hpp"

namespace kernelc::passes {

WorkgroupFold::WorkgroupFold(Builder& code, Reduce kind, Type type, int values_each, Reader read)
    : code_(code),
      kind_(kind),
      type_(type),
      values_each_(values_each),
      read_(std::move(read)),
      order_matters_(kind == Reduce::sum && is_float(type)),
      run_(order_matters_ ? std::min(values_each, 4) : 1),
      local_(code.let("local", local_index(code.module))) {}

WorkgroupFold::Partial WorkgroupFold::fold(const Expr& block, const Expr& count) {
  const int size = values_each_ * lanes;
  const Expr first = code_.let("first", block * size + local_ * run_);
  // Where the order matters, a lane's runs stay apart, since the other lanes' runs lie between them.
  std::vector<Partial> runs(order_matters_ ? values_each_ / run_ : 1);
  for (Partial& run : runs) run = variables(identity());
  const auto fold_runs = [&](std::span<const Partial> values) {
    const std::size_t each = values.size() / runs.size();
    for (std::size_t i = 0; i < runs.size(); ++i) set(runs[i], combine_all(values.subspan(i * each, each)));
  };
  // In a full block nothing stands between the loads, so that they can all be in flight at once.
  const auto fold_full_block = [&] {
    std::vector<Partial> values(values_each_);
    for (int i = 0; i < values_each_; ++i) values[i] = read_at(first, integer(i));
    fold_runs(values);
  };
  code_.when(values_each_ > 1 ? block < count / size : boolean(false), fold_full_block,
             [&] { fold_runs(read_last_block(first, count)); });
  Partial total = join_runs(runs);
  fold_lanes(total);
  // JavaScript's sum starts from 0, and so is never -0. Here only a block that is not full has added a 0.
  if (kind_ == Reduce::sum && is_float(type_)) total[0] = total[0] + convert(type_, code_.module.hidden_zero());
  return total;
}

WorkgroupFold::Partial WorkgroupFold::identity() const {
  const Fact all = fact_of(type_);
  Partial partial = list(constant(type_, kind_ == Reduce::sum ? 0 : wants_least() ? all.high : all.low));
  if (gives_position(kind_)) partial.push_back(constant(Type::i32, i32_max));
  return partial;
}

WorkgroupFold::Partial WorkgroupFold::variables(Partial values) {
  for (Expr& value : values) value = code_.var("partial", std::move(value));
  return values;
}

void WorkgroupFold::set(const Partial& target, const Partial& values) {
  for (std::size_t i = 0; i < target.size(); ++i) code_.set(target[i], values[i]);
}

WorkgroupFold::Partial WorkgroupFold::combine(const Partial& a, const Partial& b) {
  if (!gives_position(kind_)) {
    const Op extreme = wants_least() ? Op::min : Op::max;
    Expr folded = make(kind_ == Reduce::sum ? Op::add : extreme, type_, list(a[0], b[0]), code_.module.span);
    if (type_ == Type::wide) folded.value = may_round;
    return list(code_.let("folded", std::move(folded)));
  }
  const auto is_nan = [&](const Expr& value) { return is_word(type_) ? boolean(false) : apply(Op::is_nan, value); };
  const Expr is_tie = equal(a[0], b[0]) || (is_nan(a[0]) && is_nan(b[0]));
  const Expr b_wins =
      code_.let("wins", select(is_tie, b[1] < a[1], is_nan(b[0]) || (wants_least() ? b[0] < a[0] : b[0] > a[0])));
  return list(code_.let("best", select(b_wins, b[0], a[0])), code_.let("bestCell", select(b_wins, b[1], a[1])));
}

WorkgroupFold::Partial WorkgroupFold::combine_all(std::span<const Partial> partials) {
  return fold_pairwise(partials, [&](const Partial& a, const Partial& b) { return combine(a, b); });
}

/// The lane's value number `i`.
WorkgroupFold::Partial WorkgroupFold::read_at(const Expr& first, const Expr& i) {
  const Expr position = code_.let("cell", first + position_in_lane(i));
  Partial partial = list(code_.let("value", convert(type_, read_(position))));
  if (gives_position(kind_)) partial.push_back(position);
  return partial;
}

/// Reads in a loop, which keeps the code short.
std::vector<WorkgroupFold::Partial> WorkgroupFold::read_last_block(const Expr& first, const Expr& count) {
  if (values_each_ == 1) {
    const Partial value = variables(identity());
    code_.when(is_below(first, count), [&] { set(value, read_at(first, integer(0))); });
    return {value};
  }
  std::vector<Variable*> arrays;
  for (const Expr& nothing : identity()) {
    arrays.push_back(code_.module.add_variable("values", nothing.type, {values_each_}));
    code_.add(assignment(arrays.back(), make(Op::fill, nothing.type, list(nothing))));
  }
  const auto stored = [&](const Expr& i) {
    Partial partial;
    for (Variable* array : arrays) partial.push_back(element(array, i));
    return partial;
  };
  code_.count("i", integer(0), integer(values_each_), 1, [&](const Expr& i) {
    code_.when(is_below(first + position_in_lane(i), count), [&] { set(stored(i), read_at(first, i)); });
  });
  std::vector<Partial> values(values_each_);
  for (int i = 0; i < values_each_; ++i) values[i] = stored(integer(i));
  return values;
}

/// Deals the runs out again, so that each lane has neighbouring ones, and folds those.
WorkgroupFold::Partial WorkgroupFold::join_runs(const std::vector<Partial>& runs) {
  const auto count = static_cast<int>(runs.size());
  if (count == 1) return runs.front();
  const PaddedArray shared(code_.module, "runs", type_, count * lanes);
  for (int i = 0; i < count; ++i) code_.set(shared[local_ + i * lanes], runs[i].front());
  code_.barrier();
  std::vector<Partial> neighbours(count);
  for (int i = 0; i < count; ++i) neighbours[i] = list(shared[local_ * count + i]);
  return variables(combine_all(neighbours));
}

void WorkgroupFold::fold_lanes(const Partial& total) {
  // Every `spacing`-th lane holds one of the `count` partials that are left.
  const int subgroup = code_.module.target.features.subgroup_size;
  int spacing = 1;
  for (; spacing < subgroup && type_ != code_.module.wide(); spacing *= 2) {
    Partial other;
    for (const Expr& part : total)
      other.push_back(code_.let("other", make(Op::shuffle_xor, part.type, list(part, word(spacing)))));
    set(total, combine(total, other));
  }
  for (int count = lanes / spacing; count > 1; spacing = 1) {
    std::vector<PaddedArray> shared;
    for (const Expr& part : total) shared.emplace_back(code_.module, "partials", part.type, count);
    const auto stored = [&](const Expr& i) {
      Partial partial;
      for (const PaddedArray& array : shared) partial.push_back(array[i]);
      return partial;
    };
    code_.when(spacing > 1 ? equal(local_ & (spacing - 1), 0) : local_ < count,
               [&] { set(stored(local_ / spacing), total); });
    code_.barrier();
    const int radix = std::min(count, 8);
    count /= radix;
    code_.when(local_ < count, [&] {
      std::vector<Partial> neighbours(radix);
      for (int i = 0; i < radix; ++i) {
        for (Expr& part : stored(local_ * radix + i)) neighbours[i].push_back(code_.let("other", std::move(part)));
      }
      set(total, combine_all(neighbours));
    });
  }
}

}  // namespace kernelc::passes
