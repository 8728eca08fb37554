// The arrays behind a pipeline's handles: how its values become a kernel's arguments, and how it reads and writes
// elements. Whatever the pipeline cannot do throws ArgumentError.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "arrays/rows.hpp"
#include "kernelc/pipeline.hpp"
#include "run/fuser.hpp"

namespace kernelc::runtime {

/// A rehearsal writes no results, so it ends where the pipeline would look at one.
struct EndOfRehearsal {};

class PipelineArrays {
 public:
  using Handle = PipelineValue::Handle;

  /// An array that a kernel is given, and the value that it came from.
  struct Passed {
    Array array;
    PipelineValue* origin = nullptr;
  };

  PipelineArrays(KernelState& kernel, Fuser& fuser, Run::Purpose purpose)
      : kernel_(kernel), device_(Access::device(kernel.device())), fuser_(fuser), purpose_(purpose) {}

  static Handle handle_of(const Array& array);
  /// One of the pipeline's own arguments.
  PipelineValue value_of(const Argument& argument, const std::string& name) {
    return value_of(argument, argument, name);
  }

  /// A row, a list of rows or an array of the host is copied. Each array in the argument is added to `passed`.
  Argument argument_of(PipelineValue& value, const std::string& name, std::vector<Passed>& passed);
  /// The same, for what must be one array of numbers.
  Array array_of(const PipelineValue& value, const std::string& name);
  /// The element type of an array of whole numbers that this run made, if no user asked for that type.
  [[nodiscard]] std::optional<Element> open_type_of(const PipelineValue& value) const;
  /// Gives such an array another element type, if that holds all its numbers. It waits to see them.
  void try_to_retype(const PipelineValue& value, Element element);
  /// Throws unless a kernel that is given all of `passed` may change this one.
  void check_change(const Passed& changed, const std::vector<Passed>& passed, const std::string& name) const;
  /// Call this once a kernel's run has changed the array. If that was a copy, its origin takes the changes.
  void take_change(const Passed& changed);

  PipelineValue read(const Handle& element);
  [[nodiscard]] std::optional<Handle> cell(const Handle& row, const std::string& column) const;
  void fill(const Handle& part, double value);
  Handle copy(const Handle& part);

  /// Whether it stands for objects or strings, and not for an Array.
  [[nodiscard]] bool is_data(const Handle& handle) const { return data_.contains(handle.array); }
  /// False once a rehearsal has left an array unlike what a real run would read.
  [[nodiscard]] bool are_true() const { return are_true_; }
  /// Call this for each write to an array that exists already, even if a rehearsal skips it.
  void note_write();

 private:
  /// An array of objects or of strings, or a value that no kernel can read.
  struct Data {
    struct Column {
      std::string key;
      Handle values;
      Array absences;
    };

    Argument argument;
    std::vector<Column> columns;
  };

  /// A table with a header, or a grey picture. The pipeline's handle is its array, and kernels get both forms.
  struct TwoForms {
    std::string name;
    Argument argument;
    Handle other;
  };

  /// The table whose column names hold for an array, which is all of it, some of its rows, or one row.
  struct Names {
    Argument table;
    bool is_row = false;
  };

  /// Some consecutive elements of an array, as they were last read.
  struct Page {
    std::weak_ptr<void> array;
    std::int64_t first = 0;
    HostArray values;
  };

  PipelineValue value_of(const Argument& argument, const Argument& whole, const std::string& name);
  Handle data_of(const Argument& argument, const Argument& whole, const std::string& name);
  Argument argument_of_data(const Handle& handle, const std::string& name);
  [[nodiscard]] HostArray host_array(const Constant& constant, const std::string& name) const;
  [[nodiscard]] std::vector<Handle> rows_in(const PipelineValue& list) const;
  [[nodiscard]] std::optional<Names> names_for(const Handle& part) const;
  [[nodiscard]] std::optional<Handle> cell_in_place(const Handle& row, const std::string& column) const;
  /// The forms are separate arrays, so a write to one would leave the other stale.
  void check_has_one_form(const Handle& part) const;
  Row to_be_copied(const Handle& part);
  double number_at(const Array& array, const Shape& indices);
  HostArray download(const Array& array, std::int64_t first, std::int64_t count);

  KernelState& kernel_;
  Device device_;
  Fuser& fuser_;
  Run::Purpose purpose_;
  bool are_true_ = true;
  std::set<std::shared_ptr<void>> callers_arrays_;
  std::map<std::shared_ptr<void>, const Data*> data_;
  std::map<std::shared_ptr<void>, TwoForms> two_forms_;
  std::map<std::weak_ptr<void>, Names, std::owner_less<>> names_;
  std::deque<Page> pages_;  ///< The latest is first. Any write empties it.
};

}  // namespace kernelc::runtime
