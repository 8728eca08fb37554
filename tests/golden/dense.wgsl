struct Uniforms {
  user_inputs_length0: i32,
  user_inputs_length1: i32,
  user_weights_length0: i32,
  user_weights_length1: i32,
  user_biases_length: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(5) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_biases: array<f32>;
@group(0) @binding(1) var<storage, read> user_inputs: array<f32>;
@group(0) @binding(2) var<storage, read> user_weights: array<f32>;
@group(0) @binding(3) var<storage, read_write> out_result: array<f32>;
@group(0) @binding(4) var<storage, read_write> faultStatus: array<atomic<i32>>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> kernelResult: f32;

fn swap_faultStatus(i: i32, expected: i32, value: i32) -> i32 {
  var swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  while (!swap.exchanged && swap.old_value == expected) {
    swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  }
  return swap.old_value;
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_biases_at(i: i32) -> f32 {
  let nearest: f32 = user_biases[i32(min(u32(i), u32(uniforms.user_biases_length - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_biases_length));
}

fn user_inputs_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_inputs[i32(min(u32(i), u32(uniforms.user_inputs_length0 - 1))) * uniforms.user_inputs_length1 + j];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_inputs_length0));
}

fn user_weights_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_weights[i32(min(u32(i), u32(uniforms.user_weights_length0 - 1))) * uniforms.user_weights_length1 + i32(min(u32(j), u32(uniforms.user_weights_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_weights_length0) || u32(j) >= u32(uniforms.user_weights_length1));
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn maximum(a: f32, b: f32) -> f32 {
  return select(max(a, b), fromBits(0x7fc00000u), isNan(a));
}

fn user_relu(user_value: f32) -> f32 {
  return maximum(user_value, 0.0);
}

fn kernel() {
  var user_sum: f32 = user_biases_at(threadX);
  for (var user_i: i32 = 0; user_i < uniforms.user_inputs_length1; user_i++) {
    user_sum += user_inputs_at(threadY, user_i) * user_weights_at(threadX, user_i);
  }
  kernelResult = user_relu(user_sum);
}

fn fail(site: i32, detail: i32) {
  let earlier: i32 = swap_faultStatus(0, 0, site + 1);
  if (earlier != 0) {
    return;
  }
  _ = atomicExchange(&faultStatus[1], detail);
  _ = atomicExchange(&faultStatus[2], threadX);
  _ = atomicExchange(&faultStatus[3], threadY);
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) globalId: vec3<u32>) {
  let x: i32 = uniforms.firstX + i32(globalId.x);
  let y: i32 = uniforms.firstY + i32(globalId.y);
  if (x >= uniforms.outputX || y >= uniforms.outputY) {
    return;
  }
  threadX = x;
  threadY = y;
  kernel();
  out_result[y * uniforms.outputX + x] = kernelResult;
  var lastTurns: i32 = 0;
  while (lastTurns < i32(uniforms.hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != i32(uniforms.hiddenZero) + 2) {
    fail(0, 0);
  }
}
