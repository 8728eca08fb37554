// What passes between a pipeline's function, which Script interprets, and the host that has the arrays.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernelc/collective.hpp"

namespace kernelc {

/// What a pipeline function handles: a constant, one of the host's arrays, or a list or record of those.
struct PipelineValue {
  /// An array of the host's, or the row or the element of one that some indices choose.
  struct Handle {
    std::shared_ptr<void> array;  ///< The host's own object, released when the pipeline can no longer reach it.
    Shape shape;                  ///< Of the axes that are left.
    Shape indices{};

    bool operator==(const Handle&) const = default;
  };
  struct Field;
  using Fields = std::vector<Field>;

  std::variant<Constant, Handle, Fields> value;
};

struct PipelineValue::Field {
  std::string key;  ///< A list's keys are "0", "1", ...
  PipelineValue value;
};

/// A pipeline's call of a kernel.
struct PipelineCall {
  /// Where the kernel changes numbers that are in a Constant, the host puts the new ones there.
  std::vector<PipelineValue> arguments{};
  /// What the pipeline has given to the kernel's `setOutput` and `setConstants`, if it has called them.
  std::optional<Shape> output{};
  std::optional<PipelineValue::Fields> constants{};
};

/// Does a pipeline's work on arrays. `at` is the place in the pipeline, for errors.
class PipelineHost {
 public:
  using Handle = PipelineValue::Handle;

  virtual ~PipelineHost() = default;

  /// A kernel with several outputs gives Fields.
  virtual PipelineValue run(const Entry& kernel, PipelineCall& call, const Location& at) = 0;
  /// A result with no axes is a Constant. The pipeline keeps no handle to an array that it has no other use for.
  virtual PipelineValue operate(Collective operation, PipelineValue array, std::optional<int> axis,
                                const Location& at) = 0;
  /// By default, of the precision's floats.
  virtual Handle zeros(const Shape& shape, std::optional<Element> element, const Location& at) = 0;
  virtual Handle copy(const Handle& array, const Location& at) = 0;

  /// An element, whose handle has no axes left. An object gives Fields, in which an element is a handle in turn.
  virtual PipelineValue read(const Handle& element, const Location& at) = 0;
  /// The cell that a name picks from a row of a table. Nothing if it is no such row. A name that it lacks is an error.
  virtual std::optional<Handle> cell(const Handle& row, const std::string& column, const Location& at) = 0;
  /// Sets an element, or every element of a row or an array.
  virtual void fill(const Handle& part, double value, const Location& at) = 0;
};

}  // namespace kernelc
