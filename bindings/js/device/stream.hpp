// One JavaScript thread's operations on a device, in the order in which it asks for them. Each is performed at once, or
// is deferred to the executor. Nothing here knows of the JavaScript engine.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "arrays/operations.hpp"
#include "executor.hpp"
#include "kernelc/kernelc.hpp"
#include "kernelc/transpiler.hpp"

namespace kernelc::binding {

struct FutureArray;
using Future = std::shared_ptr<FutureArray>;

struct Operand {
  Argument scalar;
  Future array;
  bool declares_vectors = false;
};

/// An array that may not have been made yet. Once it is ready, neither it nor its contents change.
struct FutureArray {
  /// Throws the error of the operation that should have made it.
  [[nodiscard]] const Array& get() const;

  Array array;
  bool has_components = false;  ///< Its last axis is a cell's vector or colour.
  /// The class of its rows in JavaScript, or empty for Array. A texture's are Float32Arrays.
  std::string typed_array = "Float32Array";
  /// In place of an array, one call's argument may be data that is already uploaded, or an object of other operands.
  std::optional<Argument> data;
  std::optional<std::vector<std::pair<std::string, Operand>>> fields;
  std::exception_ptr error;
  std::atomic<bool> is_ready = false;
};

/// What is known of an array that JavaScript gives.
struct ArrayForm {
  Element element;
  Shape shape;
  int whole_bits = 0;  ///< For Array::declare_whole(), or 0.
  Booleans booleans = Booleans::none;
  std::string typed_array;
};

struct KernelCall {
  Grid grid;
  std::vector<Operand> operands;  ///< One for each parameter, and then one for each bound constant.
  std::uint32_t run_number = 0;
};

struct Program {
  Script script;
  Kernel kernel;
  std::vector<std::string> bound_constants;
  /// It has a method such as `map`, which can tell a typed array from a plain one. Any other needs one shader for both.
  bool tells_arrays_apart = false;
  /// Its arrays are read as in JavaScript, without gpu.js's habits.
  bool is_file = false;
  Usage usage;
};

/// The program with its `usage`. A deferred run must give its outputs before it is compiled, so they are worked out
/// ahead, from the types of those arrays that are ready.
Program described(Program program, const KernelCall& call);

enum class When { now, deferred };

class Stream {
 public:
  /// Gets a deferred operation's error, or null, on the executor's thread.
  using Done = std::function<void(std::exception_ptr)>;

  Stream(Device device, std::unique_ptr<Executor> executor)
      : device_(std::move(device)), executor_(std::move(executor)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  /// Abandons what is queued.
  ~Stream();

  [[nodiscard]] const Device& device() const { return device_; }

  /// A new array, which the caller must fill before any operation reads it.
  Future allocate(const ArrayForm& form);
  /// The pieces are of one length, and may change as soon as this returns.
  Future upload(const ArrayForm& form, std::span<const std::span<const std::byte>> pieces, When when);
  /// The kernel's outputs, and then the new contents of each argument that it changes.
  std::vector<Future> run(std::shared_ptr<const Program> program, KernelCall call, When when);
  Future zeros(Element element, const Shape& shape, When when);
  Future zeros_like(Future model, When when);
  Future operate(runtime::Operation operation, Future array, When when);

  /// A copy of the row or the element at these indices.
  Future row(Future array, Shape indices, When when);
  /// A copy of the array, in which that has other contents, or a number in each element.
  Future with_row(Future array, Shape indices, std::variant<Future, double> contents, When when);

  /// These three are deferred if there is a `done`. The first waits until the array is ready, and the second until the
  /// device has computed it.
  void settle(Future array, Done done);
  void wait(Future array, Done done);
  void download(Future array, std::span<std::byte> bytes, Done done);
  /// Likewise for any other work that uses the results of earlier operations.
  void consume(std::function<void()> work, Done done);

  /// Deferred operations are held until this, or until something waits. So a pipeline can drop its intermediate arrays
  /// before any is made, and each is freed after its last use.
  void submit();

  /// Freeing an array or a kernel queues work for the device, which may block. So after a deferred operation, the
  /// executor frees it.
  void drop(std::shared_ptr<const void> object);

 private:
  void perform(When when, Executor::Task task);
  /// Performs `work`, which fills in the outputs. If it is deferred and fails, they take its error.
  void produce(std::vector<Future> outputs, When when, std::function<void(const std::vector<Future>&)> work);
  /// The same for one output.
  Future produce_one(When when, std::function<void(FutureArray&)> work);

  Device device_;
  std::vector<Executor::Task> held_;
  When last_ = When::now;  ///< While this is `now`, nothing is held and the executor has nothing to do.
  std::atomic<bool> is_device_idle_ = true;  ///< No run has been queued since the device was last waited for.
  std::unique_ptr<Executor> executor_;
};

}  // namespace kernelc::binding
