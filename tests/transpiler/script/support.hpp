// Shows, as text, what a script gives its kernels.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "script/program.hpp"
#include "support/catch.hpp"
#include "syntax/walk.hpp"

namespace kernelc::test {

using Files = std::map<std::string, std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

inline Script script_of(const std::string& text, const Files& others = {}, const std::string& name = "k.js") {
  return Script({{name, text}}, [&](const std::string& path) {
    return others.contains(path) ? std::optional(others.at(path)) : std::nullopt;
  });
}

inline std::string shown(const Constant& value) {
  if (value.kind == Constant::Kind::number) return fmt::format("{}", value.number);
  if (value.kind == Constant::Kind::boolean) return value.number != 0 ? "true" : "false";
  std::vector<std::string> items;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    items.push_back((value.keys.empty() ? "" : value.keys[i] + ":") + shown(value.items[i]));
  }
  if (value.kind == Constant::Kind::object) return fmt::format("{{{}}}", fmt::join(items, ","));
  return fmt::format("{}[{}]", value.element ? info(*value.element).name : "", fmt::join(items, ","));
}

/// A value, a function's text, a native's signature, "? reason" or "nothing".
inline std::string shown(const Script& script, const std::optional<script::Outer>& outer) {
  if (!outer) return "nothing";
  if (const auto* value = std::get_if<std::shared_ptr<const Constant>>(&*outer)) return shown(**value);
  if (const auto* problem = std::get_if<script::NotConstant>(&*outer)) return "? " + problem->reason;
  if (const auto* node = std::get_if<const syntax::Node*>(&*outer))
    return std::string(script.program().sources().text((*node)->span));
  const script::NativeFunction& native = *std::get<const script::NativeFunction*>(*outer);
  const auto type = [](auto t) { return fmt::format("{}{}", "fib"[static_cast<int>(t.scalar)], t.lanes); };
  std::string text = type(native.result) + " " + native.name;
  for (const auto parameter : native.parameters) text += " " + type(parameter);
  return text;
}

/// What the kernel's `return NAME` or `return NAME(...)` means.
inline std::optional<script::Outer> returned_by(const Script& script, const std::string& kernel = "k") {
  const Entry& entry = script.find(kernel);
  const syntax::Node& body = (*script.program().definition(entry).function)[0];
  const syntax::Node& value = body.kind == syntax::Kind::block ? (*body.children.back())[0] : body;
  return script.program().outer(entry, value.kind == syntax::Kind::call ? value[0] : value);
}

/// The value of `v` in a kernel that follows `text`.
inline std::string value_of_v(const std::string& text, const Files& others = {}) {
  const Script script = script_of(text + "\n;function k() { return v; }", others);
  return shown(script, returned_by(script));
}

}  // namespace kernelc::test
