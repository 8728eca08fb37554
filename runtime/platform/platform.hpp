// What the runtime needs of the place where it runs. A process has threads and files: native.cpp. A web page has
// neither, and must not block its one thread for long: bindings/js/web/wasm/.
#pragma once

#include <memory>
#include <string>

#include "kernelc/plan.hpp"

namespace kernelc::runtime {

/// Abandons work that would have to wait. Whoever began that work starts it again later, from its beginning. It is no
/// Error, and only a page throws it.
struct NotReady {};

/// Call this before a long wait, if the awaited work goes on meanwhile and a second attempt would find it again.
/// Throws NotReady if the caller must not block.
void before_waiting();

struct Transpiled {
  Plan plan;
  double milliseconds = 0;
};

/// Throws CompileError, or NotReady.
Transpiled transpile(const Script& script, const Entry& kernel, const Request& request);

/// A plan that another thread is making.
class Transpiling {
 public:
  Transpiling() = default;
  Transpiling(const Transpiling&) = delete;
  Transpiling& operator=(const Transpiling&) = delete;
  virtual ~Transpiling() = default;

  [[nodiscard]] virtual bool has_arrived() const = 0;
  /// Blocks until then. It may be called once. Throws CompileError.
  virtual Transpiled get() = 0;
};

std::unique_ptr<Transpiling> transpile_in_background(const Script& script, const Entry& kernel, const Request& request);

/// Keeps a shader for a bug report. Gives the end of a sentence that says where, such as "is saved in FILE".
std::string save_shader(const std::string& text);

}  // namespace kernelc::runtime
