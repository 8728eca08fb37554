#include "script/flow.hpp"

#include <fmt/core.h>

#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

namespace form = syntax::form;
using syntax::is_first_child;

constexpr std::size_t max_steps = 1'000'000;
/// `list = { next: list }` would wrap a value for ever.
constexpr int max_wrappings = 8;
constexpr std::string_view any_key = "\n";
const char* const lost = "it is handed on where kernelc cannot see what changes it";

/// Null for a value that nothing can change.
const void* identity(const Value& value) {
  if (const auto* kernel = value.as<Kernel>()) return kernel->site;
  if (const auto* space = value.as<Namespace>()) return space->module;
  return value.collection();
}

/// Of an argument or an element. After a spread it is unknown, and far down a long list it is not worth counting.
std::optional<std::size_t> position_of(const Node& node) {
  constexpr std::size_t furthest = 256;
  const std::vector<Node*>& siblings = node.parent->children;
  for (std::size_t i = 0; i < furthest && (siblings[i] == nullptr || siblings[i]->kind != Kind::spread); ++i) {
    if (siblings[i] == &node) return i;
  }
  return std::nullopt;
}

std::optional<std::string> index_of(const Node& element) {
  const std::optional<std::size_t> position = position_of(element);
  return position ? std::optional(std::to_string(*position)) : std::nullopt;
}

bool is_fresh(const Node* value) {
  if (value != nullptr && value->kind == Kind::call && callee_name(*value) == "fill")
    return is_fresh(receiver_of(*value));
  return value != nullptr &&
         (value->kind == Kind::array || value->kind == Kind::object || callee_name(*value) == "Array");
}

}  // namespace

Flow::Flow(const Project& project, const std::unordered_set<const Node*>* kernel_sites)
    : project_(project), guesses_(project, {.is_trusting = true, .kernel_sites = kernel_sites}) {}

void Flow::mark_changes(const Node& expression, const Value& value) {
  const Binding* binding = expression.binding;
  if (binding != nullptr && binding->declaration == &expression) {
    bind(expression, value);
  } else if (project_.module_of(expression).whole == &expression) {
    exported(expression, std::nullopt, value);
  }
  follow(expression, value);
  finish(value, expression);
}

const Flow::Uses& Flow::uses_of_kernel(const Node& site) {
  const auto [slot, is_first] = kernel_uses_.try_emplace(&site);
  if (is_first) {
    follow(site, {Kernel{&site}});
    slot->second = finish({Kernel{&site}}, site);
  }
  return slot->second;
}

const Node* Flow::write_to_export(const Module& module, const std::string& name) {
  const auto [slot, is_first] = export_writes_.try_emplace(&module);
  std::map<Key, const Node*>& writes = slot->second;
  if (is_first) {
    const Value all{Namespace{&module}};
    exported(*module.program, std::nullopt, all);
    for (const Node* use : finish(all, *module.program).nodes) {
      if (use->kind == Kind::call) writes.emplace(std::nullopt, use);
      if (syntax::is_written(*use)) writes.emplace(literal_key(*use), use);
    }
  }
  const auto write = writes.contains(name) ? writes.find(name) : writes.find(std::nullopt);
  return write == writes.end() ? nullptr : write->second;
}

/// Takes all the steps that are pending, and leaves the state ready for another value.
Flow::Uses Flow::finish(const Value& value, const Node& origin) {
  while (!pending_.empty() && seen_.size() < max_steps) {
    const auto [node, flowing] = std::move(pending_.back());
    pending_.pop_back();
    step(*node, flowing);
  }
  if (!pending_.empty()) escape(value, origin, lost);
  pending_.clear();
  seen_.clear();
  kept_.clear();
  wrappings_.clear();
  return std::exchange(uses_, {});
}

bool Flow::is_new(const Node& node, const Value& value) {
  if (identity(value) == nullptr || !seen_.emplace(&node, identity(value)).second) return false;
  kept_.push_back(value);
  return true;
}

void Flow::follow(const Node& expression, const Value& value) {
  if (is_new(expression, value)) pending_.emplace_back(&expression, value);
}

