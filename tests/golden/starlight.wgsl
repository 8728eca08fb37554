struct Uniforms {
  user_stars_length0: i32,
  user_stars_length1: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(3) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_stars: array<f32>;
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

fn power2(x: f32) -> f32 {
  let square: f32 = x * x;
  return square;
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_stars_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_stars[i * uniforms.user_stars_length1 + i32(min(u32(j), u32(uniforms.user_stars_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(j) >= u32(uniforms.user_stars_length1));
}

fn divide_2(a: f32, b: f32) -> f32 {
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

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn exponential(x: f32) -> f32 {
  return select(exp2(x * 1.442695), x, isNan(x));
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
  let user_scale: f32 = divide(3.0, hidden(f32(uniforms.outputY)));
  let user_x: f32 = (hidden(f32(threadX)) + hidden(-(hidden(f32(uniforms.outputX)) * 0.5))) * user_scale;
  let user_y: f32 = (hidden(f32(threadY)) + hidden(-(hidden(f32(uniforms.outputY)) * 0.5))) * user_scale;
  var user_glow: f32 = hidden(0.0);
  for (var position: i32 = 0; position < uniforms.user_stars_length0; position++) {
    let user_star_at: i32 = position;
    let user_spread: f32 = 1.0 + divide(power2(user_stars[user_star_at * uniforms.user_stars_length1] + hidden(-user_x)) + power2(hidden(user_stars_at(user_star_at, 1)) + hidden(-user_y)), user_scale * user_scale);
    user_glow += divide_2(1.0, user_spread * user_spread);
  }
  kernelResult = packColor(1.0 + hidden(-exponential(-0.5 * user_glow)), 1.0 + hidden(-exponential(-0.7 * user_glow)), 1.0 + hidden(-exponential(-1.4 * user_glow)), 1.0);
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
