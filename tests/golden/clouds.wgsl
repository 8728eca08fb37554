struct Uniforms {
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

fn user_hash(user_x: i32, user_y: i32, user_layer: i32) -> f32 {
  var user_bits: i32 = user_x * 73856093 + user_y * 19349663 + user_layer * 83492791;
  user_bits = (user_bits ^ i32(u32(user_bits) >> 16u)) * -2048144789;
  user_bits = (user_bits ^ i32(u32(user_bits) >> 13u)) * -1028477387;
  return f32(u32(user_bits) >> 8u) * 5.9604645e-08;
}

fn user_blend(user_a: f32, user_b: f32, user_t: f32) -> f32 {
  return user_a + (hidden(user_b) + hidden(-user_a)) * user_t * user_t * (3.0 + hidden(-(2.0 * user_t)));
}

fn user_noise(user_x: i32, user_y: i32, user_layer: i32) -> f32 {
  let user_side: i32 = 1 << u32(user_layer);
  let user_column: i32 = user_x >> u32(user_layer);
  let user_row: i32 = user_y >> u32(user_layer);
  let user_across: f32 = divide(hidden(f32(user_x % user_side)), hidden(f32(user_side)));
  return user_blend(user_blend(user_hash(user_column, user_row, user_layer), user_hash(user_column + 1, user_row, user_layer), user_across), user_blend(user_hash(user_column, user_row + 1, user_layer), user_hash(user_column + 1, user_row + 1, user_layer), user_across), divide(hidden(f32(user_y % user_side)), hidden(f32(user_side))));
}

fn scaled(x: f32, n: i32) -> f32 {
  let total: i32 = min(max(n, -252), 252);
  let first: i32 = total >> 1u;
  let halfway: f32 = x * bitcast<f32>(u32(first + 127) << 23u);
  return halfway * bitcast<f32>(u32(total - first + 127) << 23u);
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn power(a: f32, b: f32) -> f32 {
  let size: f32 = abs(a);
  let isWhole: bool = floor(b) == b;
  var result: f32 = 0.0;
  if (bitcast<u32>(b) < 0x42000000u && isWhole) {
    let count: i32 = i32(b);
    var result_2: f32 = 1.0;
    var square: f32 = size;
    if ((count & 1) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 2) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 4) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 8) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 16) != 0) {
      result_2 *= square;
    }
    result = result_2;
  } else {
    let digits: f32 = bitcast<f32>((bitcast<u32>(size) & 8388607u) | 0x3f800000u);
    let isHigh: bool = digits > 1.4142135;
    let power_2: f32 = f32(i32(bitcast<u32>(size) >> 23u) - 127 + i32(isHigh));
    let near: f32 = select(digits, digits * 0.5, isHigh);
    let top: f32 = hidden(near) + hidden(-1.0);
    let bottom: f32 = near + 1.0;
    let s: f32 = hidden(top) / -hidden(-bottom);
    let sHigh: f32 = bitcast<f32>(bitcast<u32>(s) & 0xfffff000u);
    let bottomHigh: f32 = bitcast<f32>(bitcast<u32>(bottom) & 0xfffff000u);
    let sLow: f32 = hidden(hidden(hidden(top) + hidden(-(sHigh * bottomHigh))) + hidden(-(sHigh * (hidden(near) + hidden(-(hidden(bottomHigh) + hidden(-1.0))))))) / -hidden(-bottom);
    let head: f32 = sHigh * 2.8847656;
    let square_2: f32 = s * s;
    let tail: f32 = sHigh * 0.0006244568 + (sLow + s * square_2 * (square_2 * (square_2 * (square_2 * 0.11111111 + 0.14285715) + 0.2) + 0.33333334)) * 2.88539;
    let logarithm: f32 = power_2 + head + tail;
    let logHigh: f32 = bitcast<f32>(bitcast<u32>(logarithm) & 0xfffff000u);
    let logLow: f32 = hidden(power_2) + hidden(-logHigh) + head + tail;
    let yHigh: f32 = bitcast<f32>(bitcast<u32>(b) & 0xfffff000u);
    let productHigh: f32 = yHigh * logHigh;
    let productLow: f32 = (hidden(b) + hidden(-yHigh)) * logHigh + b * logLow;
    let shifted: f32 = hidden(productHigh + productLow) + 12582912.0;
    let rest: f32 = (hidden(productHigh) + hidden(-f32(i32(bitcast<u32>(shifted) - 0x4b400000u))) + productLow) * 0.6931472;
    let result_3: f32 = scaled(rest * (rest * (rest * (rest * (rest * (rest * (rest * 0.0001984127 + 0.0013888889) + 0.008333334) + 0.041666668) + 0.16666667) + 0.5) + 1.0) + 1.0, i32(bitcast<u32>(shifted) - 0x4b400000u));
    result = select(result_3, select(0.0, fromBits(0x7f800000u), productHigh > 0.0), abs(productHigh) > 2048.0);
  }
  let isRare: bool = bitcast<u32>(a) - 0x0d800000u > 0x64000000u;
  if ((bitcast<u32>(b) & 0x7f800000u) == 0x7f800000u || isRare) {
    if ((bitcast<u32>(a) & 0x7f800000u) == 0x7f800000u || (bitcast<u32>(b) & 0x7f800000u) == 0x7f800000u || abs(a) < 1.1754944e-38) {
      result = select(0.0, fromBits(0x7f800000u), (abs(a) > 1.0) == (b > 0.0));
    }
    if (a < 0.0 && isWhole && floor(b * 0.5) * 2.0 != b) {
      result = -result;
    }
    if (isNan(a) || isNan(b) || (abs(a) == 1.0 && (bitcast<u32>(b) & 0x7f800000u) == 0x7f800000u) || (a < 0.0 && (bitcast<u32>(a) & 0x7f800000u) != 0x7f800000u && !isWhole)) {
      result = fromBits(0x7fc00000u);
    }
    if (!isNan(b) && b == 0.0) {
      result = 1.0;
    }
  }
  return result;
}

fn user_blend_2(user_a: f32, user_b: i32, user_t: f32) -> f32 {
  return user_a + (hidden(f32(user_b)) + hidden(-user_a)) * user_t * user_t * (3.0 + hidden(-(2.0 * user_t)));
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
  var user_density: f32 = 0.0;
  for (var user_layer: i32 = 1; user_layer <= 7; user_layer++) {
    user_density += user_noise(threadX, 2 * threadY, user_layer) * power(2.0, hidden(f32(user_layer - 8)));
  }
  let user_cover: f32 = min(max(hidden(3.0 * user_density) + hidden(-1.2), 0.0), 1.0);
  kernelResult = packColor(user_blend_2(0.2, 1, user_cover), user_blend_2(0.45, 1, user_cover), user_blend_2(0.85, 1, user_cover), 1.0);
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