void Flow::step(const Node& node, const Value& value) {
  const Node& parent = *node.parent;
  const bool is_first = is_first_child(node);
  switch (parent.kind) {
    case Kind::member:
    case Kind::index:
      if (is_first) access(parent, value);
      return;
    case Kind::call:
    case Kind::new_:
      if (is_first && value.is<Kernel>()) uses_.nodes.push_back(&parent);
      if (!is_first) pass(parent, position_of(node), value);
      return;
    case Kind::declarator:
      if (!is_first) bind(parent[0], value);
      return;
    case Kind::assign:
      if (is_first) return;
      bind(parent[0], value);
      return follow(parent, value);
    case Kind::for_of:
      if (is_first) return;
      for (const Value& item : parts_of(value, std::nullopt)) {
        bind(parent[0].kind == Kind::declaration ? parent[0][0][0] : parent[0], item);
      }
      return;
    case Kind::binary:
      if (among(parent.text, {"&&", "||", "??"})) follow(parent, value);
      return;
    case Kind::conditional:
    case Kind::sequence:
      if (!is_first) follow(parent, value);
      return;
    case Kind::array:
    case Kind::property:
    case Kind::spread: return step_into_literal(node, value);
    case Kind::return_:
      if (const Node* function = syntax::enclosing_function(parent)) returned(*function, value);
      return;
    case Kind::function:
      if (is_first) returned(parent, value);
      return;
    case Kind::other: return step_into_other(node, value);
    default: return;
  }
}

void Flow::step_into_literal(const Node& node, const Value& value) {
  const Node& parent = *node.parent;
  if (parent.kind == Kind::array) return follow(parent, wrap(index_of(node), value, node));
  const Node& whole = *parent.parent;
  if (parent.kind == Kind::spread) {
    if (whole.kind == Kind::array || whole.kind == Kind::object)
      return follow(whole, copy_of(value, whole.kind == Kind::object));
    if (whole.kind == Kind::function) return;
    for (const Value& item : parts_of(value, std::nullopt)) pass(whole, std::nullopt, item);
  } else if (whole.kind == Kind::object) {
    if (is_first_child(node)) follow(whole, wrap(literal_key(parent), value, node));
  } else if (whole.is(form::export_list)) {
    exported(parent, parent.text, value);
  } else if (!whole.is(form::import)) {
    store(parent, value);
  }
}

void Flow::step_into_other(const Node& node, const Value& value) {
  const Node& parent = *node.parent;
  if (parent.is(form::await) || parent.is(form::optional_chain)) {
    follow(parent, value);
  } else if (parent.is(form::export_default)) {
    exported(parent, "default", value);
  } else if (!parent.is(form::template_string) && !parent.is(form::for_in)) {
    escape(value, node, lost);
  }
}

void Flow::access(const Node& node, const Value& value) {
  const Key key = literal_key(node);
  Collection* collection = value.collection();
  if (collection == nullptr) {
    uses_.nodes.push_back(&node);
    if (key && is_setter(*key) && syntax::is_callee(node)) follow(*node.parent, value);
    return;
  }
  const bool is_view = collection->element && key == "buffer";
  if (syntax::is_written(node) || is_view) {
    const Unknown why = unknown(node.span, "the script changes it");
    if (key && !collection->is_array) {
      collection->changed_keys.try_emplace(*key, why);
    } else {
      if (!collection->changed) collection->changed = why;
      collection->is_overwritten = true;
    }
    return;
  }
  for (const Value& part : parts_of(value, key)) follow(node, part);
  if (syntax::is_callee(node)) call_method(*node.parent, value);
}

void Flow::bind(const Node& target, const Value& value) {
  if (target.kind == Kind::assign) return bind(target[0], value);
  if (target.kind == Kind::member || target.kind == Kind::index) return store(target, value);
  if (target.kind == Kind::identifier) {
    const Binding* binding = target.binding;
    for (const Node* use : binding != nullptr ? binding->references : project_.uses(target.text).globals) {
      if (!syntax::is_written(*use)) follow(*use, value);
    }
    if (binding == nullptr || binding->scope->kind != Kind::program) return;
    const Module& module = project_.module_of(*binding->scope);
    const auto found = module.exports.find(binding->name);
    if (found != module.exports.end() && found->second == binding->declaration)
      exported(*binding->scope, binding->name, value);
    return;
  }
  for (const Node* part : target.children) {
    if (part == nullptr) continue;
    if (part->kind == Kind::spread) {
      bind((*part)[0], copy_of(value, target.kind == Kind::object));
      continue;
    }
    const bool is_field = part->kind == Kind::property;
    for (const Value& item : parts_of(value, is_field ? literal_key(*part) : index_of(*part)))
      bind(is_field ? (*part)[0] : *part, item);
  }
}

