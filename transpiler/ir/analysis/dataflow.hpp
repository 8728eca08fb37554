// Forward dataflow over structured code: the control flow that every such analysis shares.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

/// A statement is visited as often as the loops around it need. Its last visit sees the final state.
template <typename State>
class Dataflow {
 public:
  /// Nothing where control cannot be.
  using Point = std::optional<State>;

  virtual ~Dataflow() = default;

  /// Leaves `point` at the function's exits.
  void run_function(Function& function, Point& point) {
    Point outer = std::exchange(returned_, std::nullopt);
    run(function.body, point);
    merge(point, std::exchange(returned_, std::move(outer)));
  }

 protected:
  /// A statement with no blocks in it.
  virtual void execute(Stmt& stmt, Point& point) = 0;
  /// Leaves `point` where the condition is true, and returns where it is false.
  virtual Point split(Expr& condition, Point& point) = 0;
  virtual void join(State& into, const State& other) = 0;
  /// Grows a loop's head to cover `next`. Returns whether it grew.
  virtual bool widen(State& head, const State& next) = 0;

  void merge(Point& into, Point other) {
    if (into && other) join(*into, *other);
    if (!into) into = std::move(other);
  }

 private:
  /// Each level of loops multiplies the visits. From this depth on, a loop starts from its last result instead.
  static constexpr int deepest_exact_loop = 4;

  struct Exits {
    Point broken;
    Point continued;
  };

  void run(Block& block, Point& point) {
    for (Stmt& stmt : block) {
      stmt.is_reached = point.has_value();
      if (point) run(stmt, point);
    }
  }

  void run(Stmt& stmt, Point& point) {
    const auto jump = [&](Point& destination) { merge(destination, std::exchange(point, std::nullopt)); };
    switch (stmt.kind) {
      case Stmt::Kind::if_: {
        Point otherwise = split(stmt.value, point);
        run(stmt.body, point);
        run(stmt.other, otherwise);
        return merge(point, std::move(otherwise));
      }
      case Stmt::Kind::loop: return run_loop(stmt, point);
      case Stmt::Kind::block:
        run(stmt.body, point);
        // Each loop copies `left_`, so a block that has ended must not stay in it.
        if (auto leaving = left_.extract(stmt.label)) merge(point, std::move(leaving.mapped()));
        return;
      case Stmt::Kind::leave: return jump(left_[stmt.label]);
      case Stmt::Kind::break_: return jump(exits_.broken);
      case Stmt::Kind::continue_: return jump(exits_.continued);
      case Stmt::Kind::return_: execute(stmt, point); return jump(returned_);
      default: return execute(stmt, point);
    }
  }

  /// Runs one turn from `head`. Returns the state at the back edge, and sets `after` to that past the loop.
  Point run_turn(Stmt& loop, const State& head, Point& after) {
    Exits outer = std::exchange(exits_, {});
    Point point = head;
    after = split(loop.value, point);
    run(loop.body, point);
    merge(point, std::move(exits_.continued));
    run(loop.other, point);
    merge(after, std::move(exits_.broken));
    exits_ = std::move(outer);
    return point;
  }

  void run_loop(Stmt& loop, Point& point) {
    const State entry = std::move(*point);
    State head = entry;
    const bool is_deep = ++depth_ > deepest_exact_loop;
    if (const auto known = heads_.find(&loop); is_deep && known != heads_.end()) {
      head = known->second;
      widen(head, entry);
    }
    // What leaves by a jump from a trial turn is too wide; only the last turn's counts.
    const auto left = left_;
    const Point returned = returned_;
    Point back = run_turn(loop, head, point);
    bool grew = false;
    while (back && widen(head, *back)) {
      grew = true;
      back = run_turn(loop, head, point);
    }
    if (is_deep) {
      heads_.insert_or_assign(&loop, std::move(head));
    } else if (grew) {
      // Widening overshoots. The entry and one turn from a true head are a true head again, and a tighter one.
      merge(back, entry);
      left_ = left;
      returned_ = returned;
      run_turn(loop, *back, point);
    }
    --depth_;
  }

  Exits exits_;
  Point returned_;
  std::map<int, Point> left_;
  std::map<const Stmt*, State> heads_;
  int depth_ = 0;
};

}  // namespace kernelc::ir
