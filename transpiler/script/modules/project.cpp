// Indexes a project's modules: their exports, their calls, and the uses of each name.
#include "script/modules/project.hpp"

#include <span>

namespace kernelc::script {
namespace {

/// The name of the class that an expression may be, or be an instance of. An import most often keeps that name.
std::string class_of(const Node& node) {
  if (is_class(node)) return node.children[0] != nullptr ? node[0].text : "class";
  if (node.kind == Kind::this_) {
    const Node& owner = owner_of_this(node);
    return class_of(owner.kind == Kind::function && owner.parent->kind == Kind::property ? *owner.parent->parent
                                                                                         : owner);
  }
  if (node.binding == nullptr || node.binding->reassigned) return "";
  if (node.binding->value != nullptr && node.binding->value->kind == Kind::new_) return (*node.binding->value)[0].text;
  return node.binding->kind == Binding::Kind::other ? node.text : "";
}

/// Whether a name makes code out of text, or hands on the global object and so every `var`.
bool hides_uses(const Node& name) {
  const Node& parent = *name.parent;
  if (is_global_object(name)) return parent.kind != Kind::member && parent.kind != Kind::unary && parent.text != "in";
  const Node* first = !callee_name(parent).empty() && &parent[0] == &name ? argument(parent, 0) : nullptr;
  if (first == nullptr || name.text == "eval") return name.text == "eval";
  const bool takes_text =
      first->kind == Kind::string || first->kind == Kind::binary || first->is(form::template_string);
  return is_one_of(name.text, "Function constructor") || (takes_text && is_one_of(name.text, "setTimeout setInterval"));
}

void index_store(Project& project, const Node& object, const std::string& key, const Node* value) {
  // `this.kernel = null` only clears the place.
  if (value == nullptr || !(value->is("null") || is_placeholder(*value)))
    project.names[key].stores.push_back({&object, value});
  const bool is_window = is_global_object(object);
  if (is_window ? !key.empty() : !global_path(object).empty())
    project.replaced.insert((is_window ? "" : global_path(object)) + "." + key);
}

void index_member(Project& project, SourceModule& module, const Node& member) {
  const std::string key = literal_key(member);
  const Node& parent = *member.parent;
  project.names[key].members.push_back(&member);
  if (hides_uses(member) && (is_global_object(member[0]) || (key == "constructor" && member[0].kind != Kind::this_)))
    project.unseen_code.push_back(&member);
  if (!is_written(member)) return;
  const Node* value = parent.kind == Kind::assign && parent.text == "=" ? &parent[1] : nullptr;
  index_store(project, member[0], key, value);

  const bool is_named_export = is_exports(member[0]) && (member[0].kind == Kind::member || !module.has_lost_exports);
  if (is_exports(member)) {
    module.whole = module.whole == nullptr && value != nullptr ? value : &member;
    module.exports.clear();
  } else if (is_named_export && value != nullptr && !is_placeholder(*value)) {
    module.exports.try_emplace(key, value);
    module.is_commonjs = true;
  }
}

void index_name(Project& project, SourceModule& module, const Node& node) {
  NameUses& own = project.names[node.text];
  own.is_variable = true;
  if (const Binding* binding = node.binding) {
    if (binding->declaration == &node && node.parent->kind == Kind::property)
      project.names[node.parent->text].destructured.push_back(&node);
    if (binding->scope == binding->value) own.recursions.push_back(&node);
    if (binding->kind == Binding::Kind::other && binding->reassigned) own.globals.push_back(&node);
    return;
  }
  own.globals.push_back(&node);
  if (is_written(node)) project.replaced.insert("." + node.text);
  if (is_one_of(node.text, "module exports")) module.own_exports.push_back(&node);
  if (hides_uses(node)) project.unseen_code.push_back(&node);
  if (node.text != "require" || !is_callee(node)) return;
  module.is_classic = false;
  if (const Node* path = argument(*node.parent, 0); path && path->kind != Kind::string) project.computed_require = path;
}

void index_export_list(const Project& project, SourceModule& module, const Node& list) {
  if (list.children.size() == 1 && project.imported.contains(&list))
    module.re_exports.push_back(project.imported.at(&list));
  for (const Node* part : std::span(list.children).subspan(1))
    module.exports[part->text] = list.children[0] == nullptr ? part->children[0] : part;
}

void index_export(SourceModule& module, const Node& statement) {
  const Node& value = statement[0];
  const bool has_name = value.kind == Kind::function_declaration || value.is(form::class_declaration);
  const Node* name = has_name ? value.children[0] : nullptr;
  if (statement.is(form::export_default)) {
    module.exports["default"] = name != nullptr ? name : &value;
  } else if (name != nullptr) {
    module.exports[name->text] = name;
  } else if (value.kind == Kind::declaration) {
    for (const Node* declarator : value.children)
      syntax::for_each_target(*declarator->children[0], [&](const Node& one) { module.exports[one.text] = &one; });
  }
}

/// Classes, `with`, imports and exports.
void index_other(Project& project, SourceModule& module, const Node& node) {
  if (node.is("with_statement")) project.unseen_code.push_back(&node);
  if (node.is("super")) project.names["this"].globals.push_back(&node);
  if (is_class(node)) project.names[class_of(*project.classes.emplace_back(&node))].is_class = true;
  if (is_class(node) && node.children[1] != nullptr)
    syntax::walk(*node.children[1], [&](const Node& base) { project.names[base.text].is_base = true; });
  if (node.is(form::import) || node.text.starts_with("export_")) module.is_classic = false;
  if (node.parent != module.program) return;  // An `export` further in is a TypeScript namespace's.
  if (node.is(form::export_list)) index_export_list(project, module, node);
  if (node.is(form::export_default) || node.is(form::export_declaration)) index_export(module, node);
}

}  // namespace

void Project::index(SourceModule& module) {
  const auto sets_exports = [](const Node& node) { return node.kind == Kind::assign && is_exports(node[0]); };
  syntax::walk(*module.program, [&](const Node& node) {
    names.try_emplace(node.text);
    switch (node.kind) {
      case Kind::identifier: return index_name(*this, module, node);
      case Kind::member:
      case Kind::index: return index_member(*this, module, node);
      case Kind::other: return index_other(*this, module, node);
      case Kind::this_: return names["this"].globals.push_back(&node);
      case Kind::function: names[function_name(node)].is_function = true; break;
      case Kind::call:
        calls.push_back(&node);
        if (node.children.size() > 2 &&
            is_one_of(global_path(node[0]), "Object.assign Object.defineProperty Reflect.set"))
          index_store(*this, node[1], node[2].kind == Kind::string ? node[2].text : "", nullptr);
        break;
      case Kind::property:
        if (is_class(*node.parent)) index_store(*this, *node.parent, literal_key(node), &node[0]);
        break;
      default:
        if (sets_exports(node)) module.has_lost_exports = !sets_exports(*node.parent) && !sets_exports(node[1]);
    }
  });
}

const SourceModule& Project::module_of(const Node& node) const {
  const Node* root = &node;
  while (root->parent != nullptr) root = root->parent;
  return *by_program.at(root);
}

const NameUses& Project::name(const std::string& text) const {
  static const NameUses none;
  return names.contains(text) ? names.at(text) : none;
}

bool Project::is_replaced(const std::string& object, std::string_view key) const {
  return replaced.contains(object + "." + std::string(key)) || replaced.contains(object + ".");
}

std::vector<const Node*> Project::references(const Node& variable) const {
  const Binding* binding = variable.binding;
  std::vector<const Node*> all = binding != nullptr ? binding->references : std::vector<const Node*>();
  const auto may_be_it = [&](const Node* global) { return binding == nullptr || global->binding != nullptr; };
  std::ranges::copy_if(name(variable.text).globals, std::back_inserter(all), may_be_it);
  const bool is_lexical = binding && (binding->kind == Binding::Kind::let || binding->kind == Binding::Kind::const_);
  const auto is_windows = [](const Node* member) { return is_global_object((*member)[0]); };
  if (binding == nullptr || (binding->scope->kind == Kind::program && !is_lexical))
    std::ranges::copy_if(name(variable.text).members, std::back_inserter(all), is_windows);
  return all;
}

const Node* Project::unseen_use(const Node& variable) const {
  const Binding* binding = variable.binding;
  const bool is_shared = !binding || (binding->scope->kind == Kind::program && module_of(*binding->scope).is_classic);
  const auto found = std::ranges::find_if(unseen_code, [&](const Node* code) {
    if (code->is("with_statement")) return code->span.contains(variable.span);
    if (is_global_object(*code)) return is_shared && (binding == nullptr || binding->kind == Binding::Kind::var);
    return is_shared || (is_global(*code, "eval") && binding->scope->span.contains(code->span));
  });
  return found == unseen_code.end() ? nullptr : *found;
}

std::vector<const Node*> Project::uses_in(const Node& function, const std::string& word) const {
  std::vector<const Node*> uses;
  std::ranges::copy_if(name(word).globals, std::back_inserter(uses), [&](const Node* use) {
    return function.span.contains(use->span) && &owner_of_this(*use) == &function;
  });
  return uses;
}

bool Project::are_apart(const Node& a, const Node& b) const {
  const NameUses& one = name(class_of(a));
  const NameUses& other = name(class_of(b));
  return &one != &other && one.is_class && other.is_class && !one.is_base && !other.is_base;
}

const Node* Project::only_value_of(const Node& member, bool is_own) const {
  const Node& object = member[0];
  const auto is_here = [&](const FieldStore& store) {
    if (is_own) return object.binding != nullptr && store.object->binding == object.binding;
    return name(class_of(object)).is_class && name(class_of(*store.object)).is_class &&
           !are_apart(object, *store.object);
  };
  std::vector<FieldStore> stores = name(member.text).stores;
  std::erase_if(stores, [&](const FieldStore& store) { return are_apart(object, *store.object); });
  const bool is_only = stores.size() == 1 && is_here(stores[0]) && std::ranges::none_of(name("").stores, is_here);
  return is_only ? stores[0].value : nullptr;
}

}  // namespace kernelc::script
