// Lowerer: finding what a call reaches, and its `this`.
#include "lower/library.hpp"
#include "lower/lowerer.hpp"
#include "script/queries.hpp"

namespace kernelc::lower {
namespace {

/// `new Array(n).fill(value)`, whose elements are never undefined, and so take their type from the value.
bool is_filled_array(const Node& call) {
  if (call[0].kind != Kind::member || call[0].text != "fill" || call.children.size() != 2) return false;
  const Node& array = call[0][0];
  return (array.kind == Kind::new_ || array.kind == Kind::call) && syntax::is_global(array[0], "Array");
}

bool needs_receiver(const Node& function) {
  return !function.is_arrow &&
         syntax::any_node(function, [](const Node& node) { return node.kind == Kind::this_ || node.is("super"); });
}

bool is_value(const std::optional<script::Outer>& outer) {
  return outer && !std::holds_alternative<script::NotConstant>(*outer);
}

}  // namespace

Value Lowerer::call(const Node& node) {
  const Node& target = node[0];
  if (is_filled_array(node)) {
    std::vector<Value> length = data_list(target[0], 1);
    const Memory::Mark mark = memory_.mark();
    Value filling = data(node[1]);
    if (length.size() == 1) length.front() = memory_.as_at(std::move(length.front()), mark, site(target));
    if (length.size() == 1) return new_array("Array", std::move(filling), std::move(length), target[0]);
    return call_prelude(Prelude::arrays, "fill", {new_array("Array", {}, std::move(length), target[0]), filling}, node);
  }
  if (target.is("super") || (target.kind == Kind::member && target[0].is("super"))) return call_super(node);
  if (target.kind == Kind::member) {
    // A function in a module or in an object of helpers is known without that object, which may be no constant.
    const auto outer = outer_path(target);
    const auto* constant = outer ? std::get_if<std::shared_ptr<const Constant>>(&*outer) : nullptr;
    const Node* const* plain = outer ? std::get_if<const Node*>(&*outer) : nullptr;
    const Node* function = plain != nullptr ? *plain : constant != nullptr ? (*constant)->code : nullptr;
    const bool is_method = function != nullptr && needs_receiver(*function) &&
                           (syntax::enclosing_member(*function) != nullptr || is_value(outer_path(target[0])));
    const bool is_native = outer && std::holds_alternative<const script::NativeFunction*>(*outer);
    if (!is_native && (function == nullptr || is_method)) return call_method(node);
  }
  Value callee = evaluate(target);
  if (callee.is<Choice>()) memory_.settle_all(callee, "which");
  if (category_of(callee) != Category::function && !callee.is_absent())
    refuse(target.span, fmt::format("'{}' is {}, not a function", module_.sources.text(target.span), describe(callee)));
  const bool is_for_helper = !callee.is<Callable>() ? !callee.is<Builtin>() : callee.as<Callable>()->native == nullptr;
  return call_value(std::move(callee), nullptr, data_list(node, 1, is_for_helper), node);
}

Value Lowerer::call_method(const Node& node) {
  const Node& target = node[0];
  const std::string& key = target.text;
  Value object = evaluate(target[0]);
  if (category_of(object) == Category::builtin || (object.is<Builtin>() && !syntax::is_one_of(key, "call apply"))) {
    const Value callee = member(std::move(object), key, target, Memory::Missing::refuse);
    if (category_of(callee) != Category::function)
      refuse(target.span,
             fmt::format("'{}' is {}, not a function", module_.sources.text(target.span), describe(callee)));
    const auto combine = [&](Value list) {
      return call_prelude(Prelude::arrays, "spreadInto", {std::move(list), callee}, node);
    };
    const bool is_variadic =
        callee.is<Builtin>() && syntax::is_one_of(callee.as<Builtin>()->name, "Math.min Math.max Math.hypot");
    return call_value(callee, nullptr,
                      is_variadic ? data_list(node, 1, false, combine) : data_list(node, 1, !callee.is<Builtin>()),
                      node);
  }
  if (!syntax::is_one_of(key, "toFixed toString") && memory_.inference.guess_array(object)) return undefined();
  object = memory_.require_present(std::move(object), fmt::format("the method '{}'", key), true, target.span);
  if (object.is_absent()) return undefined();
  if (category_of(object) == Category::array) return call_on_array(std::move(object), node);
  if (object.is<Scalar, Text>()) return call_on_scalar(std::move(object), node);

  const Memory::Mark mark = memory_.mark();
  std::vector<Value> arguments = data_list(node, 1, true);
  object = memory_.as_at(std::move(object), mark, site(target));
  const auto is_class = [](const Value& option) {
    return option.is<Callable>() && option.as<Callable>()->source && syntax::is_class(*option.as<Callable>()->source);
  };
  if (category_of(object) == Category::function && !any_option(object, is_class)) {
    if (key != "call" && key != "apply")
      refuse(target.span, fmt::format("a function has no method '{}' in a kernel", key),
             "wrap it in an arrow function");
    arguments.resize(std::max<std::size_t>(arguments.size(), 1), undefined());
    const bool is_kernels = arguments.front().is_absent() || category_of(arguments.front()) == Category::builtin;
    const Receiver self = is_kernels ? nullptr : std::make_shared<Value>(std::move(arguments.front()));
    arguments.erase(arguments.begin());
    if (key == "apply" && !arguments.empty()) arguments = memory_.elements(Value(arguments.front()), node.span);
    return call_value(std::move(object), self, std::move(arguments), node);
  }
  if (object.literal) object = memory_.hold(std::move(object), site(target), "object");
  if (auto* record = object.as<Record>(); record != nullptr && !record->class_ && !object.origin)
    record->holds_helpers = true;
  const auto method = [&](const Value& option) { return method_of(option, key, syntax::Role::method); };
  if (object.is<Choice>()) {
    for (Value& argument : arguments) argument = memory_.hold(std::move(argument), fresh_site(node), "argument");
  }
  const bool is_known = any_option(object, [&](const Value& option) { return method(option).has_value(); });
  return dispatch(std::move(object), node, method, [&](Value subject, const std::optional<Callable>& found) {
    const auto missing = is_known ? Memory::Missing::is_undefined : Memory::Missing::refuse;
    Value callee = found ? *found : memory_.fetch(member(subject, key, target, missing), target.span);
    return call_value(std::move(callee), std::make_shared<Value>(std::move(subject)), arguments, node);
  });
}

Value Lowerer::call_value(Value callee, const Receiver& self, std::vector<Value> arguments, const Node& node) {
  if (const auto* builtin = callee.as<Builtin>()) return call_global(builtin->name, std::move(arguments), node);
  if (const auto* function = callee.as<Callable>()) {
    if (function->native != nullptr) return call_native(memory_, *function->native, std::move(arguments), site(node));
    if (syntax::is_class(*function->source))
      refuse(node.span, fmt::format("'{}' is a class", function->name), "put new before it");
    return outputs_.record_part(*function->source, invoke(*function, self, std::move(arguments), node), site(node));
  }
  if (category_of(callee) != Category::function && !callee.is_absent())
    refuse(node.span, fmt::format("this calls {}, which is not a function", describe(callee)));
  memory_.settle_all(callee, "which");
  fail_if(code_, Memory::test_among(callee, [](const Value& option) { return ir::boolean(option.is_absent()); }),
          shown(node).span, "this calls null or undefined, which is not a function",
          "test the value first, or write ?.() for the call");
  if (callee.is_absent()) return undefined();

  // Each function that it may be is lowered with the same arguments, which are computed once.
  const Site own = fresh_site(node);
  for (Value& argument : arguments) argument = memory_.hold(std::move(argument), own, "argument");
  std::deque<Node> builtins;
  const auto identity = [&](const Value& option) -> std::optional<Callable> {
    if (option.is<Callable>()) return *option.as<Callable>();
    const auto known = std::ranges::find(builtins, option.as<Builtin>()->name, &Node::text);
    return Callable{
        .source = known != builtins.end() ? &*known : &builtins.emplace_back(Node{.text = option.as<Builtin>()->name})};
  };
  return dispatch(Memory::present(std::move(callee)), node, identity,
                  [&](Value same, const std::optional<Callable>& /*key*/) {
                    while (same.is<Choice>()) same = Value(same.parts().front());
                    return call_value(std::move(same), self, arguments, node);
                  });
}

Value Lowerer::call_prelude(Prelude file, std::string_view name, std::vector<Value> arguments, const Node& node) {
  return invoke(prelude(file, name).value(), nullptr, std::move(arguments), node);
}

Value Lowerer::call_global(const std::string& name, std::vector<Value> arguments, const Node& node) {
  const std::string object = name.substr(0, name.find('.'));
  const std::string key = name.substr(std::min(object.size() + 1, name.size()));
  const Value first = arguments.empty() || object == "Math" ? undefined() : arguments.front();
  if (object == "intrinsic") return call_intrinsic(key, std::move(arguments), node);
  if (object == "Object" && !key.empty()) return call_on_objects(key, std::move(arguments), node);
  if (name == "Math.random") return inputs_.random(node.span);
  if (name == "Array") return new_array(name, {}, std::move(arguments), node);
  if (name == "String") return concatenate(arguments.empty() ? arguments : std::vector{first}, node);
  if (name == "Array.isArray") {
    memory_.inference.note_array_test(first);
    return scalar(Memory::test_among(first, [](const Value& v) {
      return ir::boolean(category_of(v) == Category::array && species_of(v) == nullptr);
    }));
  }
  if (key == "of") {
    Value list = literal_of(Tuple{std::move(arguments)}, site(node));
    return object == "Array" ? list : typed_copy(*script::typed_array_named(object), std::move(list), node);
  }
  if (key == "from") {
    if (category_of(first) == Category::string) arguments.front() = characters(first, false, node);
    if (!arguments.empty() && memory_.inference.guess_array(arguments.front())) return undefined();
    if (category_of(first) == Category::object) {
      // A literal's length is known as it stands, and no longer once it is stored.
      const Value* length =
          first.is<Record>() && first.parts().size() == 1 ? first.as<Record>()->field("length") : nullptr;
      if (length == nullptr)
        refuse(node.span, fmt::format("{} takes an array here, or an object with only a length", name));
      arguments.front() = memory_.fetch(*length, node.span);
    } else if (category_of(first) != Category::array && category_of(first) != Category::string) {
      refuse(node.span, fmt::format("{} is given {}", name, describe(first)), "give it an array, or { length: N }");
    }
    arguments.insert(arguments.begin(), Builtin{object});
    return call_prelude(Prelude::arrays, "from", std::move(arguments), node);
  }
  if (object == "BigInt" || (name == "Number" && category_of(first) == Category::bigint)) {
    arguments.resize(key.empty() ? 1 : 2, undefined());
    const bool is_bigint = category_of(arguments.back()) == Category::bigint;
    if (name == "BigInt" && is_bigint) return arguments.front();
    if (!key.empty() && !is_bigint)
      refuse(node.span, fmt::format("{} takes a count of bits and a BigInt", name), "write BigInt(value)");
    return call_prelude(Prelude::bigints,
                        !key.empty() ? key
                        : is_bigint  ? "toNumber"
                                     : "fromNumber",
                        std::move(arguments), node);
  }
  if (object == "console") {
    log(key, std::move(arguments), shown(node));
  } else if (name == "this.color") {
    outputs_.set_color(std::move(arguments), node.span);
  } else {
    return call_builtin(memory_, name, std::move(arguments), node);
  }
  return undefined();
}

/// A helper has the kernel's `this`. In JavaScript a method has its object, so where that is not known, it must lack
/// what is asked of `this`, as a module of helpers does.
Value Lowerer::this_value(const Node& node) {
  const Environment* owner = scope().owner_of_this();
  if (owner != nullptr && owner->receiver) return *owner->receiver;
  const auto is_owners = [&](const Frame& frame) { return owner != nullptr && frame.path == owner->site().path; };
  const auto frame = std::ranges::find_if(frames_, is_owners);
  if (frame != frames_.end() && syntax::enclosing_member(node) != nullptr &&
      frame->callee.source->parent == syntax::enclosing_member(node)) {
    refuse(node.span, fmt::format("'{}' is called without its object, so it has no 'this'", frame->callee.name),
           fmt::format("pass an arrow function that calls it, as in (x) => object.{}(x)", frame->callee.name));
  }
  if (frame == frames_.end() || frame->call == nullptr || frame->call->kind != Kind::call ||
      (*frame->call)[0].kind != Kind::member || !outer_path((*frame->call)[0]))
    return Builtin{"this"};

  Node member = (*frame->call)[0];
  const bool is_object = node.parent->kind == Kind::member;
  for (const std::string& key : is_object ? std::vector{node.parent->text} : members_of("this")) {
    member.text = key;
    if (!outer_.find(member)) continue;
    const std::string_view object = module_.sources.text(member[0].span);
    refuse(node.span,
           fmt::format("'{}' is called as a method, so 'this' is '{}' here, which is not a constant",
                       frame->callee.name, object),
           fmt::format("write {0}.{1} in place of this.{1}", object, key));
  }
  return Builtin{"this"};
}

}  // namespace kernelc::lower
