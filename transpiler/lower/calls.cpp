// Lowerer: calls. Each call of a helper gets its own copy, lowered with that call's values.
#include "lower/library.hpp"
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

constexpr std::size_t max_call_depth = 64;

/// `new Array(n).fill(value)`, whose elements are never undefined, and so take their type from the value.
bool is_filled_array(const Node& call) {
  if (call[0].kind != Kind::member || call[0].text != "fill" || call.children.size() != 2) return false;
  const Node& array = call[0][0];
  return (array.kind == Kind::new_ || array.kind == Kind::call) && array[0].kind == Kind::identifier &&
         array[0].text == "Array";
}

/// Replaces what the arguments know only at run time with parameters of the function, and gives what to pass for those.
std::vector<Expr> parameterise(Memory& memory, std::vector<Value>& arguments, ir::Function& function) {
  std::vector<Expr> passed;
  for (Value& argument : arguments) {
    const Expr* number = argument.is<Scalar>() && !argument.is_undefined() ? &argument.as<Scalar>()->expr : nullptr;
    for_each_expr(argument, [&](Expr& e) {
      if (e.is_constant() && &e != number) return;
      ir::Variable* parameter =
          memory.module.add_variable(number != nullptr ? "argument" : "index", e.type, {}, ir::AddressSpace::parameter);
      memory.note_if_constant(parameter, e);
      function.parameters.push_back(parameter);
      passed.push_back(std::exchange(e, read(parameter)));
    });
  }
  return passed;
}

}  // namespace

Value Lowerer::call(const Node& node) {
  const Node& target = node[0];
  const Arguments arguments = [&] { return data_list(node, 1); };
  if (is_filled_array(node))
    return construct(memory_, site(target[0]), data(node[1]), [&] { return data_list(target[0], 1); });
  Value callee;
  const auto outer = target.kind == Kind::member ? outer_path(target) : std::nullopt;
  if (target.kind == Kind::member && (!outer || std::holds_alternative<std::shared_ptr<const Constant>>(*outer))) {
    Value object = evaluate(target[0]);
    if (!object.is<Builtin>()) return call_method(memory_, std::move(object), arguments, site(node));
    callee = member(std::move(object), target.text, target);
  } else {
    callee = evaluate(target);
  }
  if (const auto* function = callee.as<Callable>()) {
    if (function->native != nullptr) return call_native(memory_, *function->native, arguments(), site(node));
    return outputs_.record_part(*function->source, call_helper(*function, data_list(node, 1, true), node), site(node));
  }
  if (!callee.is<Builtin>())
    refuse(target.span, fmt::format("'{}' is {}, not a function", module_.sources.text(target.span), describe(callee)));
  const std::string& name = callee.as<Builtin>()->name;
  if (name == "Array") return construct(memory_, site(node), {}, arguments);
  std::vector<Value> given = arguments();
  if (name == "Math.random") return inputs_.random(node.span);
  if (name != "this.color") return call_builtin(memory_, name, std::move(given), node);
  outputs_.set_color(std::move(given), node.span);
  return undefined();
}

Value Lowerer::call_helper(Callable callee, std::vector<Value> arguments, const Node& node) {
  const Node& source = *callee.source;
  if (callee.name.empty()) callee.name = "function";
  if (std::ranges::any_of(frames_, [&](const Frame& frame) { return frame.callee.source == &source; })) {
    refuse(node.span, fmt::format("'{}' calls itself, and a GPU has no recursion", callee.name),
           "write it as a loop, with a local array as the stack if it needs one");
  }
  if (frames_.size() > max_call_depth)
    refuse(node.span, fmt::format("calls nest more than {} deep here", max_call_depth));

  std::string words;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    // Literals get their storage in the caller.
    const Node& argument = node[std::min(i + 1, node.children.size() - 1)];
    if (arguments[i].is_aggregate()) arguments[i] = memory_.hold(std::move(arguments[i]), site(argument), "argument");
    words += (i == 0 ? " with " : ", ") + describe(arguments[i]);
  }
  ir::Function& function = *module_.add_function("user_" + callee.name);
  std::vector<Expr> passed = parameterise(memory_, arguments, function);
  const int path = memory_.inference.path_through(site(node));
  Returns returns(memory_, function, callee.name, {path, &source});
  const std::size_t refusals_before = refusals_;
  frames_.push_back({callee, &node, words, path, &returns, callee.environment});
  function.body = code_.collect([&] { attempt([&] { function_body(source, std::move(arguments)); }); });
  frames_.pop_back();
  Value result = returns.call(std::move(passed), node.span);
  if (refusals_ != refusals_before) abandon_statement();
  return result;
}

void Lowerer::function_body(const Node& function, std::vector<Value> arguments) {
  if (function.is_coroutine) refuse(function.span, "async functions and generators cannot run in a kernel");
  enter_scope(function);
  for (int i = 0; i + 1 < std::ssize(function.children); ++i) {
    const Node& parameter = function[i + 1];
    if (parameter.kind == Kind::spread) {
      bind_rest(parameter, std::exchange(arguments, {}), i, true);
    } else {
      bind(parameter, i < std::ssize(arguments) ? std::move(arguments[i]) : undefined(), true);
    }
  }
  const Node& body = function[0];
  if (body.kind != Kind::block) return add_return(data(body), body);
  statement(body);
  if (ir::falls_through(code_.block())) add_return(undefined(), function);
}

void Lowerer::add_return(Value value, const Node& node) {
  Returns* returns = frames_.back().returns;
  returns != nullptr ? returns->add(std::move(value), site(node)) : outputs_.add_return(std::move(value), site(node));
}

/// A helper has the kernel's `this`. In JavaScript a method has its object, so that must lack what is asked of `this`,
/// as a module of helpers does.
Value Lowerer::this_value(const Node& node) {
  const Node* owner = syntax::enclosing_function(node);
  while (owner != nullptr && owner->is_arrow) owner = syntax::enclosing_function(*owner);
  const auto frame = std::ranges::find(frames_, owner, [](const Frame& f) { return f.callee.source; });
  if (frame == frames_.end() || frame->call == nullptr || (*frame->call)[0].kind != Kind::member)
    return Builtin{"this"};

  Node member = (*frame->call)[0];
  const bool is_object = node.parent->kind == Kind::member;
  for (const std::string& key : is_object ? std::vector{node.parent->text} : members_of("this")) {
    member.text = key;
    if (!outer_.find(member)) continue;
    const std::string_view object = module_.sources.text(member[0].span);
    refuse(node.span,
           fmt::format("'{}' is called as a method, so 'this' is '{}' here, and a kernel has only its own 'this'",
                       frame->callee.name, object),
           fmt::format("write {0}.{1} in place of this.{1}", object, key));
  }
  return Builtin{"this"};
}

}  // namespace kernelc::lower
