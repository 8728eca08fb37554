// Run with --reduce sum.
function total(values) {
  return values[this.thread.x];
}

function histogram(bytes, counts) {
  Atomics.add(counts, bytes[this.thread.x], 1);
}

function deposit(places, values, sums) {
  sums[places[this.thread.x]] += values[this.thread.x];
}
