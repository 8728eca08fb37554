// Lowerer: strings. A kernel knows all its strings before it runs, so one is only a number that says which it is.
#include "lower/lowerer.hpp"
#include "syntax/unicode.hpp"

namespace kernelc::lower {
namespace {

/// A character past U+FFFF is two units.
std::vector<char32_t> utf16_units(std::string_view text) {
  std::vector<char32_t> units;
  while (!text.empty()) {
    const char32_t c = syntax::take_character(text);
    if (c > 0xffff) units.push_back(0xd800 + ((c - 0x10000) >> 10));
    units.push_back(c > 0xffff ? 0xdc00 + (c & 0x3ff) : c);
  }
  return units;
}

}  // namespace

Scalar Lowerer::string(const std::string& text) {
  return tagged(ir::number(memory_.inference.intern(text)), Tag::string);
}

std::optional<std::string> Lowerer::known_string(const Value& value) {
  const bool is_string = value.is<Scalar>() && category_of(value) == Category::string;
  const auto number = is_string ? memory_.constant_value(value.as<Scalar>()->expr) : std::nullopt;
  return number >= 0 ? std::optional(memory_.inference.string_at(*number)) : std::nullopt;
}

Value Lowerer::characters(Value text, bool as_numbers, const Node& node) {
  const auto table_of = [&](const std::string& known) {
    const auto [table, is_new] = characters_.try_emplace({known, as_numbers});
    if (!is_new) return table->second;
    Constant units{.kind = Constant::Kind::array};
    for (const char32_t unit : utf16_units(known)) {
      if (!as_numbers && unit >= 0xd800 && unit < 0xe000)
        refuse(node.span, "a kernel cannot take apart a string that has a character past U+FFFF", "use charCodeAt");
      units.items.push_back(as_numbers ? Constant::of(static_cast<double>(unit))
                                       : Constant::string(syntax::to_utf8(unit)));
    }
    return table->second = outer_.value_of(std::make_shared<const Constant>(std::move(units)), "text", node);
  };
  if (const auto known = known_string(text)) return table_of(*known);
  const Scalar held = as_scalar(memory_.hold(std::move(text), site(node), "text"), node.span);
  fail_if(
      code_,
      !held.tags[Tag::string] || (memory_.tracks_absence() ? memory_.is_absent(held, node.span) : ir::boolean(false)),
      node.span, "this takes the characters of what is not a string", "test the value first");
  Choice choice{held.expr};
  for (const std::string& known : memory_.inference.strings()) choice.parts.push_back(table_of(known));
  return choice;
}

Value Lowerer::call_on_scalar(Value subject, const Node& node) {
  const std::string& name = node[0].text;
  subject = memory_.hold(std::move(subject), site(node[0]), "subject");
  std::vector<Value> arguments = data_list(node, 1);
  if (name == "toString" && arguments.empty()) return concatenate({subject}, node);
  if (name == "toFixed") {
    const auto decimals = arguments.empty() ? 0 : memory_.constant_value(to_number(arguments.front(), node.span));
    if (!(decimals >= 0 && decimals <= 100)) refuse(node.span, "toFixed needs a constant from 0 to 100 here");
    return Text{{{.value = 0, .decimals = static_cast<int>(*decimals)}},
                {scalar(to_number(std::move(subject), node.span))}};
  }
  if (category_of(subject) == Category::number && as_scalar(subject, node.span).tags[Tag::string].is(0))
    refuse(node[0].span, fmt::format("{} has no method '{}' in a kernel", describe(subject), name));
  if (name != "charCodeAt" && name != "at")
    refuse(node[0].span, fmt::format("{} has no method '{}' in a kernel", describe(subject), name),
           "use its length, an index, at or charCodeAt");
  arguments.insert(arguments.begin(), characters(std::move(subject), name == "charCodeAt", node));
  return call_prelude(Prelude::arrays, name, std::move(arguments), node);
}

/// `table[kind]`, for a string that is known only at run time.
Value Lowerer::field_by_string(Value object, const Value& key, const Node& node) {
  object = memory_.hold(std::move(object), site(node), "object");
  const auto* record = object.as<Record>();
  if (record == nullptr || record->class_ || !record->unusable.empty())
    refuse(node.span, "only a plain object can be indexed by a string that is chosen at run time", "use a switch");
  const Expr name = memory_.settle(as_scalar(key, node[1].span).expr, "key");
  Choice choice{ir::number(static_cast<double>(record->keys.size())), record->parts};
  for (std::size_t i = 0; i < record->keys.size(); ++i)
    choice.selector = ir::select(ir::equal(name, string(record->keys[i]).expr), ir::number(static_cast<double>(i)),
                                 std::move(choice.selector));
  choice.selector = memory_.settle(std::move(choice.selector), "which");
  choice.parts.emplace_back(undefined());
  return choice;
}

}  // namespace kernelc::lower
