// Holds back a pipeline's runs, so that those which pass arrays on cell by cell can go to the device as one:
//
//   t = scale(a); u = shift(t); return blur(u)      [scale, shift] [blur], and t is never stored
//   return this.sum(times(a, b))                    [times, sum], and the products are never stored
//
// It sees only runs, and knows nothing of who makes them. An array needs storing if anybody else still has a handle to
// it when its run is sent.
#pragma once

#include <algorithm>
#include <deque>
#include <string_view>
#include <vector>

#include "run/invoke.hpp"

namespace kernelc::runtime {

class Fuser {
 public:
  explicit Fuser(KernelState& kernel) : kernel_(kernel) {}

  /// Takes a run in place of submit(). Its outputs must be new arrays. One that changes an argument, or that is
  /// split, is sent at once.
  void add(Run run, const Matched& arguments, const Outputs& outputs);

  /// Sends all that is held. This must come before anything but a run changes an array.
  void flush();
  /// Sends at least the runs that make this array. This must come before anything but a run reads it.
  void flush_for(const Array& array);

  /// Has the run that was to make `values` reduce them instead, and gives the answer. If anybody else has a handle to
  /// them, or the run is better off alone, it gives no array and changes nothing.
  Array reduce(const Array& values, Reduce kind);

 private:
  /// A figure of several runs, added up.
  struct Total {
    Total operator+(const Total& other) const { return {sum + other.sum, std::max(largest, other.largest)}; }
    [[nodiscard]] double besides_largest() const { return sum - largest; }

    double sum = 0;
    double largest = sum;
  };

  /// What decides whether runs fit in one shader.
  struct Load {
    static Load of(const Run& run);
    Load operator+(const Load& other) const;

    int runs = 0;
    int tables = 0;   ///< The constant arrays that are bound like inputs.
    int drawing = 0;  ///< The runs that call Math.random().
    int failing = 0;  ///< The runs that can fail.
    Total work{};
    Total code_size{};
  };

  /// An array that a group reads or writes.
  struct Held {
    Array handle;
    DeviceArray* array = nullptr;
    bool is_result = false;
    bool may_fail = false;  ///< A result that is always stored, or else the check that fails could be dropped as dead.
    int uses = 1;
  };

  /// Runs on one grid, in order, that one shader can perform.
  struct Group {
    void hold(const Held& more);
    void append(Group later);
    /// Lets go of an array after its last use, so that its memory can serve the next run.
    void release(const DeviceArray* array);
    /// Adds a run of `whole`, with its arrays.
    void take(const Run& run, const Group& whole);
    [[nodiscard]] const Held& held(const DeviceArray* array) const;
    [[nodiscard]] bool gives(const DeviceArray* array) const;
    [[nodiscard]] int count_inputs_besides(const Group& producers) const;

    std::vector<Run> runs;
    std::vector<Held> arrays;
    Load load;
  };

  using Groups = std::deque<Group>;

  Groups::iterator close(const Groups::iterator& group);
  [[nodiscard]] std::string_view obstacle(const Run& run) const;
  [[nodiscard]] std::string_view obstacle(const Group& producers, const Group& consumers) const;
  [[nodiscard]] static std::pair<Group, Group> split_at_kept_results(const Group& group);
  void take_producers(Group& consumers);
  void explain(const Run& producer, const Run& consumer, std::string_view why) const;
  void send_closed(int most_later_runs);
  void send(Group& group);

  KernelState& kernel_;
  /// In the order in which they will be sent. The first `closed_` take no more runs. The others are open, and none of
  /// them reads another's results, so any may move to the back.
  Groups groups_;
  std::size_t closed_ = 0;
};

}  // namespace kernelc::runtime
