// Lowerer: a call of a function in JavaScript. Each call gets its own copy, lowered with that call's values.
//
// A GPU has no call stack. A function whose last act is to call itself becomes a loop. Any other recursion is copied
// until tests of constants end it.
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

constexpr std::size_t max_call_depth = 64;

/// Replaces what the arguments know only at run time with parameters of the function, and gives what to pass for those.
void parameterise(Memory& memory, Value& argument, ir::Function& function, std::vector<Expr>& passed) {
  const Expr* number = argument.is<Scalar>() && !argument.is_absent() && category_of(argument) != Category::string
                           ? &argument.as<Scalar>()->expr
                           : nullptr;
  for_each_expr(argument, [&](Expr& e) {
    if (e.is_constant() && &e != number) return;
    ir::Variable* parameter =
        memory.module.add_variable(number != nullptr ? "argument" : "index", e.type, {}, ir::AddressSpace::parameter);
    memory.note_if_constant(parameter, e);
    function.parameters.push_back(parameter);
    passed.push_back(std::exchange(e, read(parameter)));
  });
}

/// Whether a call's value is that of the function around it.
bool is_in_tail_position(const Node& node) {
  const Node& use = *node.parent;
  switch (use.kind) {
    case Kind::return_: return true;
    case Kind::function: return syntax::is_first_child(node);
    case Kind::conditional: return !syntax::is_first_child(node) && is_in_tail_position(use);
    case Kind::binary:
      if (!syntax::is_one_of(use.text, "&& || ??")) return false;
      [[fallthrough]];
    case Kind::sequence: return use.children.back() == &node && is_in_tail_position(use);
    default: return false;
  }
}

/// A call that is written as `f(...)` or `object.f(...)`, and that is the last act of the user's function.
bool is_tail_call(const Node& node) {
  return node.kind == Kind::call && node.span.known() && !syntax::is_one_of(node[0].text, "call apply") &&
         is_in_tail_position(node);
}

/// The prelude's code stands at the user's call of it.
void show_at(ir::Module& module, ir::Function& function, std::size_t first_fault, Span span) {
  const auto place = [&](Span& own) {
    if (own.file == syntax::prelude_file) own = span;
  };
  ir::for_each_stmt(function.body, [&](ir::Stmt& stmt) {
    place(stmt.span);
    ir::for_each_own_node(stmt, [&](Expr& e) { place(e.span); });
  });
  for (FaultSite& site : std::span(module.reflection.faults).subspan(first_fault)) {
    if (site.location.line == 0) site.location = module.sources.locate(span);
  }
}

Finding recursive(const Callable& callee) { return {Finding::recursive, {.node = callee.source}}; }

}  // namespace

Value Lowerer::invoke(const Callable& callee, const Receiver& self, std::vector<Value> arguments, const Node& node) {
  if (is_prelude(callee)) return call_helper(callee, self, std::move(arguments), node);
  for (std::size_t running = frames_.size(); running-- > 1;) {
    if (frames_[running].callee != callee) continue;
    if (try_tail_call(running, self, arguments, node)) return undefined();
    if (has_run_away_) abandon_statement();
    if (!memory_.inference.holds(recursive(callee))) {
      memory_.inference.learn(recursive(callee));
      abandon_statement();
    }
    break;
  }
  if (memory_.inference.holds({Finding::tail_called, site(node)}) && !memory_.inference.holds(recursive(callee)))
    return call_in_loop(callee, self, std::move(arguments), node);
  return call_helper(callee, self, std::move(arguments), node);
}

