// Lowerer: calls of the user's functions. Each call gets its own copy, lowered with that call's values.
#include <fmt/format.h>

#include <algorithm>

#include "ir/walk.hpp"
#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

using ir::Stmt;
using NativeType = script::NativeFunction::Type;

constexpr std::size_t max_call_depth = 64;

std::string describe_arguments(const std::vector<Value>& arguments) {
  std::string text;
  for (const Value& argument : arguments) text += (text.empty() ? " with " : ", ") + describe(argument);
  return text;
}

Type type_of(NativeType type) {
  if (type.lanes > 1) return std::array{Type::f32x2, Type::f32x3, Type::f32x4}.at(type.lanes - 2);
  return type.scalar == NativeType::Scalar::real      ? Type::f32
         : type.scalar == NativeType::Scalar::integer ? Type::i32
                                                      : Type::boolean;
}

}  // namespace

Value Lowerer::call(const Node& node) {
  const Node& target = node[0];
  if (target.kind == Kind::member && target.text == "fill" &&
      (target[0].kind == Kind::new_ || target[0].kind == Kind::call) && target[0][0].kind == Kind::identifier &&
      target[0][0].text == "Array" && node.children.size() == 2) {
    return construct(target[0], data(node[1]));
  }
  Value callee;
  const auto is_outer_function = [&] {
    const auto outer = program_.outer(entry_, target, module_.signature);
    return outer && !std::holds_alternative<std::shared_ptr<const Constant>>(*outer);
  };
  if (target.kind == Kind::member && !(is_outer_path(target) && is_outer_function())) {
    Value object = evaluate(target[0]);
    if (object.kind != Value::Kind::builtin) return call_method(std::move(object), node);
    callee = builtin_member(object.name, target.text, target);
  } else {
    callee = evaluate(target);
  }
  if (callee.kind == Value::Kind::builtin) return call_builtin(callee.name, node);
  if (callee.kind != Value::Kind::function)
    refuse(target.span, fmt::format("'{}' is {}, not a function", text_of(target), describe(callee)));
  if (callee.native != nullptr) return call_native(*callee.native, evaluate_all(node, 1), node);

  Value result = call_function(callee, evaluate_all(node, 1, &Lowerer::argument), node);
  for (const auto& part : program_.definition(entry_).parts) {
    if (part.function != callee.function) continue;
    result = memory_.hold(std::move(result), site(node), "part");
    record_part(part, result, node.span);
  }
  return result;
}

Value Lowerer::call_function(const Value& callee, std::vector<Value> arguments, const Node& node) {
  const Node& source = *callee.function;
  if (std::ranges::count(frames_, &source, &Frame::function) != 0) {
    refuse(node.span, fmt::format("'{}' calls itself, and a GPU has no recursion", callee.name),
           "write it as a loop, with a local array as the stack if it needs one");
  }
  if (frames_.size() > max_call_depth)
    refuse(node.span, fmt::format("calls nest more than {} deep here", max_call_depth));

  // Literals get their storage in the caller. What is known only at run time becomes the parameters.
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Node& argument = node[std::min(i + 1, node.children.size() - 1)];
    if (arguments[i].is_aggregate()) arguments[i] = memory_.hold(std::move(arguments[i]), site(argument), "argument");
  }
  const int first_own_variable = static_cast<int>(module_.variable_count());
  ir::Function& function = *module_.add_function("user_" + callee.name);
  std::vector<Expr> passed;
  for (Value& argument : arguments) {
    const bool is_number = argument.kind == Value::Kind::scalar && !argument.is_undefined;
    for_each_expr(argument, [&](Expr& e) {
      if (e.is_constant() && !(is_number && &e == &argument.expr)) return;
      ir::Variable* parameter =
          module_.add_variable(is_number ? "argument" : "index", e.type, {}, ir::Storage::parameter);
      if (const auto known = memory_.constant_value(e)) memory_.note_constant(parameter, *known);
      function.parameters.push_back(parameter);
      passed.push_back(std::exchange(e, read(parameter)));
    });
  }

  const int path = lessons_.paths.try_emplace(site(node), static_cast<int>(lessons_.paths.size()) + 1).first->second;
  frames_.push_back({.function = &source,
                     .call = &node,
                     .method = node[0].kind == Kind::member ? &node[0] : nullptr,
                     .name = callee.name,
                     .arguments = describe_arguments(arguments),
                     .path = path,
                     .aggregate_result = {.name = function.name + "_result"}});
  const std::size_t reports_before = reports_;
  function.body = code_.collect([&] {
    try {
      bind_parameters(source, std::move(arguments));
      function_body(source);
    } catch (const Refusal& refusal) {
      report(refusal);
    }
  });
  leave_scope(source);
  Value result = finish_call(function, std::move(passed), first_own_variable, node);
  if (reports_ != reports_before) refuse({}, "");
  return result;
}

