// Some arguments come in two forms, and the kernel's text shows which one it means:
//
//                              the array                    ParameterType::other_form
//   a table with a header      rows[i][2]                   { ...rows[i] }.width
//   a grey picture             image[y][x][0]               image[y][x] * 2
//
// A kernel gets the array if it compiles so and takes numbers from it. To compile is not enough: `if (image[y][x])`
// does, though an array is always truthy, and so does `rows[i].length` where that is a column's name.
#include "ir/walk.hpp"
#include "lower/lower.hpp"

namespace kernelc::lower {
namespace {

/// Each combination of forms may be tried, so the parameters past this many all take the same one.
constexpr int most_independent_forms = 6;

/// One choice of forms, and what came of it.
struct Attempt {
  Lowered lowered;
  int idle_arrays = 0;  ///< Those that were offered as arrays, and whose elements the kernel never touches.

  /// Of two that fail, the one with fewer or later errors has understood more of the kernel.
  [[nodiscard]] auto cost() const {
    if (lowered.errors.empty()) return std::tuple(std::size_t{0}, idle_arrays, std::ptrdiff_t{0});
    return std::tuple(lowered.errors.size(), 0, -static_cast<std::ptrdiff_t>(lowered.progress));
  }
};

/// `this.sample` does not count, since it gives a number for a grey picture and an array for a colour one.
bool is_indexed(const ir::Module& module, int input) {
  bool found = false;
  ir::for_each_mention(module.kernel, [&](const ir::Expr& e) {
    if (e.op != ir::Op::sample && e.variable->space == ir::AddressSpace::input && e.variable->index == input)
      found = true;
  });
  return found;
}

/// `open` has the parameters with two forms, and the bits of `combination` say which of them take the other one.
Attempt try_forms(const Script& script, const Entry& kernel, const Request& request, const std::vector<int>& open,
                  int combination) {
  std::set<int> other_forms;
  for (int i = 0; i < std::ssize(open); ++i) {
    if (((combination >> std::min(i, most_independent_forms - 1)) & 1) != 0) other_forms.insert(open[i]);
  }
  Attempt attempt{lower_in_forms(script, kernel, request, other_forms)};
  attempt.lowered.usage.other_forms.assign(other_forms.begin(), other_forms.end());
  if (!attempt.lowered.errors.empty()) return attempt;
  for (const int parameter : open) {
    if (!other_forms.contains(parameter) && !is_indexed(*attempt.lowered.module, parameter)) ++attempt.idle_arrays;
  }
  return attempt;
}

/// A table's two forms are separate arrays, so a write by position would not show in a column that is read by name.
bool reads_stale_column(const ir::Module& module, int parameter) {
  const Input& array = module.reflection.inputs.at(parameter);
  const auto is_read = [&](const ParameterType::Field& field) { return is_indexed(module, field.parameter); };
  return array.changed && std::ranges::any_of(module.reflection.inputs.at(*array.type.other_form).type.fields, is_read);
}

}  // namespace

Lowered lower(const Script& script, const Entry& kernel, const Request& request) {
  const auto& types = request.signature.parameters;
  std::vector<int> open;
  for (int i = 0; i < std::ssize(types); ++i) {
    if (types[i] && types[i]->other_form) open.push_back(i);
  }
  const int combinations = 1 << std::min(static_cast<int>(open.size()), most_independent_forms);
  Attempt best = try_forms(script, kernel, request, open, 0);
  for (int i = 1; i < combinations && (!best.lowered.errors.empty() || best.idle_arrays > 0); ++i) {
    Attempt attempt = try_forms(script, kernel, request, open, i);
    if (attempt.cost() < best.cost()) best = std::move(attempt);
  }

  Lowered lowered = std::move(best.lowered);
  for (const int parameter : open) {
    if (!lowered.errors.empty() || !reads_stale_column(*lowered.module, parameter)) continue;
    lowered.errors.push_back({.location = kernel.location,
                              .message = fmt::format("this kernel changes '{}', so it cannot read that table by name",
                                                     lowered.module->reflection.inputs.at(parameter).name),
                              .help = "take all its columns by position"});
  }
  return lowered;
}

}  // namespace kernelc::lower
