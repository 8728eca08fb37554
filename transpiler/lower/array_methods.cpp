// Lowerer: the methods of an array. Most are in prelude/arrays.js.
#include "lower/lowerer.hpp"
#include "lower/operators.hpp"
#include "lower/views.hpp"

namespace kernelc::lower {
namespace {

/// These do what they would if each hole were undefined. The others skip a hole, or pass it on.
constexpr std::string_view blind_to_holes =
    "at entries fill find findIndex findLast findLastIndex includes keys pop push values";
constexpr std::string_view calling_back =
    "every filter find findIndex findLast findLastIndex flatMap map reduce reduceRight some";
/// What these give or do depends on whether the array is typed, and how.
constexpr std::string_view telling_types_apart = "filter map slice sort toReversed toSorted";

/// An iterator can be used up, which a view cannot. So it must go straight to what walks it.
bool is_walked_at_once(const Node& call) {
  const Node& use = *call.parent;
  return use.kind == Kind::spread || use.kind == Kind::for_of ||
         (use.kind == Kind::call && use[0].text == "from" && &use[1] == &call);
}

}  // namespace

Value Lowerer::call_on_array(Value list, const Node& node) {
  const std::string& name = node[0].text;
  const std::size_t count = node.children.size() - 1;
  if (syntax::is_one_of(name, "at find findLast includes pop shift"))
    memory_.inference.learn({Finding::tracks_absence});
  const TypedArray* species = species_of(list);
  const auto is_like_first = [&](const Value& option) { return species_of(option) == species; };
  const auto is_unlike = [&](const Value& option) { return !option.is_absent() && !is_like_first(option); };
  if (syntax::is_one_of(name, telling_types_apart) && any_option(list, is_unlike)) {
    memory_.settle_all(list, "which");
    return choose(
        memory_, fresh_site(node),
        Memory::test_among(list, [&](const Value& option) { return ir::boolean(is_unlike(option)); }),
        [&] { return call_on_array(Memory::narrowed(list, is_unlike), node); },
        [&] { return call_on_array(Memory::narrowed(list, std::not_fn(is_unlike)), node); });
  }
  if (!syntax::is_one_of(name, blind_to_holes) && node.span.known()) require_no_holes(list, node);
  if (syntax::is_one_of(name, "entries keys values")) return iterator_of(std::move(list), node);
  if (name == "slice" && count == 0 && memory_.is_short(list)) {
    if (species != nullptr) return typed_copy(*species, std::move(list), node);
    return literal_of(Tuple{memory_.elements(std::move(list), node.span)}, site(node));
  }
  list = memory_.hold(std::move(list), site(node[0]), name == "fill" ? "filled" : "list");
  std::vector<Value> arguments = data_list(node, 1, true);
  if (name == "push") {
    for (Value& element : arguments)
      element =
          element.is<Scalar>() && count == 1 ? element : memory_.hold(std::move(element), fresh_site(node), "pushed");
    for (Value& element : arguments) memory_.push(list, std::move(element), node.span, site(node));
    return scalar(memory_.length(list, node.span));
  }
  if (name == "fill" && arguments.size() == 1 && !any_option(list, &Value::is<View>)) {
    const Value value = memory_.hold(std::move(arguments.front()), site(node), "value");
    code_.count("i", ir::number(0), memory_.length(list, node.span), 1,
                [&](const Expr& i) { memory_.assign(memory_.item(list, i, node.span), value, site(node)); });
    return list;
  }
  if (name == "join") {
    const Value separator = arguments.empty() ? string(",") : memory_.hold(arguments.front(), site(node), "separator");
    std::vector<Value> parts;
    for (Value& element : memory_.elements(std::move(list), node.span))
      parts.insert(parts.end(), {separator, std::move(element)});
    return concatenate({parts.begin() + (parts.empty() ? 0 : 1), parts.end()}, node);
  }
  const auto method =
      syntax::is_one_of(name, "from spreadInto charCodeAt") ? std::nullopt : prelude(Prelude::arrays, name);
  if (!method) {
    refuse(node[0].span, fmt::format("an array has no method '{}' in a kernel", name),
           name == "subarray" ? "use slice, or add an offset to each index" : "write a for loop");
  }
  const bool is_watched = syntax::is_one_of(name, calling_back) && any_option(list, &Value::is<List>);
  const Expr before = is_watched ? memory_.settle(memory_.length(list, node.span), "length") : Expr{};
  arguments.insert(arguments.begin(), list);
  const std::size_t start = code_.block().size();
  Value result = invoke(*method, nullptr, std::move(arguments), node);
  const ir::Block call(code_.block().begin() + static_cast<std::ptrdiff_t>(start), code_.block().end());
  if (const Expr now = is_watched ? memory_.length(list, node.span) : Expr{};
      is_watched && ir::reads_any(now, ir::writes_of(call))) {
    fail_if(code_, ir::not_equal(now, before), node.span,
            fmt::format("the function given to '{}' changes the length of its array", name),
            "write a for loop, or work on a copy");
  }
  return result;
}

Value Lowerer::iterator_of(Value list, const Node& node) {
  if (!is_walked_at_once(node)) {
    refuse(node.span, "in a kernel, an iterator must go straight to for...of, a spread or Array.from",
           fmt::format("make an array of it, as in [...values.{}()]", node[0].text));
  }
  LazyArray view{.source = memory_.hold(std::move(list), site(node[0]), "items"), .is_iterator = true};
  view.convert = [name = node[0].text, own = site(node)](Value element, const Expr& index) -> Value {
    if (name != "entries") return name == "keys" ? scalar(index) : std::move(element);
    return literal_of(Tuple{ir::list_of<Value>(scalar(index), std::move(element))}, own);
  };
  view = follow_source(memory_, std::move(view), node.span);
  // A method, unlike for...of, does not visit what is pushed while it runs.
  if (!node.span.known() && view.length && any_option(view.source, &Value::is<List>))
    view.length = ir::minimum(*view.length, memory_.settle(*view.length, "length"));
  return memory_.offer(std::move(view), site(node));
}

void Lowerer::require_no_holes(const Value& list, const Node& node) {
  const auto has_holes = [&](const Cell& cell, int height) {
    return height <= (list.is<List>() ? 2 : 1) && memory_.inference.holds({Finding::holes, cell.store->site});
  };
  const bool is_literal_with_holes = list.literal && memory_.inference.holds({Finding::holes, *list.literal});
  const char* help =
      "give every element a value first, as in new Array(N).fill(0), or use Array.from({ length: N }, ...)";
  const std::string message =
      fmt::format("this array has an element that was never set, which '{}' would skip", node[0].text);
  if (is_literal_with_holes) refuse(node.span, message, help);
  if (!any_cell(list, has_holes)) return;
  memory_.for_each_element(list, node.span, [&](const Value& element, const Expr& /*index*/) {
    fail_if(code_, memory_.has_tag(element, Tag::undefined, node.span), node.span, message, help);
  });
}

Value Lowerer::iterable(const Node& node) {
  Value value = data(node);
  if (category_of(value) == Category::string) return characters(std::move(value), false, node);
  return memory_.require_present(std::move(value), "the elements", false, node.span);
}

}  // namespace kernelc::lower
