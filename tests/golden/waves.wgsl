struct Uniforms {
  user_time: f32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(1) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read_write> out_result: array<u32>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> kernelResult: u32;

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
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

fn highProduct(a: u32, b: u32) -> u32 {
  let first: u32 = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  let second: u32 = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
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

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == hidden(x));
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn hypotenuse(x: f32, y: f32) -> f32 {
  var sum: f32 = y * y + x * x;
  var length: f32 = squareRoot(sum);
  if (bitcast<u32>(sum) - 0x0d800000u > 0x64000000u) {
    let isLarge: bool = bitcast<u32>(sum) > 0x3f800000u;
    let scale: f32 = select(1.2089258e+24, 8.271806e-25, isLarge);
    let isNumber: bool = !isNan(x);
    let isInfinite: bool = (bitcast<u32>(x) & 0x7f800000u) == 0x7f800000u && isNumber;
    let scaled: f32 = hidden(x * scale);
    let isNumber_2: bool = !isNan(y);
    let isInfinite_2: bool = (bitcast<u32>(y) & 0x7f800000u) == 0x7f800000u && isNumber_2;
    let scaled_2: f32 = hidden(y * scale);
    sum = scaled_2 * scaled_2 + scaled * scaled;
    var factor: f32 = select(8.271806e-25, 1.2089258e+24, isLarge);
    if (bitcast<u32>(sum) < 8388608u) {
      sum = 1.0;
      factor = 0.0;
    }
    if (isInfinite || isInfinite_2) {
      sum = 1.0;
      factor = fromBits(0x7f800000u);
    }
    length = squareRoot(sum) * factor;
  }
  return length;
}

fn colorByte(level: f32) -> u32 {
  if (isNan(level)) {
    return 0u;
  }
  return u32(min(max(level, 0.0), 1.0) * 255.0 + 0.5);
}

fn packColor(red: f32, green: f32, blue: f32, alpha: f32) -> u32 {
  return colorByte(red) | (colorByte(green) << 8u) | (colorByte(blue) << 16u) | (colorByte(alpha) << 24u);
}

fn kernel() {
  kernelResult = 0u;
  let user_x: f32 = divide(hidden(f32(threadX)) + hidden(-(hidden(f32(uniforms.outputX)) * 0.5)), hidden(f32(uniforms.outputY)));
  let user_y: f32 = divide(hidden(f32(threadY)) + hidden(-(hidden(f32(uniforms.outputY)) * 0.5)), hidden(f32(uniforms.outputY)));
  var user_height: f32 = 0.0;
  for (var user_i: i32 = 0; user_i < 3; user_i++) {
    let user_angle: f32 = 0.3 * uniforms.user_time + divide(hidden(6.2831855 * f32(user_i)), 3.0);
    let both: vec2<f32> = sineCosine(user_angle);
    let user_distance: f32 = hypotenuse(hidden(user_x) + hidden(-(0.25 * both.y)), hidden(user_y) + hidden(-(0.25 * both.x)));
    let both_2: vec2<f32> = sineCosine(hidden(50.0 * user_distance) + hidden(-(3.0 * uniforms.user_time)));
    user_height += divide(both_2.x, 1.0 + 4.0 * user_distance);
  }
  kernelResult = packColor(0.15 + 0.3 * user_height, 0.4 + 0.3 * user_height, 0.65 + 0.2 * user_height, 1.0);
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
}