/// A helper has the kernel's `this`. In JavaScript a method has its object, so that must lack what is asked of `this`,
/// as a module of helpers does.
Value Lowerer::this_value(const Node& node) {
  const Node* owner = syntax::enclosing_function(node);
  while (owner != nullptr && owner->is_arrow) owner = syntax::enclosing_function(*owner);
  const auto frame = std::ranges::find(frames_, owner, &Frame::function);
  if (frame == frames_.end() || frame->method == nullptr) return builtin("this");

  Node member = *frame->method;
  for (const std::string& key :
       node.parent->kind == Kind::member ? std::vector{node.parent->text} : members_of("this")) {
    member.text = key;
    if (!program_.outer(entry_, member, module_.signature)) continue;
    const std::string object = text_of(member[0]);
    refuse(node.span,
           fmt::format("'{}' is called as a method, so 'this' is '{}' here, and a kernel has only its own 'this'",
                       frame->name, object),
           fmt::format("write {0}.{1} in place of this.{1}", object, key));
  }
  return builtin("this");
}

void Lowerer::bind_parameters(const Node& function, std::vector<Value> arguments) {
  if (function.is_coroutine) refuse(function.span, "async functions and generators cannot run in a kernel");
  enter_scope(function);
  for (std::size_t i = 1; i < function.children.size(); ++i) {
    const Node& parameter = function[i];
    if (parameter.kind == Kind::spread) {
      arguments.erase(arguments.begin(),
                      arguments.begin() + static_cast<std::ptrdiff_t>(std::min(i - 1, arguments.size())));
      return bind(parameter[0],
                  {.kind = Value::Kind::tuple, .children = std::move(arguments), .literal = site(parameter)}, true);
    }
    bind(parameter, i <= arguments.size() ? std::move(arguments[i - 1]) : undefined(), true);
  }
}

void Lowerer::function_body(const Node& function) {
  const Node& body = function[0];
  if (body.kind != Kind::block) return return_statement(data(body), body);
  statement(body);
  if (ir::falls_through(code_.block())) return_statement(undefined(), function);
}

void Lowerer::return_statement(Value value, const Node& node) {
  Frame& frame = frames_.back();
  if (frame.call == nullptr) return return_from_kernel(std::move(value), node);
  const Site whole_call = site(*frame.function);
  if (value.is_aggregate() ? frame.scalar_result != nullptr : !value.is_undefined && frame.returns_aggregate) {
    memory_.guess_alike(value,
                        value.is_aggregate() ? cell_of(*frame.scalar_result) : Memory::merged(frame.aggregate_result));
    refuse(node.span, fmt::format("'{}' returns a number on one path and an array or object on another", frame.name),
           "return one shape on every path");
  }
  frame.returns_aggregate = frame.returns_aggregate || value.is_aggregate();
  if (value.is_aggregate() || value.is_undefined) {
    // Which kind of function this is may not be known yet. finish_call() gives a bare return its NaN.
    memory_.merge_in(frame.aggregate_result, std::move(value), site(node), node.span);
    return code_.give();
  }
  if (frame.scalar_result == nullptr)
    frame.scalar_result = &memory_.add_store(value, whole_call, "user_" + frame.name + "_result");
  code_.give(memory_.prepare_store(cell_of(*frame.scalar_result), std::move(value), node.span));
  code_.block().back().span = node.span;
}

