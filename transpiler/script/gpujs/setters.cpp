// Finds the values that a script gives to a kernel's settings: in its object, chained onto it, and set later.
//
//   const k = gpu.createKernel(f, { output: [2] });  k.setOutput([3]);  if (big) k.setOutput([4]);    gives [3], [4]
#include <algorithm>
#include <tuple>

#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

/// A stored kernel may come out of its object by another way than its name: `for (const k of Object.values(this))`.
/// So may any kernel out of its GPU's list. Then each setting of what may be a kernel counts.
void add_strays(const Project& project, Runnable& kernel) {
  const auto is_gpus = [&](const Node* list) { return kernel.evaluator->constant((*list)[0]).is<Gpu>(); };
  if (!kernel.uses.is_stored && std::ranges::none_of(project.name("kernels").members, is_gpus)) return;
  for (const char* name : {"setOutput", "setDimensions", "setConstants", "setGraphical", "constants"}) {
    for (const Node* member : project.name(name).members) {
      const Node& object = (*member)[0];
      const bool is_named = object.kind == Kind::member && !project.name(object.text).stores.empty();
      if (!is_named && object.kind != Kind::this_ && kernel.evaluator->constant(object).is<Unknown>())
        kernel.uses.nodes.push_back(member);
    }
  }
}

/// Whether a call that stands between the kernel's making and a setter may run the kernel by some other name.
bool may_run_before(const Runnable& kernel, const Node& setter) {
  const Node* function = enclosing_function(*kernel.site);
  const auto runs_indirectly = [&](const Node* use) {
    return use->kind == Kind::call ? enclosing_function(*use) != function
                                   : is_one_of(use->text, "call apply bind run exec");
  };
  const Node* scope = kernel.site;
  while (scope->parent != nullptr && !scope->span.contains(setter.span)) scope = scope->parent;
  return std::ranges::any_of(kernel.uses.nodes, runs_indirectly) && syntax::any_node(*scope, [&](const Node& node) {
           return node.kind == Kind::call && node.span.begin >= kernel.site->span.end &&
                  node.span.end <= setter.span.begin && !is_setter(callee_name(node)) &&
                  enclosing_function(node) == function;
         });
}

}  // namespace

void find_uses(const Project& project, Runnable& kernel) {
  const Node& site = *kernel.site;
  const Value self{Kernel{&site}};
  kernel.uses =
      follow(project, kernel.evaluator->callees(), *kernel.make, self, &site != kernel.make ? &site : nullptr);
  add_strays(project, kernel);
  const Span chain = end_of_chain(*kernel.make).span;
  const auto is_chained = [&](const Node* use) { return chain.contains(use->span) && use->span.begin == chain.begin; };
  std::ranges::sort(kernel.uses.nodes, {},
                    [&](const Node* use) { return std::tuple(!is_chained(use), use->span.file, use->span.end); });

  const Node* block = site.parent;
  while (block->parent != nullptr && block->kind != Kind::block && block->kind != Kind::function) block = block->parent;
  for (const Node* use : kernel.uses.nodes) {
    const bool follows = block->span.contains(use->span) && use->span.end > site.span.end;
    if (follows && use->kind == Kind::call && enclosing_function(*use) == enclosing_function(site)) break;
    // A use only may be of this kernel, as in `(big ? a : b).setOutput(size)`.
    if (is_chained(use) || (follows && runs_surely(*use, *block, site.span.end) &&
                            strictly_equal(kernel.evaluator->constant((*use)[0]), self)))
      kernel.sure_uses.insert(use);
  }
}

std::vector<Given> values_of(const Project& project, const Runnable& kernel, const std::string& name) {
  Evaluator& evaluator = *kernel.evaluator;
  std::vector<Given> values;
  const std::string_view maker = callee_name(*kernel.make);
  if (const Node* object =
          maker == "combineKernels" ? nullptr : argument(*kernel.make, maker == "createKernelMap" ? 2 : 1)) {
    const Value all = evaluator.constant(*object);
    Value value = all.is_nullish() ? all : evaluator.field(all, name, object->span);
    // "dimensions" is the old name of "output".
    if (value.is_nullish() && name == "output" && all.is<Reference>()) value = all.collection()->get("dimensions");
    if (!value.is_nullish()) values.push_back({value, object->span, true});
  }
  const std::string setter = "set" + std::string(1, static_cast<char>(name[0] - 'a' + 'A')) + name.substr(1);
  for (const Node* use : kernel.uses.nodes) {
    if (!is_callee(*use) || (use->text != setter && (name != "output" || use->text != "setDimensions"))) continue;
    const Node& value = use->parent->children.size() > 1 ? (*use->parent)[1] : *use;
    const bool is_sure = kernel.sure_uses.contains(use);
    if (is_sure && !may_run_before(kernel, *use))
      std::erase_if(values, [](const Given& earlier) { return earlier.is_sure; });
    values.push_back({evaluator.constant(value), value.span, is_sure});
  }

  // `kernel.constants` is the very object that it was given, and `kernel.output` is an array whatever it was given.
  Unknown doubt = kernel.uses.doubt;
  for (const Node* use : kernel.uses.nodes) {
    if ((use->kind != Kind::member && use->kind != Kind::index) || literal_key(*use) != name) continue;
    if (is_written(*use)) doubt = unknown(use->span, "the script changes it");
    for (std::size_t i = 0; i <= values.size(); ++i) {
      const Value held = i < values.size() && values[i].value.is<Reference>() ? values[i].value : make_array();
      if (const Unknown change = follow(project, evaluator.callees(), *use, held).doubt) doubt = change;
    }
  }
  if (kernel.uses.doubt && name == "constants")
    for (const Given& given : values) mark_escaped(given.value, doubt);
  if (doubt) values.push_back({{doubt}, doubt->span});
  return values;
}

}  // namespace kernelc::script
