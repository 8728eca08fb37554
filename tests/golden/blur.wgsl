struct Uniforms {
  user_radius: f32,
  user_image_length0: i32,
  user_image_length1: i32,
  user_image_length2: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(3) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_image: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_result: array<u32>;
@group(0) @binding(2) var<storage, read_write> faultStatus: array<atomic<i32>>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> kernelResult: u32;

fn swap_faultStatus(i: i32, expected: i32, value: i32) -> i32 {
  var swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  while (!swap.exchanged && swap.old_value == expected) {
    swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  }
  return swap.old_value;
}

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isAtMost(a: f32, b: f32) -> bool {
  let isNan_2: bool = isNan(b);
  let ordered: bool = !(isNan(a) || isNan_2);
  return hidden(a) <= b && ordered;
}

fn user_clamp(user_index: f32, user_length: i32) -> f32 {
  return min(max(user_index, 0.0), f32(user_length - 1));
}

fn divide(a: f32, b: f32) -> f32 {
  let scale: f32 = select(1.0, 0.0625, abs(b) > 2.1267648e+37);
  let top: f32 = a * scale;
  let bottom: f32 = b * scale;
  let inverse: f32 = hidden(1.0 / bottom);
  let rough: f32 = hidden(top * inverse);
  let quotientHigh: f32 = bitcast<f32>(bitcast<u32>(rough) & 0xfffff000u);
  let quotientLow: f32 = hidden(rough) + hidden(-quotientHigh);
  let divisorHigh: f32 = bitcast<f32>(bitcast<u32>(bottom) & 0xfffff000u);
  let divisorLow: f32 = hidden(bottom) + hidden(-divisorHigh);
  let corrected: f32 = (hidden(hidden(hidden(hidden(top) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return select(rough, corrected, (bitcast<u32>(corrected) & 0x7f800000u) != 0x7f800000u);
}

fn exponential(x: f32) -> f32 {
  return select(exp2(x * 1.442695), x, isNan(x));
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_image_at(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_image[(i32(min(u32(i), u32(uniforms.user_image_length0 - 1))) * uniforms.user_image_length1 + i32(min(u32(j), u32(uniforms.user_image_length1 - 1)))) * uniforms.user_image_length2 + k];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_image_length0) || u32(j) >= u32(uniforms.user_image_length1));
}

fn user_image_at_2(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_image[(i32(min(u32(i), u32(uniforms.user_image_length0 - 1))) * uniforms.user_image_length1 + i32(min(u32(j), u32(uniforms.user_image_length1 - 1)))) * uniforms.user_image_length2 + i32(min(u32(k), u32(uniforms.user_image_length2 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_image_length0) || u32(j) >= u32(uniforms.user_image_length1) || u32(k) >= u32(uniforms.user_image_length2));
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
  var user_sum_0: f32 = hidden(0.0);
  var user_sum_1: f32 = hidden(0.0);
  var user_sum_2: f32 = hidden(0.0);
  var user_sum_3: f32 = hidden(0.0);
  var user_total: f32 = hidden(0.0);
  for (var user_dy: f32 = -uniforms.user_radius; isAtMost(user_dy, uniforms.user_radius); user_dy += 1.0) {
    let user_row_at: f32 = user_clamp(f32(threadY) + user_dy, uniforms.user_image_length0);
    for (var user_dx: f32 = -uniforms.user_radius; hidden(user_dx) <= uniforms.user_radius; user_dx += 1.0) {
      let user_pixel_at: f32 = user_clamp(f32(threadX) + user_dx, uniforms.user_image_length1);
      let user_weight: f32 = exponential(divide(-2.0 * (user_dx * user_dx + user_dy * user_dy), uniforms.user_radius * uniforms.user_radius + 1.0));
      user_sum_0 += user_weight * user_image_at(i32(user_row_at), i32(user_pixel_at), 0);
      user_sum_1 += user_weight * user_image_at_2(i32(user_row_at), i32(user_pixel_at), 1);
      user_sum_2 += user_weight * user_image_at_2(i32(user_row_at), i32(user_pixel_at), 2);
      user_sum_3 += user_weight * user_image_at_2(i32(user_row_at), i32(user_pixel_at), 3);
      user_total += user_weight;
    }
  }
  kernelResult = packColor(divide(user_sum_0, user_total), divide(user_sum_1, user_total), divide(user_sum_2, user_total), divide(user_sum_3, user_total));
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
    fail(1, 0);
  }
}
