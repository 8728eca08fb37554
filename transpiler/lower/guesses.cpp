// Memory: the types of parameters that the signature leaves open.
//
// Such a parameter begins as a float, or with as many axes as the indices that stand directly on it. Its numbers
// remember where they came from, so one that is used as an array gives the parameter one more axis in the next round.
#include <algorithm>

#include "lower/memory.hpp"

namespace kernelc::lower {

bool Memory::guess_again(const Value& value, int length) {
  const int parameter = value.kind == Value::Kind::cell ? value.store->guess : value.guess;
  if (parameter < 0) return false;
  const int rank = code_.module.reflection.inputs.at(parameter).type.rank;
  if (rank == max_input_rank) return false;
  ParameterType& type = lessons_.revise_guess(parameter);
  type.kind = ParameterType::Kind::array;
  type.rank = std::max(type.rank, rank + 1);
  if (length != 0) type.last_axis = length;
  return true;
}

void Memory::guess_alike(const Value& first, const Value& second) {
  if (!lessons_.guesses_from_other_paths) return;
  const auto follow = [&](const Value& number, const Value& array) {
    if (describe(array) != "an array") return;
    const bool is_local = array.is_list() && !array.is_input();
    const int length = is_local ? fixed_length(array, {}) : 0;
    guess_again(number, length <= max_short_axis ? length : 0);
  };
  follow(first, second);
  follow(second, first);
}

}  // namespace kernelc::lower
