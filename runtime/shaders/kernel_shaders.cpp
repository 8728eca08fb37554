#include "shaders/kernel_shaders.hpp"

#include <algorithm>

namespace kernelc::runtime {

bool same_sizes(const Call& a, const Call& b) {
  return a.output == b.output && a.extent == b.extent &&
         std::ranges::equal(a.arguments, b.arguments, {}, &Call::Argument::shape, &Call::Argument::shape);
}

void note_what_varies(Call& call, const Call& other) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (other.arguments[i].varies || other.arguments[i].values != call.arguments[i].values)
      call.arguments[i].varies = true;
  }
}

const Usage& KernelShaders::usage() {
  const std::lock_guard lock(mutex_);
  if (!usage_) usage_ = infer_usage(script_, entry_, settings_.signature);
  return *usage_;
}

int KernelShaders::thread_axes(const std::vector<ParameterType>& types) {
  const std::lock_guard lock(mutex_);
  if (typed_thread_axes_.first != types) {
    Signature signature = settings_.signature;
    signature.parameters.assign(types.begin(), types.end());
    typed_thread_axes_ = {types, infer_usage(script_, entry_, signature).thread_axes};
  }
  return typed_thread_axes_.second;
}

Variant& KernelShaders::variant_for(const CallTypes& types, const Call* call) {
  const std::lock_guard lock(mutex_);
  // The oldest that serves is the one with the strongest assumptions, and so the fastest.
  for (Variant& variant : variants_) {
    if (variant.types == types && (call == nullptr || assumptions_hold(variant.plain.reflection(), *call))) {
      return variant;
    }
  }
  Request request{.signature = settings_.signature, .target = settings_.target};
  Signature& signature = request.signature;
  signature.parameters.assign(types.parameters.begin(), types.parameters.end());
  signature.grid_rank = types.grid_rank;
  signature.regional = types.regional;
  signature.reduce = types.reduce;
  signature.overwrites = types.overwrites;
  signature.float_outputs = types.float_outputs;
  for (const auto& [name, type] : types.constants) {
    signature.constants.erase(name);
    signature.bound_constants[name] = type;
  }
  signature.host_recompiles = true;
  if (call != nullptr) {
    request.call = *call;
    for (const Variant& earlier : variants_) {
      if (earlier.request.call && same_sizes(*earlier.request.call, *call))
        note_what_varies(*request.call, *earlier.request.call);
    }
  }

  Variant variant{*this, types, std::move(request)};
  if (call != nullptr && !assumptions_hold(variant.plain.reflection(), *call)) {
    throw InternalError("a shader does not serve the call that it was compiled for");
  }
  Variant& added = variants_.emplace_back(std::move(variant));
  report(added.plain.shader().diagnostics);
  return added;
}

Variant& KernelShaders::variant_for_piece(const Variant& whole, const std::vector<int>& windows, const Call& piece) {
  const std::lock_guard lock(mutex_);
  for (auto [each, end] = piece_variants_.equal_range(&whole); each != end; ++each) {
    Variant& variant = each->second;
    if (variant.request.signature.windows == windows && assumptions_hold(variant.plain.reflection(), piece))
      return variant;
  }
  // The request keeps the whole's call, so that the compiler chooses the same types for all numbers.
  CallTypes types = whole.types;
  Request request = whole.request;
  request.target = settings_.target;
  request.tuned_for = piece;
  request.signature.windows = windows;
  request.signature.regional = types.regional = true;
  request.signature.reduce = types.reduce = std::nullopt;
  request.signature.overwrites = types.overwrites = std::nullopt;
  return piece_variants_.emplace(&whole, Variant{*this, std::move(types), std::move(request)})->second;
}

std::unique_ptr<KernelShaders> KernelShaders::on_device(const Target& target, Shared& shared, BuildLog& builds) const {
  return std::make_unique<KernelShaders>(script_, entry_,
                                         Settings{settings_.signature, target, &shared, &builds, settings_.tune});
}

void KernelShaders::report(const std::vector<Diagnostic>& diagnostics) {
  if (!is_users()) return;
  const std::lock_guard lock(reported_mutex_);
  for (const Diagnostic& diagnostic : diagnostics) {
    if (reported_.insert(render(diagnostic)).second) settings_.shared->report(diagnostic);
  }
}

void KernelShaders::log(const Shader& shader, Build build) {
  constexpr std::size_t max_builds = 256;
  if (!is_users()) return;
  build.kernel = entry_.name;
  if (!shader.candidates.empty()) build.schedule = describe(shader.schedule);
  std::ranges::copy_if(shader.diagnostics, std::back_inserter(build.remarks),
                       [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::remark; });
  if (settings_.builds->size() == max_builds) settings_.builds->pop_front();
  settings_.builds->push_back(std::move(build));
}

}  // namespace kernelc::runtime
