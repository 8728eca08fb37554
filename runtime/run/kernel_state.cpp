#include "run/kernel_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::runtime {

namespace {

/// "KERNEL.NAME" as its two parts. The first is empty for a plain name.
std::pair<std::string, std::string> split_key(const std::string& key) {
  const auto dot = key.rfind('.');
  if (dot == std::string::npos) return {"", key};
  return {key.substr(0, dot), key.substr(dot + 1)};
}

void check_result_type(Element element) {
  if (element != Element::f16 && element != Element::unorm8) return;
  throw ArgumentError(fmt::format("a result cannot be {}; choose f32, f64 or an integer type", info(element).name));
}

Constant as_constant(const ConstantValue& value) {
  const auto* array = std::get_if<HostArray>(&value.value);
  return array != nullptr ? constant_of(*array) : std::get<Constant>(value.value);
}

}  // namespace

KernelState::KernelState(const std::shared_ptr<DeviceState>& device, Script script, KernelOptions options)
    : script_(std::move(script)),
      options_(std::move(options)),
      entry_(script_.find(options_.kernel)),
      shaders_(device) {
  if (options_.result) check_result_type(*options_.result);
  for (const auto& [output, element] : options_.results) check_result_type(element);
  if (options_.capacity < 1)
    throw ArgumentError(fmt::format("a capacity must be at least 1, not {}", options_.capacity));
  for (const auto& [key, value] : options_.constants) {
    const std::string kernel = split_key(key).first;
    if (!kernel.empty() && std::ranges::count(script_.entries(), kernel, &Entry::name) == 0) {
      throw ArgumentError(fmt::format("the constant '{}' is for a kernel '{}', which the script lacks", key, kernel));
    }
  }
  if (entry_.kind == Entry::Kind::pipeline) {
    for (const auto& [name, key] : constants_for(entry_)) {
      pipeline_constants_[name] = as_constant(options_.constants.at(key));
    }
  }
  // The caller may change an array's bytes once the kernel is made, so they are read now.
  for (auto& [key, value] : options_.constants) {
    const auto* array = std::get_if<HostArray>(&value.value);
    const bool is_bound = array != nullptr && array->size() > max_inline_constant;
    if (is_bound) uploaded_[key] = Access::device(device).upload(*array);
    if (array != nullptr) value = is_bound ? Constant() : constant_of(*array);
  }
}

/// The key in the options of each constant that reaches an entry. One that names the entry hides one that does not.
std::map<std::string, std::string> KernelState::constants_for(const Entry& entry) const {
  std::map<std::string, std::string> keys;
  for (const auto& [key, value] : options_.constants) {
    const auto [kernel, name] = split_key(key);
    if (kernel.empty() ? !keys.contains(name) : kernel == entry.name) keys[name] = key;
  }
  return keys;
}

const Member& KernelState::member(const Entry& kernel) {
  const std::lock_guard lock(mutex_);
  for (auto [each, end] = members_.equal_range(kernel.index); each != end; ++each) {
    const auto& own = each->second.shaders->entry().constants;
    if (own && kernel.constants ? *own == *kernel.constants : own == kernel.constants) return each->second;
  }

  Member member;
  Signature signature{.result = options_.result,
                      .results = options_.results,
                      .precision = options_.precision,
                      .bounds = options_.bounds,
                      .turn_limit = options_.turn_limit,
                      .capacity = options_.capacity,
                      .traps_nan = options_.trap_nan};
  for (const auto& [name, key] : constants_for(kernel)) {
    if (kernel.constants && kernel.constants->contains(name)) continue;
    if (options_.constant_headers.contains(key)) signature.constant_headers[name] = options_.constant_headers.at(key);
    if (const auto array = uploaded_.find(key); array != uploaded_.end()) {
      signature.bound_constants[name] = Access::state(array->second)->object->refine(Argument(array->second).type());
      member.bound_constants[name] = array->second;
    } else {
      signature.constants[name] = as_constant(options_.constants.at(key));
    }
  }
  Shaders& shaders = *shaders_.object;
  KernelShaders::Settings settings{std::move(signature), device()->capabilities().target, &device()->shared,
                                   &shaders.builds, tune()};
  member.shaders = &shaders.kernels.emplace_back(script_, kernel, std::move(settings));
  return members_.emplace(kernel.index, std::move(member))->second;
}

}  // namespace kernelc::runtime
