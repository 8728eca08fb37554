// One kernel of a script, and the shaders made for it.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernelc/kernel.hpp"
#include "shaders/compiled.hpp"

namespace kernelc::runtime {

/// The part of a Signature that may differ from run to run.
struct CallTypes {
  std::vector<ParameterType> parameters;
  int grid_rank = 1;
  bool regional = false;
  std::optional<Reduce> reduce;
  std::optional<int> overwrites;
  std::vector<std::string> float_outputs;
  std::map<std::string, ParameterType> constants;  ///< Of RunOptions::constants.

  bool operator==(const CallTypes&) const = default;
};

/// The plain shader for one set of types.
struct Variant {
  KernelShaders& owner;
  CallTypes types;
  Request request;
  Compiled plain{owner, request};
};

bool same_sizes(const Call& a, const Call& b);

/// Marks the arguments of `call` that differ in `other`, which has the same sizes, or that are marked there.
void note_what_varies(Call& call, const Call& other);

/// The shaders of a Kernel, oldest first. It belongs to the device's thread.
using BuildLog = std::deque<Build>;

/// Any thread may use it, except where noted; the device's thread must destroy it.
class KernelShaders {
 public:
  struct Settings {
    Signature signature;  ///< What all runs share.
    Target target;
    Shared* shared = nullptr;  ///< Null for the runtime's own kernels, which report nothing and are never tuned.
    BuildLog* builds = nullptr;
    Tune tune = Tune::off;
  };

  KernelShaders(Script script, Entry entry, Settings settings)
      : script_(std::move(script)), entry_(std::move(entry)), settings_(std::move(settings)) {}

  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] bool is_users() const { return settings_.shared != nullptr; }
  [[nodiscard]] const Target& target() const { return settings_.target; }
  [[nodiscard]] Tune tune() const { return settings_.tune; }
  const Usage& usage();
  /// Usage::thread_axes for parameters of these types.
  int thread_axes(const std::vector<ParameterType>& types);

  /// A variant that serves `call`, or any of these types if that is null. It lives as long as this object. Throws
  /// CompileError.
  Variant& variant_for(const CallTypes& types, const Call* call);

  /// A variant for the pieces of a split run, with the meaning of `whole`. `windows` is its Signature::windows.
  Variant& variant_for_piece(const Variant& whole, const std::vector<int>& windows, const Call& piece);

  /// The same kernel for another device, which has no shaders yet.
  [[nodiscard]] std::unique_ptr<KernelShaders> on_device(const Target& target, Shared& shared, BuildLog& builds) const;

  [[nodiscard]] Transpiled transpile(const Request& request) const {
    return runtime::transpile(script_, entry_, request);
  }
  [[nodiscard]] std::unique_ptr<Transpiling> transpile_in_background(const Request& request) const {
    return runtime::transpile_in_background(script_, entry_, request);
  }

  /// Shows the user each diagnostic that they have not seen.
  void report(const std::vector<Diagnostic>& diagnostics);

  /// Completes `build` from the shader, and adds it to the log. Only on the device's thread.
  void log(const Shader& shader, Build build);

  std::atomic<std::uint32_t> runs = 0;

 private:
  const Script script_;
  const Entry entry_;
  const Settings settings_;

  std::mutex reported_mutex_;
  std::set<std::string> reported_;
  std::mutex mutex_;
  std::optional<Usage> usage_;
  std::pair<std::vector<ParameterType>, int> typed_thread_axes_;  ///< For the latest types.
  std::list<Variant> variants_;
  std::multimap<const Variant*, Variant> piece_variants_;  ///< By their whole.
};

}  // namespace kernelc::runtime