/// Into a member, an element or a class's field.
void Flow::store(const Node& target, const Value& value) {
  const Key key = literal_key(target);
  if (global_path(target) == "module.exports") {
    for (const Node* use : project_.uses("exports").members) {
      if (global_path(*use) == "module.exports" && &project_.module_of(*use) == &project_.module_of(target))
        follow(*use, value);
    }
    return exported(target, std::nullopt, value);
  }
  const bool is_field = target.kind == Kind::property;
  const Binding* holder = is_field ? nullptr : target[0].binding;
  if (holder != nullptr && !holder->reassigned && is_fresh(holder->value))
    return follow(*holder->value, wrap(key, value, target));

  if (key && !is_field && is_exports(target[0])) {
    exported(target, key, value);
  } else {
    escape(value, target, "it is stored where the script may change it");
  }
  if (target.kind == Kind::index) return;
  const Project::Uses& uses = project_.uses(target.text);
  for (const Node* member : uses.stores.size() == 1 ? uses.members : project_.field(target).members) {
    if (!syntax::is_written(*member)) follow(*member, value);
  }
  if (is_field || !is_global_object(target[0])) return;
  for (const Node* use : uses.globals) follow(*use, value);
}

/// With no name, the value is all of the module's exports.
void Flow::exported(const Node& site, const Key& name, const Value& value) {
  const Value all = name ? wrap(name, value, site) : value;
  const Module& module = project_.module_of(site);
  // The default import of a CommonJS module is all of it.
  const bool is_default_too = value.is<Namespace>() ? !module.exports.contains("default") : name != "default";
  for (const Node* importer : module.importers) {
    if (importer->kind == Kind::call) {
      follow(*importer, all);
      continue;
    }
    if (importer->is(form::export_list) && importer->children.size() == 1 && is_new(*importer, all)) {
      exported(*importer, std::nullopt, all);
    }
    for (std::size_t i = 1; i < importer->children.size(); ++i) {
      const Node& specifier = (*importer)[i];
      const bool is_import = importer->is(form::import);
      const std::string& wanted = is_import ? specifier.text : specifier[0].text;
      std::vector<Value> taken = parts_of(all, wanted);
      if (wanted == "*" || (wanted == "default" && is_default_too)) taken.push_back(all);
      for (const Value& part : taken) {
        if (is_import) bind(specifier[0], part);
        if (!is_import && is_new(specifier, part)) exported(specifier, specifier.text, part);
      }
    }
  }
}

Value Flow::wrap(const Key& key, const Value& value, const Node& at) {
  const int depth = wrappings_[value.collection()] + 1;
  if (depth > max_wrappings) {
    escape(value, at, lost);
    return {};
  }
  Value wrapper = make_object();
  wrapper.collection()->set(key.value_or(std::string(any_key)), value);
  wrappings_[wrapper.collection()] = depth;
  kept_.push_back(wrapper);
  return wrapper;
}

Value Flow::copy_of(const Value& value, bool keeps_keys) {
  const Collection* source = value.collection();
  if (source == nullptr) return {};
  Value copy = make_object();
  for (std::size_t i = 0; i < source->items.size(); ++i) {
    if (identity(source->items[i]) == nullptr) continue;
    copy.collection()->keys.emplace_back(keeps_keys ? source->key(i) : std::string(any_key));
    copy.collection()->items.push_back(source->items[i]);
  }
  if (copy.collection()->items.empty()) return {};
  // A copy of a stand-in is that stand-in, or `list = [...list]` would be followed for ever.
  const bool is_stand_in = !source->is_shared && source->keys == copy.collection()->keys;
  return is_stand_in ? value : copy;
}

std::vector<Value> Flow::parts_of(const Value& value, const Key& key) {
  std::vector<Value> parts;
  const Collection* collection = value.collection();
  if (collection == nullptr) return parts;
  const auto add = [&](const Value& item) {
    if (identity(item) != nullptr) parts.push_back(item);
  };
  if (!key || (!collection->is_array && collection->find(std::string(any_key)))) {
    std::ranges::for_each(collection->items, add);
  } else if (const std::optional<std::size_t> position = collection->find(*key)) {
    add(collection->items[*position]);
  }
  return parts;
}

void Flow::escape(const Value& value, const Node& at, const std::string& reason) {
  const Unknown why = unknown(at.span, reason);
  uses_.escapes = true;
  for_each_collection(value, [&](Collection& collection) {
    if (!collection.changed) collection.changed = why;
    return !std::exchange(collection.has_escaped, true);
  });
}

}  // namespace kernelc::script
