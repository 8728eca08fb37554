#include "collectives/reduce.hpp"

#include <optional>

#include "device/engine.hpp"

namespace kernelc::runtime {

namespace {

/// The values that are left, and for argmin and argmax the cells that they came from. A round's results replace them.
class Reduction {
 public:
  Reduction(Engine& engine, Reduce kind, DeviceArray& values, DeviceArray* positions, Element answer)
      : library_(engine.library),
        kind_(kind),
        result_(gives_position(kind) ? reduced_element(kind, values.element, 0) : answer),
        precision_(result_ == Element::f64 ? Precision::double_ : Precision::single),
        values_(&values),
        positions_(positions) {}

  /// Each workgroup reduces its stretch of the values.
  void by_workgroups() {
    while (values_->count() > 1 || (gives_position(kind_) && positions_ == nullptr)) {
      Library::Options options = on(values_->count(), result_);
      options.reduce = kind_;
      std::vector<DeviceArray> partials = library_.run_all("element", options, {Operand::flat(*values_)});
      if (gives_position(kind_)) {
        DeviceArray& winners = partials.back();
        keep_positions(positions_ == nullptr ? std::move(winners)
                                             : library_.run("lookUp", on(winners.count(), Element::i32),
                                                            {Operand::flat(*positions_), Operand::flat(winners)}));
      }
      keep_values(std::move(partials.front()));
    }
  }

  /// Each thread reduces two values.
  void by_pairs() {
    if (gives_position(kind_)) return positions_by_pairs();
    // Floats that are known to be whole must be added as such.
    if (values_->element == Element::f32 && result_ == Element::i53)
      keep_values(library_.run("element", on(values_->count(), result_), {Operand::flat(*values_)}));
    const char* name = kind_ == Reduce::sum ? "pairSum" : (kind_ == Reduce::min ? "pairMin" : "pairMax");
    while (values_->count() > 1) {
      keep_values(library_.run(name, on(half_of(*values_), result_), {Operand::flat(*values_)}));
    }
  }

  DeviceArray answer(const Call& call, int grid_rank) {
    if (!gives_position(kind_)) {
      return own_values_ ? std::move(*own_values_) : library_.run("element", on(1, result_), {Operand::flat(*values_)});
    }
    const Extent strides{1, call.extent[0], call.extent[0] * call.extent[1]};
    return library_.run("coordinate", {.threads = {grid_rank, 1, 1}, .result = Element::i32},
                        {Operand::flat(*positions_), Operand::wholes(strides), Operand::wholes(call.extent),
                         Operand::wholes(call.origin)});
  }

 private:
  static std::int64_t half_of(const DeviceArray& array) { return divide_up<std::int64_t>(array.count(), 2); }

  [[nodiscard]] Library::Options on(std::int64_t threads, Element result) const {
    return {.threads = {threads, 1, 1}, .result = result, .precision = precision_};
  }

  void keep_values(DeviceArray values) { values_ = &own_values_.emplace(std::move(values)); }
  void keep_positions(DeviceArray positions) { positions_ = &own_positions_.emplace(std::move(positions)); }

  /// Only the positions advance, since a fragment shader with one word of output needs no second pass.
  void positions_by_pairs() {
    const Operand values = Operand::flat(*values_);
    const Operand greatest = Operand::whole(kind_ == Reduce::argmax ? 1 : 0, ScalarType::boolean);
    keep_positions(library_.run("firstRound", on(half_of(*values_), Element::i32), {values, greatest}));
    while (positions_->count() > 1) {
      keep_positions(library_.run("laterRound", on(half_of(*positions_), Element::i32),
                                  {values, greatest, Operand::flat(*positions_)}));
    }
  }

  Library& library_;
  Reduce kind_;
  Element result_;
  Precision precision_;
  DeviceArray* values_;
  DeviceArray* positions_;
  std::optional<DeviceArray> own_values_;
  std::optional<DeviceArray> own_positions_;
};

}  // namespace

DeviceArray reduce(Engine& engine, Reduce kind, DeviceArray& values, DeviceArray* positions, const Call& call,
                   int grid_rank, Element answer) {
  Reduction contest(engine, kind, values, positions, answer);
  if (engine.capabilities.target.stage == Stage::compute) {
    contest.by_workgroups();
  } else {
    contest.by_pairs();
  }
  return contest.answer(call, grid_rank);
}

}  // namespace kernelc::runtime