Value Lowerer::call_helper(Callable callee, Receiver self, std::vector<Value> arguments, const Node& node,
                           TailLoop* loop) {
  const Node& source = *callee.source;
  const Span span = shown(node).span;
  if (callee.name.empty()) callee.name = "function";
  if (frames_.size() > max_call_depth) {
    has_run_away_ = true;
    const auto is_recursive = [&](const Frame& frame) {
      return std::ranges::count(frames_, frame.callee.source, [](const Frame& f) { return f.callee.source; }) > 1 &&
             !is_prelude(frame.callee);
    };
    const auto inner = std::find_if(frames_.rbegin(), frames_.rend(), is_recursive);
    if (inner == frames_.rend()) refuse(span, fmt::format("calls nest more than {} deep here", max_call_depth));
    refuse(shown(*inner->call).span,
           fmt::format("'{}' calls itself, and a GPU has no stack: such a recursion must be a tail call, or end at a "
                       "constant depth of up to {}",
                       inner->callee.name, max_call_depth),
           "count a constant depth down in a parameter, and stop at 0; or write a loop, with an array as its stack");
  }

  Environment* around = environments_.around(callee);
  const int path = memory_.inference.path_through(site(node));
  for (Value& argument : arguments) {
    // Literals get their storage in the caller.
    const Site given = memory_.inference.fresh_site({path, &node});
    if (argument.is_aggregate()) argument = memory_.hold(std::move(argument), given, "argument");
  }
  // A constructor adds fields to the very receiver that it was given. Any other function gets one of its own.
  const bool owns_receiver = self && !(self->is<Record>() && self->as<Record>()->is_unfinished);
  if (owns_receiver) self = std::make_shared<Value>(memory_.hold(*self, {path, &node}, "receiver"));
  ir::Function& function = *module_.add_function("user_" + callee.name);
  function.is_array_glue = is_array_method(callee) || is_array_method(frames_.back().callee);
  std::vector<Expr> passed;
  if (owns_receiver) parameterise(memory_, *self, function, passed);
  for (Value& argument : arguments) parameterise(memory_, argument, function, passed);

  Returns returns(memory_, function, callee.name, {path, &source});
  const std::size_t refusals_before = refusals_;
  const std::size_t exits_before = memory_.exits.size();
  const std::size_t faults_before = module_.reflection.faults.size();
  const bool is_specialised = is_prelude(callee) || memory_.inference.holds(recursive(callee));
  frames_.push_back({callee, &node, arguments, path, &returns, around, is_specialised, loop});
  function.body = code_.collect([&] { attempt([&] { function_body(source, self, std::move(arguments)); }); });
  frames_.pop_back();
  if (is_prelude(callee)) show_at(module_, function, faults_before, span);
  Value result = returns.call(std::move(passed), span);
  if (refusals_ != refusals_before) abandon_statement();

  std::set<ir::Variable*, ir::ById> flags(memory_.exits.begin() + static_cast<std::ptrdiff_t>(exits_before),
                                          memory_.exits.end());
  memory_.exits.resize(exits_before);
  if (loop != nullptr) flags.erase(loop->again);
  for (ir::Variable* flag : flags) {
    memory_.exits.push_back(flag);
    code_.give_if(returns.is_reached() || loop != nullptr ? read(flag) : ir::boolean(true), ir::any(Type::number));
  }
  return result;
}

Value Lowerer::call_in_loop(const Callable& callee, const Receiver& self, std::vector<Value> arguments,
                            const Node& node) {
  const Node& source = *callee.source;
  const int path = memory_.inference.path_through(site(node));
  arguments.resize(std::max(arguments.size(), source.children.size() - 1), undefined());
  TailLoop loop{code_.var("again", ir::boolean(false)).variable};
  for (int i = 0; i < std::ssize(arguments); ++i) {
    std::optional<Slot>& slot = loop.parameters.emplace_back();
    const Site own = memory_.inference.fresh_site({path, &node});
    if (memory_.inference.holds({Finding::tail_called, site(node), i + 1})) {
      slot.emplace(memory_, own, source[i + 1].kind == Kind::identifier ? source[i + 1].text : "argument")
          .assign(std::move(arguments[i]), own);
    } else {
      arguments[i] = memory_.hold(std::move(arguments[i]), own, "argument");
    }
  }
  const Receiver held = self ? std::make_shared<Value>(memory_.hold(*self, {path, &node}, "receiver")) : nullptr;
  Value result;
  memory_.borrows.enter_loop();
  ir::Block turn = code_.collect([&] {
    code_.set(read(loop.again), ir::boolean(false));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (loop.parameters[i]) arguments[i] = loop.parameters[i]->read(node.span);
    }
    result = call_helper(callee, held, std::move(arguments), node, &loop);
    memory_.settle_all(result, "returned");
    code_.add(ir::break_unless(read(loop.again)));
  });
  code_.add({.kind = ir::Stmt::Kind::loop, .span = node.span, .value = ir::boolean(true), .body = std::move(turn)});
  memory_.borrows.leave_loop();
  return result;
}

