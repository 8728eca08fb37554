// A fragment shader pays for each texel that it fetches, however wide that is. So where the host can bind an array with
// four words to a texel, the channels of a pixel are fetched together.
//
//   before: r += a[y][x][0]; g += a[y][x][1]
//   after:  texel = a_by4[y][x]; r += texel.x; g += texel.y
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

constexpr int channels = 4;

/// For each input that is read by texels, the same array as vectors, without its last axis.
using Views = std::map<const Variable*, Variable*, ById>;

bool reads_a_channel(const Expr& access) {
  if (access.op != Op::load || access.type != Type::f32 || access.args.size() < 2) return false;
  const Expr& last = access.args.back();
  return last.is_constant() && last.value >= 0 && last.value < channels;
}

Quantity last_length(const Variable& input) {
  return {.kind = Quantity::Kind::length, .input = input.index, .axis = input.rank() - 1};
}

bool holds_pixels(const Module& module, const Variable& input) {
  const ParameterType& type = module.reflection.inputs.at(input.index).type;
  const double length = module.call != nullptr ? value_of(last_length(input), *module.call) : type.last_axis;
  return type.element == Element::f32 && input.type == Type::f32 && length == channels;
}

/// An array has a view only if that serves all its reads, since a host would otherwise keep it in both forms.
Views make_views(Module& module) {
  std::map<const Variable*, bool, ById> is_read_by_channel;
  for_each_mention(module.entry, [&](const Expr& e) {
    if (e.variable->space != AddressSpace::input) return;
    bool& so_far = is_read_by_channel.emplace(e.variable, true).first->second;
    so_far = so_far && reads_a_channel(e);
  });
  // A view cannot join the pool. An array that is sampled takes two bindings.
  if (2 * std::ssize(is_read_by_channel) > module.target.limits.max_bindings) return {};
  Views views;
  for (const auto& [input, by_channel] : is_read_by_channel) {
    if (!by_channel || !holds_pixels(module, *input)) continue;
    module.assume(last_length(*input), channels, channels);
    Variable* view = views[input] = module.copy_variable(*input);
    view->type = Type::f32x4;
    view->shape.pop_back();
  }
  return views;
}

/// Shares each fetch among the statements of one block.
void fetch_texels(Module& module, const Views& views, Block& block) {
  struct Held {
    Expr fetch;
    Expr name;
  };
  std::vector<Held> held;
  Block out;
  Builder code(module, out);
  // A read is not certain behind `&&`, `||` or `?`, where its indices may be inside only because of the test.
  const std::function<void(Expr&, bool)> replace = [&](Expr& e, bool is_certain) {
    for (std::size_t i = 0; i < e.args.size(); ++i) replace(e.args[i], is_certain && (i == 0 || !is_lazy(e.op)));
    if (e.variable == nullptr || !views.contains(e.variable)) return;
    Expr fetch = e;
    fetch.variable = views.at(e.variable);
    fetch.type = Type::f32x4;
    fetch.args.pop_back();
    auto found = std::ranges::find_if(held, [&](const Held& one) { return same_code(one.fetch, fetch); });
    if (found == held.end() && is_certain) found = held.insert(found, {fetch, code.let("texel", fetch)});
    const auto channel = static_cast<int>(e.args.back().value);
    e = with_fact(lane(found != held.end() ? found->name : std::move(fetch), channel), e.fact);
  };
  for (Stmt& stmt : block) {
    VariableSet written;
    collect_writes(stmt, written);
    const auto forget = [&] { std::erase_if(held, [&](const Held& one) { return reads_any(one.fetch, written); }); };
    // A loop's condition is evaluated again after its body has run.
    if (is_loop(stmt)) forget();
    for_each_operand(stmt, [&](Expr& root) { replace(root, !is_loop(stmt)); });
    forget();
    fetch_texels(module, views, stmt.body);
    fetch_texels(module, views, stmt.other);
    code.add(std::move(stmt));
  }
  block = std::move(out);
}

}  // namespace

void read_whole_texels(Module& module) {
  // A read that can fail the run must stay where it is, so that the first fault is the one that is reported.
  if (!module.target.features.quad_textures || module.signature.bounds == Bounds::error) return;
  const Views views = make_views(module);
  if (views.empty()) return;
  for (Function* function : functions_from(module.entry)) fetch_texels(module, views, function->body);
}

}  // namespace kernelc::passes