Value Lowerer::finish_call(ir::Function& function, std::vector<Expr> arguments, int first_own_variable,
                           const Node& node) {
  Frame frame = std::move(frames_.back());
  frames_.pop_back();
  Store* store = frame.scalar_result;
  if (store != nullptr) {
    function.result = store->variable;
    ir::rewrite(function.body, [&](Stmt& stmt, ir::Block& out) {
      if (stmt.kind == Stmt::Kind::return_ && !stmt.value.exists()) {
        ir::append(out,
                   code_.collect([&] { stmt.value = memory_.prepare_store(cell_of(*store), undefined(), node.span); }));
      }
      out.push_back(std::move(stmt));
    });
  }
  const auto is_outer = [&](const ir::Variable* v) {
    return v->id < first_own_variable || v->storage != ir::Storage::local;
  };
  function.is_pure =
      store != nullptr && store->tags == nullptr && std::ranges::none_of(ir::writes_of(function.body), is_outer);

  Expr invocation = ir::call(&function, std::move(arguments), node.span);
  if (store == nullptr) {
    code_.evaluate(std::move(invocation));
    return frame.returns_aggregate ? Memory::merged(std::move(frame.aggregate_result)) : undefined();
  }
  Value result = scalar(function.is_pure ? std::move(invocation) : code_.let("returned", std::move(invocation)));
  if (store->tags != nullptr) result.is_boolean = read(store->tags);
  result.guess = store->guess;
  result.may_be_undefined = memory_.may_hold_undefined(*store);
  return result;
}

Value Lowerer::call_native(const script::NativeFunction& native, std::vector<Value> arguments, const Node& node) {
  if (module_.target.dialect == Dialect::wgsl) {
    refuse(node.span, fmt::format("'{}' is written in GLSL, which WebGPU cannot run", native.name),
           "write it in JavaScript, and add it with addFunction");
  }
  if (arguments.size() != native.parameters.size()) {
    refuse(node.span, fmt::format("'{}' takes {} arguments, and is given {}", native.name, native.parameters.size(),
                                  arguments.size()));
  }
  auto known = std::ranges::find(module_.natives, native.name, &ir::Native::name);
  if (known == module_.natives.end()) known = module_.natives.insert(known, {native.name, native.source, native.lines});
  Expr invocation{.op = Op::native,
                  .type = type_of(native.result),
                  .span = node.span,
                  .value = static_cast<double>(known - module_.natives.begin())};
  // A conversion to a fixed type tells the numbers pass what the function takes.
  const auto as = [&](Type type, Value value) {
    return Expr{.op = Op::convert, .type = type, .args = ir::list(memory_.to_number(std::move(value), node.span))};
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const NativeType parameter = native.parameters[i];
    const Type type = type_of(parameter);
    if (parameter.lanes == 1) {
      invocation.args.push_back(type == Type::boolean ? memory_.to_boolean(std::move(arguments[i]), node.span)
                                                      : as(type, std::move(arguments[i])));
      continue;
    }
    if (memory_.guess_again(arguments[i], parameter.lanes)) refuse({}, "");
    std::vector<Expr> lanes;
    for (Value& item : memory_.elements(std::move(arguments[i]), node.span))
      lanes.push_back(as(Type::f32, std::move(item)));
    if (std::ssize(lanes) != parameter.lanes)
      refuse(node.span, fmt::format("'{}' takes an array of {} here", native.name, parameter.lanes));
    invocation.args.push_back(ir::make(Op::vector, type, std::move(lanes)));
  }
  const Expr returned = code_.let("returned", std::move(invocation));
  if (native.result.lanes == 1) return scalar(returned);
  Value list{.kind = Value::Kind::tuple, .literal = site(node)};
  for (int i = 0; i < native.result.lanes; ++i)
    list.children.push_back(scalar(code_.let("lane", ir::lane(returned, i))));
  return list;
}

}  // namespace kernelc::lower