bool Lowerer::try_tail_call(std::size_t running, const Receiver& self, std::vector<Value>& arguments,
                            const Node& node) {
  const Frame& target = frames_[running];
  const Node& source = *target.callee.source;
  const bool is_direct = running + 1 == frames_.size();
  const auto is_last_act = [](const Frame& frame) { return is_tail_call(*frame.call) && frame.loop == nullptr; };
  if (memory_.inference.holds(recursive(target.callee)) || !is_tail_call(node) ||
      source.children.back()->kind == Kind::spread ||
      !std::all_of(frames_.begin() + static_cast<std::ptrdiff_t>(running) + 1, frames_.end(), is_last_act))
    return false;
  const bool uses_this = syntax::any_node(source, [](const Node& part) { return part.kind == Kind::this_; });
  const bool had_receiver = (*target.call)[0].kind == Kind::member || target.call->kind != Kind::call;
  if (uses_this && (self || had_receiver) &&
      !(is_direct && node[0].kind == Kind::member && node[0][0].kind == Kind::this_))
    return false;

  // An argument that is only passed along needs no variable. A function cannot be given another from turn to turn.
  const std::size_t count = source.children.size() - 1;
  std::vector<bool> changes(count);
  const bool is_plain = is_direct && std::ranges::count(node.children, Kind::spread, &Node::kind) == 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Binding* parameter = source[i + 1].binding;
    const Callable* function = i < arguments.size() ? arguments[i].as<Callable>() : nullptr;
    const Callable* before = i < target.arguments.size() ? target.arguments[i].as<Callable>() : nullptr;
    if (function != nullptr && (before == nullptr || *function != *before)) return false;
    changes[i] = function == nullptr && !(is_plain && i < arguments.size() && parameter != nullptr &&
                                          !parameter->reassigned && node[i + 1].binding == parameter);
  }
  const Site first_call{frames_[running - 1].path, target.call};
  memory_.inference.learn({Finding::tail_called, first_call});
  arguments.resize(count, undefined());
  for (std::size_t i = 0; i < count; ++i) {
    if (!changes[i]) continue;
    memory_.inference.learn({Finding::tail_called, first_call, static_cast<int>(i) + 1});
    arguments[i] = memory_.hold(std::move(arguments[i]), fresh_site(node), "next");
  }
  for (std::size_t i = 0; i < count && target.loop != nullptr; ++i) {
    if (changes[i] && target.loop->parameters[i])
      target.loop->parameters[i]->assign(std::move(arguments[i]), site(node));
  }
  // With no loop yet, this round is discarded.
  target.loop != nullptr ? memory_.leave_calls(target.loop->again) : memory_.end_thread();
  return true;
}

void Lowerer::function_body(const Node& function, const Receiver& self, std::vector<Value> arguments) {
  if (function.is_coroutine) refuse(function.span, "async functions and generators cannot run in a kernel");
  enter_scope(function);
  scope().has_this = !function.is_arrow;
  scope().receiver = self;
  if (!function.text.empty() && function.parent->kind != Kind::function_declaration && frames_.back().call != nullptr) {
    syntax::any_node(function, [&](const Node& use) {
      if (use.binding != nullptr && use.binding->scope == &function && use.binding->value == &function)
        scope().define(*use.binding, frames_.back().callee);
      return false;
    });
  }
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
  add_return(undefined(), function);
}

void Lowerer::add_return(Value value, const Node& node) {
  if (!ir::falls_through(code_.block())) return;
  Returns* returns = frames_.back().returns;
  returns != nullptr ? returns->add(std::move(value), site(node)) : outputs_.add_return(std::move(value), site(node));
}

}  // namespace kernelc::lower
