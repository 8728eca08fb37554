// Evaluates the script's classes, so that a constant may hold their instances.
#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {

using syntax::Role;

/// A class means what its text says only if the script changes none of its members.
JsValue Evaluator::class_value(const Node& definition) {
  if (!frames_.empty()) throw unknown(definition.span, "it makes a class inside a function");
  if (const Node* member = syntax::dynamic_member(definition))
    throw unknown(member->span, "its class has a static block or a computed name");
  JsValue value{Made{Made::What::class_, &definition}};
  if (const Unknown doubt = uses_of(definition, value).doubt) throw Unknown(doubt);
  for (const Node* base = base_of(definition); base != nullptr; base = base_of(*base)) {
    if (const Node* member = syntax::repeated_private_member(definition, *base))
      throw unknown(member->span, "its base class has a '{}' too", member->text);
  }
  return value;
}

const Node* Evaluator::base_of(const Node& definition) {
  // A kernel may throw an error of the script's own class. No constant can be one; see instantiate().
  if (definition.children[1] == nullptr || global_path(definition[1]).ends_with("Error")) return nullptr;
  const Node* base = known(constant(definition[1])).class_();
  if (base == nullptr) throw unknown(definition[1].span, "it extends what is no class of the script");
  return base;
}

const Node* Evaluator::inherited(const Node* definition, const std::string& key, Role role, bool is_static) {
  for (; definition != nullptr; definition = base_of(*definition)) {
    if (const Node* found = syntax::find_member(*definition, key, role, is_static)) return found;
    // A member of another role hides those further up.
    for (const Role other : {Role::method, Role::getter, Role::setter, Role::field}) {
      if ((is_static || other != Role::field) && syntax::find_member(*definition, key, other, is_static))
        return nullptr;
    }
  }
  return nullptr;
}

std::optional<JsValue> Evaluator::class_member(const Node* definition, const JsValue& self, const std::string& key) {
  const bool is_static = self.class_() != nullptr;
  if (const Node* field = is_static ? inherited(definition, key, Role::field, true) : nullptr)
    return constant((*field)[0]);
  if (const Node* method = key != "constructor" ? inherited(definition, key, Role::method, is_static) : nullptr)
    return make_function(function_of(*method));
  const Node* getter = inherited(definition, key, Role::getter, is_static);
  if (getter == nullptr) return std::nullopt;
  const std::size_t calls = frames_.size();
  try {
    return call(make_function(function_of(*getter)), {}, *getter, self);
  } catch (const Unknown& why) {
    // In a call, the getter may have written half of what it should.
    if (calls > 0) throw;
    frames_.clear();
    return JsValue{why};
  }
}

JsValue Evaluator::instantiate(const Node& definition, JsValues arguments, const Node& site) {
  JsValue self = make_object();
  self.collection()->class_ = &definition;
  construct(definition, self, std::move(arguments), site);
  return self;
}

void Evaluator::construct(const Node& definition, const JsValue& self, JsValues arguments, const Node& site) {
  const Node* base = base_of(definition);
  if (base == nullptr && definition.children[1] != nullptr) throw unknown(site.span, "it is an error object");
  const Node* constructor = syntax::find_member(definition, "constructor", Role::method);
  if (constructor == nullptr && base != nullptr) construct(*base, self, arguments, site);
  if (constructor == nullptr || base == nullptr) initialise_fields(definition, self, site);
  if (constructor != nullptr &&
      call(make_function((*constructor)[0]), std::move(arguments), site, self).is<Reference>())
    throw unknown(site.span, "its constructor returns an object");
}

void Evaluator::initialise_fields(const Node& definition, const JsValue& self, const Node& site) {
  frames_.push_back({.id = ++frames_made_, .site = &site, .variables = {{nullptr, self}}});
  for (const Node* member : syntax::members_of(definition)) {
    if (member->is_field && !member->is_static)
      self.collection()->set(member->text, storable(evaluate((*member)[0]), member->span));
  }
  frames_.pop_back();
}

/// `super(...)` or `super.method(...)`.
JsValue Evaluator::call_super(const Node& node) {
  const Node* member = syntax::enclosing_member(node);
  const Node* base = member != nullptr ? base_of(*member->parent) : nullptr;
  if (base == nullptr || local(nullptr) == nullptr) throw unknown(node.span, "kernelc does not evaluate this 'super'");
  JsValue self = *local(nullptr);
  if (node[0].kind == Kind::member) {
    const JsValue method = class_member(base, self, node[0].text).value_or(JsValue{});
    return call(method, list(node, 1), node, self);
  }
  construct(*base, self, list(node, 1), node);
  initialise_fields(*member->parent, self, node);
  return self;
}

}  // namespace kernelc::script
