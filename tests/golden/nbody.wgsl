struct Uniforms {
  user_step: f32,
  user_stars_length0: i32,
  user_stars_length1: i32,
  outputX: i32,
  firstX: i32,
  hiddenZero: u32,
}

@group(0) @binding(3) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_stars: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_result: array<f32>;
@group(0) @binding(2) var<storage, read_write> faultStatus: array<atomic<i32>>;

var<private> threadX: i32;
var<private> kernelResult: array<f32, 4>;

fn swap_faultStatus(i: i32, expected: i32, value: i32) -> i32 {
  var swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  while (!swap.exchanged && swap.old_value == expected) {
    swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  }
  return swap.old_value;
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isEqual(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a == b && ordered;
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_stars_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_stars[i32(min(u32(i), u32(uniforms.user_stars_length0 - 1))) * uniforms.user_stars_length1 + i32(min(u32(j), u32(uniforms.user_stars_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_stars_length0) || u32(j) >= u32(uniforms.user_stars_length1));
}

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
}

fn highProduct(a: u32, b: u32) -> u32 {
  let first: u32 = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  let second: u32 = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn sineCosine(x: f32) -> vec2<f32> {
  if ((bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u && x == 0.0) {
    return vec2<f32>(0.0, 1.0);
  }
  let shifted: f32 = x * 0.63661975 + 12582912.0;
  let turns: f32 = f32(i32(bitcast<u32>(shifted) - 0x4b400000u));
  var quadrant: i32 = i32(bitcast<u32>(shifted) - 0x4b400000u);
  var rest: f32 = x;
  rest = hidden(rest) + hidden(-(turns * 1.5703125));
  rest = hidden(rest) + hidden(-(turns * 0.0004825592));
  rest = hidden(rest) + hidden(-(turns * 1.2665987e-06));
  rest = hidden(rest) + hidden(-(turns * 9.920935e-10));
  if (abs(x) >= 32768.0) {
    let digits: u32 = (bitcast<u32>(x) & 8388607u) | 8388608u;
    let place: u32 = u32(i32(bitcast<u32>(abs(x)) >> 23u) - 127);
    let moves: bool = (place & 64u) != 0u;
    let bits: u32 = select(81u, 0x220a94feu, moves);
    let bits_2: u32 = select(0x7cc1b727u, 0x13abe8fau, moves);
    let bits_3: u32 = select(0x220a94feu, 0x9a6ee06du, moves);
    let bits_4: u32 = select(0x13abe8fau, 0xb14acc9eu, moves);
    let moves_2: bool = (place & 32u) != 0u;
    let bits_5: u32 = select(bits, bits_2, moves_2);
    let bits_6: u32 = select(bits_2, bits_3, moves_2);
    let bits_7: u32 = select(bits_3, bits_4, moves_2);
    let shift: u32 = place & 31u;
    let bits_8: u32 = (bits_5 << shift) | ((bits_6 >> 1u) >> (31u - shift));
    let bits_9: u32 = (bits_6 << shift) | ((bits_7 >> 1u) >> (31u - shift));
    let sum: u32 = digits * bits_8;
    let sum_2: u32 = sum + highProduct(digits, bits_9);
    let negative: u32 = u32(i32(bitcast<u32>(x)) >> 31u);
    let turn: u32 = sum_2 ^ negative;
    quadrant = i32((turn + 0x20000000u) >> 30u);
    let past: u32 = turn - (u32(quadrant) << 30u);
    let radians: f32 = f32(i32(past)) * 1.4629181e-09;
    rest = select(fromBits(0x7fc00000u), radians, (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u);
  }
  let square: f32 = rest * rest;
  let sine: f32 = rest * (square * (square * (square * (square * 2.7557319e-06 + hidden(-0.0001984127)) + 0.008333334) + hidden(-0.16666667)) + 1.0);
  let cosine: f32 = square * (square * (square * (square * 2.4801588e-05 + hidden(-0.0013888889)) + 0.041666668) + hidden(-0.5)) + 1.0;
  let isEven: bool = (quadrant & 1) == 0;
  let isUpper: bool = (quadrant & 2) == 0;
  let size: f32 = select(cosine, sine, isEven);
  let size_2: f32 = select(-sine, cosine, isEven);
  return vec2<f32>(select(-size, size, isUpper), select(-size_2, size_2, isUpper));
}

fn user_stars_at_2(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_stars[i32(min(u32(i), u32(uniforms.user_stars_length0 - 1))) * uniforms.user_stars_length1 + j];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_stars_length0));
}

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == x);
}

fn user_stars_at_3(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_stars[i * uniforms.user_stars_length1 + i32(min(u32(j), u32(uniforms.user_stars_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(j) >= u32(uniforms.user_stars_length1));
}

fn divide(a: f32, b: f32) -> f32 {
  let inverse: f32 = hidden(1.0 / b);
  let rough: f32 = hidden(a * inverse);
  let quotientHigh: f32 = bitcast<f32>(bitcast<u32>(rough) & 0xfffff000u);
  let quotientLow: f32 = hidden(rough) + hidden(-quotientHigh);
  let divisorHigh: f32 = bitcast<f32>(bitcast<u32>(b) & 0xfffff000u);
  let divisorLow: f32 = hidden(b) + hidden(-divisorHigh);
  let corrected: f32 = (hidden(hidden(hidden(hidden(a) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return select(rough, corrected, (bitcast<u32>(corrected) & 0x7f800000u) != 0x7f800000u);
}

fn kernel() {
  if (isEqual(uniforms.user_step, 0.0)) {
    let both: vec2<f32> = sineCosine(6.2831855 * user_stars_at(threadX, 1));
    let user_x: f32 = squareRoot(user_stars_at_2(threadX, 0)) * both.y;
    let user_y: f32 = squareRoot(user_stars_at_2(threadX, 0)) * both.x;
    kernelResult[0] = user_x;
    kernelResult[1] = user_y;
    kernelResult[2] = -1.1 * user_y + 0.3 * (hidden(user_stars_at(threadX, 2)) + hidden(-0.5));
    kernelResult[3] = 1.1 * user_x + 0.3 * (hidden(user_stars_at(threadX, 3)) + hidden(-0.5));
    return;
  }
  var user_ax: f32 = hidden(0.0);
  var user_ay: f32 = hidden(0.0);
  for (var user_j: i32 = 0; user_j < uniforms.user_stars_length0; user_j++) {
    let user_dx: f32 = user_stars[user_j * uniforms.user_stars_length1] + hidden(-user_stars_at_2(threadX, 0));
    let user_dy: f32 = hidden(user_stars_at_3(user_j, 1)) + hidden(-user_stars_at(threadX, 1));
    let user_inverse: f32 = inverseSqrt(user_dx * user_dx + user_dy * user_dy + 0.002);
    user_ax += user_dx * user_inverse * user_inverse * user_inverse;
    user_ay += user_dy * user_inverse * user_inverse * user_inverse;
  }
  let user_vx: f32 = user_stars_at(threadX, 2) + divide(0.01 * user_ax, hidden(f32(uniforms.user_stars_length0)));
  let user_vy: f32 = user_stars_at(threadX, 3) + divide(0.01 * user_ay, hidden(f32(uniforms.user_stars_length0)));
  kernelResult[0] = user_stars_at_2(threadX, 0) + 0.01 * user_vx;
  kernelResult[1] = user_stars_at(threadX, 1) + 0.01 * user_vy;
  kernelResult[2] = user_vx;
  kernelResult[3] = user_vy;
}

fn fail(site: i32, detail: i32) {
  let earlier: i32 = swap_faultStatus(0, 0, site + 1);
  if (earlier != 0) {
    return;
  }
  _ = atomicExchange(&faultStatus[1], detail);
  _ = atomicExchange(&faultStatus[2], threadX);
}

@compute @workgroup_size(256, 1)
fn main(@builtin(global_invocation_id) globalId: vec3<u32>) {
  let x: i32 = uniforms.firstX + i32(globalId.x);
  if (x >= uniforms.outputX) {
    return;
  }
  threadX = x;
  kernel();
  out_result[x * 4] = kernelResult[0];
  out_result[x * 4 + 1] = kernelResult[1];
  out_result[x * 4 + 2] = kernelResult[2];
  out_result[x * 4 + 3] = kernelResult[3];
  var lastTurns: i32 = 0;
  while (lastTurns < i32(uniforms.hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != i32(uniforms.hiddenZero) + 2) {
    fail(0, 0);
  }
}
