// Lowerer: what the prelude cannot say in JavaScript. prelude/intrinsics.d.ts describes each.
#include "lower/lowerer.hpp"
#include "lower/views.hpp"

namespace kernelc::lower {

Value Lowerer::make_view(const std::string& name, std::vector<Value> arguments, const Node& node) {
  arguments.resize(3, undefined());
  const Value& like = arguments[name == "filtered" ? 0 : 2];
  LazyArray view{.species =
                     like.is<Builtin>() ? script::typed_array_named(like.as<Builtin>()->name) : species_of(like)};
  // The function is called where an element is read, long after the prelude has returned.
  const Node& user = shown(node);
  const auto call = [this, function = arguments[1], &user](std::vector<Value> given) {
    return call_helper(*function.as<Callable>(), nullptr, std::move(given), user);
  };
  const auto stored = [this, type = view.species, &user](Value element) {
    return type != nullptr ? scalar(to_element(*type, to_number(std::move(element), user.span), code_)) : element;
  };
  if (name == "computed") {
    view.length = memory_.settle(to_number(arguments[0], node.span), "length");
    view.element = [=](const Expr& index) { return stored(call({scalar(index)})); };
    if (category_of(like) == Category::array) view.source = like;
    view.most = category_of(like) == Category::array ? most_elements(memory_, like, node.span) : *view.length;
    return memory_.offer(std::move(view), site(node));
  }
  view.source = std::move(arguments[0]);
  if (name == "mapped") {
    view.convert = [=](Value element, const Expr& index) {
      return stored(call(ir::list_of<Value>(std::move(element), scalar(index))));
    };
  } else {
    view.keeps = [=, this, &user](Value element, const Expr& index) {
      return memory_.to_boolean(call(ir::list_of<Value>(std::move(element), scalar(index))), user.span);
    };
  }
  return memory_.offer(follow_source(memory_, std::move(view), user.span), site(node));
}

Value Lowerer::call_intrinsic(const std::string& name, std::vector<Value> arguments, const Node& node) {
  if (syntax::is_one_of(name, "computed mapped filtered")) return make_view(name, std::move(arguments), node);
  const Span span = shown(node).span;
  const Value& first = arguments.front();
  const auto index = [&](std::size_t i) { return to_number(arguments.at(i), span); };
  if (name == "item") return memory_.fetch(memory_.item(first, index(1), span), span);
  if (name == "isList") {
    memory_.inference.note_array_test(first);
    return scalar(ir::boolean(category_of(first) == Category::array));
  }
  if (name == "isTyped") return scalar(ir::boolean(species_of(first) != nullptr));
  if (name == "isIndexed") return scalar(ir::boolean(is_indexed(first)));
  if (name == "text") {
    arguments.emplace_back(Text{});
    return concatenate(std::move(arguments), shown(node));
  }
  if (name == "shorten") {
    memory_.shorten(first, span);
  } else if (name == "swap") {
    for_each_option(first, [&](const Value& option) {
      if (const auto* view = option.as<View>()) memory_.require_elements(*view);
    });
    memory_.exchange(memory_.item(first, memory_.settle(index(1), "first"), span),
                     memory_.item(first, memory_.settle(index(2), "second"), span), site(node));
  } else if (name == "fail") {
    fail(code_, span, node[1].text, node[2].text);
  } else {
    refuse(span, node[1].text, node[2].text);
  }
  return undefined();
}

}  // namespace kernelc::lower
