struct Uniforms {
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(2) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read_write> out_result: array<u32>;
@group(0) @binding(1) var<storage, read_write> faultStatus: array<atomic<i32>>;

const user_SPHERES = array<f32, 32>(0.0, 1.0, 5.2, 1.0, 0.8, 0.8, 0.85, 0.75, -1.9, 0.7, 4.4, 0.7, 0.9, 0.15, 0.1, 0.15, 1.7, 0.55, 4.0, 0.55, 0.1, 0.35, 0.9, 0.15, 0.3, 0.3, 3.2, 0.3, 0.95, 0.7, 0.1, 0.3);

var<private> threadX: i32;
var<private> threadY: i32;
var<private> user_hit_what: i32;
var<private> user_hit_distance: f32;
var<private> user_surfaceAt_result_mirror: f32;
var<private> user_surfaceAt_result_which: i32;
var<private> user_surfaceAt_result_mirror_2: f32;
var<private> user_hit_what_2: i32;
var<private> kernelResult: u32;
var<private> argument_0: f32;
var<private> argument_1: f32;
var<private> argument_2: f32;
var<private> user_unit_result_0: f32;
var<private> user_unit_result_1: f32;
var<private> user_unit_result_2: f32;
var<private> user_offset_0: f32;
var<private> user_offset_1: f32;
var<private> user_offset_2: f32;
var<private> user_direction_0: f32;
var<private> user_direction_1: f32;
var<private> user_direction_2: f32;
var<private> user_from_0: f32;
var<private> user_from_1: f32;
var<private> user_from_2: f32;
var<private> user_along_result_0: f32;
var<private> user_along_result_1: f32;
var<private> user_along_result_2: f32;
var<private> argument_0_2: f32;
var<private> argument_1_2: f32;
var<private> argument_2_2: f32;
var<private> user_unit_result_0_2: f32;
var<private> user_unit_result_1_2: f32;
var<private> user_unit_result_2_2: f32;
var<private> user_surfaceAt_result_normal_0: i32;
var<private> user_surfaceAt_result_normal_1: i32;
var<private> user_surfaceAt_result_normal_2: i32;
var<private> user_along_result_0_2: f32;
var<private> user_along_result_1_2: f32;
var<private> user_along_result_2_2: f32;
var<private> user_offset_0_2: f32;
var<private> user_offset_1_2: f32;
var<private> user_offset_2_2: f32;
var<private> user_along_result_0_3: f32;
var<private> user_along_result_1_3: f32;
var<private> user_along_result_2_3: f32;
var<private> user_surfaceAt_result_colour_0: f32;
var<private> user_surfaceAt_result_colour_1: f32;
var<private> user_surfaceAt_result_colour_2: f32;
var<private> user_surfaceAt_result_colour_0_2: f32;
var<private> user_surfaceAt_result_colour_1_2: f32;
var<private> user_surfaceAt_result_colour_2_2: f32;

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

fn user_dot() -> f32 {
  return argument_0 * argument_0 + argument_1 * argument_1 + argument_2 * argument_2;
}

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == hidden(x));
}

fn user_unit() {
  let user_length: f32 = squareRoot(user_dot());
  user_unit_result_0 = divide(argument_0, user_length);
  user_unit_result_1 = divide(argument_1, user_length);
  user_unit_result_2 = divide(argument_2, user_length);
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isLess(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a < b && ordered;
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

fn user_dot_2() -> f32 {
  return user_offset_0 * user_direction_0 + user_offset_1 * user_direction_1 + user_offset_2 * user_direction_2;
}

fn user_dot_3() -> f32 {
  return user_offset_0 * user_offset_0 + user_offset_1 * user_offset_1 + user_offset_2 * user_offset_2;
}

fn isGreater(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a > b && ordered;
}

fn isLess_2(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(b);
  return hidden(a) < hidden(b) && ordered;
}

fn user_nearestHit() {
  user_hit_what = -2;
  user_hit_distance = hidden(1000000000.0);
  if (isLess(user_direction_1, 0.0)) {
    user_hit_what = -1;
    user_hit_distance = divide_2(-user_from_1, user_direction_1);
  }
  for (var user_i: i32 = 0; user_i < 4; user_i++) {
    user_offset_0 = hidden(user_SPHERES[i32(min(u32(user_i * 8), 31u))]) + hidden(-user_from_0);
    user_offset_1 = hidden(user_SPHERES[i32(min(u32(user_i * 8 + 1), 31u))]) + hidden(-user_from_1);
    user_offset_2 = hidden(user_SPHERES[i32(min(u32(user_i * 8 + 2), 31u))]) + hidden(-user_from_2);
    let user_middle: f32 = user_dot_2();
    let user_squared: f32 = hidden(user_middle * user_middle) + hidden(-user_dot_3()) + hidden(user_SPHERES[i32(min(u32(user_i * 8 + 3), 31u))]) * hidden(user_SPHERES[i32(min(u32(user_i * 8 + 3), 31u))]);
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    let user_distance: f32 = hidden(user_middle) + hidden(-squareRoot(user_squared));
    if (isGreater(user_distance, 0.0) && isLess_2(user_distance, user_hit_distance)) {
      user_hit_what = user_i;
      user_hit_distance = user_distance;
    }
  }
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn maximum(a: f32, b: f32) -> f32 {
  return select(max(a, b), fromBits(0x7fc00000u), isNan(a));
}

fn user_along(user_t: f32) {
  user_along_result_0 = user_from_0 + user_direction_0 * user_t;
  user_along_result_1 = user_from_1 + user_direction_1 * user_t;
  user_along_result_2 = user_from_2 + user_direction_2 * user_t;
}

fn wideNegated(x: vec2<u32>) -> vec2<u32> {
  return vec2<u32>(0u - x.x, ~x.y + u32(x.x == 0u));
}

fn floatToWide(x: f32) -> vec2<u32> {
  if (isNan(x)) {
    return vec2<u32>(0u, 0x80000000u);
  }
  let size: f32 = abs(x);
  let upper: f32 = floor(size * 2.3283064e-10);
  let value: vec2<u32> = select(vec2<u32>(u32(hidden(size) + hidden(-(upper * 4294967300.0))), u32(upper)), vec2<u32>(0u, 0x7fffffffu), size > 1.1529215e+18);
  return select(value, wideNegated(value), x < 0.0);
}

fn floatToHuge(x: f32) -> vec2<u32> {
  if ((bitcast<u32>(x) & 0x7f800000u) == 0x7f800000u || abs(x) <= 1.1529215e+18) {
    return floatToWide(x);
  }
  let bits: u32 = bitcast<u32>(abs(x));
  let size: vec2<u32> = vec2<u32>((bits << 29u), (bits >> 3u) + 0x38000000u);
  return select(size, wideNegated(size), x < 0.0);
}

fn wideToFloat(x: vec2<u32>) -> f32 {
  if (x.y == 0x80000000u) {
    return fromBits(0x7fc00000u);
  }
  let size: vec2<u32> = select(x, wideNegated(x), i32(x.y) < 0);
  let value: f32 = select(f32(size.y) * 4294967300.0 + f32(size.x), fromBits(0x7f800000u), size.y + 0x3fffffffu >= 0x7fffffffu);
  return select(value, -value, i32(x.y) < 0);
}

fn widePlus(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let sum: u32 = a.x + b.x;
  return vec2<u32>(sum, a.y + b.y + u32(sum < a.x));
}

fn wideIsBelow(a: vec2<u32>, b: vec2<u32>) -> bool {
  return i32(a.y) < i32(b.y) || (a.y == b.y && a.x < b.x);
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

fn wideAdd(a: vec2<u32>, b: vec2<u32>, site: i32) -> vec2<u32> {
  let rough: f32 = wideToFloat(a) + wideToFloat(b);
  let isSpecial: bool = a.y + 0x3fffffffu >= 0x7fffffffu || b.y + 0x3fffffffu >= 0x7fffffffu;
  if (isSpecial && !(a.y + 0x3fffffffu >= 0x7fffffffu && a.y - 0x7fffffffu > 2u) && !(b.y + 0x3fffffffu >= 0x7fffffffu && b.y - 0x7fffffffu > 2u)) {
    return floatToWide(rough);
  }
  let result: vec2<u32> = widePlus(a, b);
  if (isSpecial || abs(rough) > 1.1529215e+18 || wideIsBelow(vec2<u32>(0u, 2097152u), select(result, wideNegated(result), i32(result.y) < 0))) {
    fail(site, 0);
  }
  return result;
}

fn wideUnlessHuge(x: vec2<u32>, site: i32) -> vec2<u32> {
  if (x.y + 0x3fffffffu >= 0x7fffffffu && x.y - 0x7fffffffu > 2u) {
    fail(site, 0);
  }
  return x;
}

fn highProduct(a: u32, b: u32) -> u32 {
  let first: u32 = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  let second: u32 = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn wideTimes(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return vec2<u32>(a.x * b.x, highProduct(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn wideQuotient(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if ((a.y | b.y) == 0u) {
    return vec2<u32>(a.x / b.x, 0u);
  }
  var rest: vec2<u32> = a;
  var quotient: vec2<u32> = vec2<u32>(0u, 0u);
  let inverse: f32 = 0.99999905 / wideToFloat(b);
  let part: vec2<u32> = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part);
  rest = widePlus(rest, wideNegated(wideTimes(part, b)));
  let part_2: vec2<u32> = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part_2);
  rest = widePlus(rest, wideNegated(wideTimes(part_2, b)));
  let part_3: vec2<u32> = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part_3);
  rest = widePlus(rest, wideNegated(wideTimes(part_3, b)));
  return select(widePlus(quotient, vec2<u32>(1u, 0u)), quotient, wideIsBelow(rest, b));
}

fn wideRemainder(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if (a.y + 0x3fffffffu >= 0x7fffffffu || (b.y + 0x3fffffffu >= 0x7fffffffu && !(b.y + 0x3fffffffu >= 0x7fffffffu && b.y - 0x7fffffffu > 2u)) || (b.x | b.y) == 0u) {
    return select(a, vec2<u32>(0u, 0x80000000u), a.y + 0x3fffffffu >= 0x7fffffffu || b.y == 0x80000000u || (b.x | b.y) == 0u);
  }
  let top: vec2<u32> = select(a, wideNegated(a), i32(a.y) < 0);
  let bottom: vec2<u32> = select(b, wideNegated(b), i32(b.y) < 0);
  let quotient: vec2<u32> = wideQuotient(top, bottom);
  let rest: vec2<u32> = widePlus(top, wideNegated(wideTimes(quotient, bottom)));
  return select(rest, wideNegated(rest), i32(a.y) < 0);
}

fn isEqual(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a == b && ordered;
}

fn user_SPHERES_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_SPHERES[i32(min(u32(i32(min(u32(i), 3u)) * 8 + j), 31u))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 4u);
}

fn user_dot_4() -> f32 {
  return argument_0_2 * argument_0_2 + argument_1_2 * argument_1_2 + argument_2_2 * argument_2_2;
}

fn user_unit_2() {
  let user_length: f32 = squareRoot(user_dot_4());
  user_unit_result_0_2 = divide_2(argument_0_2, user_length);
  user_unit_result_1_2 = divide_2(argument_1_2, user_length);
  user_unit_result_2_2 = divide_2(argument_2_2, user_length);
}

fn user_surfaceAt(user_what: i32) {
  if (user_what == -1) {
    let user_shade: f32 = select(0.2, 0.85, isEqual(wideToFloat(wideRemainder(wideUnlessHuge(wideAdd(floatToHuge(floor(user_along_result_0)), floatToHuge(floor(user_along_result_2)), 1), 2), vec2<u32>(2u, 0u))), 0.0));
    user_surfaceAt_result_normal_0 = 0;
    user_surfaceAt_result_normal_1 = 1;
    user_surfaceAt_result_normal_2 = 0;
    user_surfaceAt_result_colour_0 = user_shade;
    user_surfaceAt_result_colour_1 = user_shade;
    user_surfaceAt_result_colour_2 = user_shade;
    user_surfaceAt_result_mirror = 0.15;
    user_surfaceAt_result_which = 0;
    return;
  }
  argument_0_2 = hidden(user_along_result_0) + hidden(-hidden(user_SPHERES_at(user_what, 0)));
  argument_1_2 = hidden(user_along_result_1) + hidden(-hidden(user_SPHERES_at(user_what, 1)));
  argument_2_2 = hidden(user_along_result_2) + hidden(-hidden(user_SPHERES_at(user_what, 2)));
  user_unit_2();
  user_surfaceAt_result_colour_0_2 = user_SPHERES_at(user_what, 4);
  user_surfaceAt_result_colour_1_2 = user_SPHERES_at(user_what, 5);
  user_surfaceAt_result_colour_2_2 = user_SPHERES_at(user_what, 6);
  user_surfaceAt_result_mirror_2 = user_SPHERES_at(user_what, 7);
  user_surfaceAt_result_which = 1;
}

fn user_along_2(index: i32, user_t: f32) {
  user_along_result_0_2 = user_along_result_0 + (select(user_unit_result_0_2, hidden(f32(user_surfaceAt_result_normal_0)), index == 0)) * user_t;
  user_along_result_1_2 = user_along_result_1 + (select(user_unit_result_1_2, hidden(f32(user_surfaceAt_result_normal_1)), index == 0)) * user_t;
  user_along_result_2_2 = user_along_result_2 + (select(user_unit_result_2_2, hidden(f32(user_surfaceAt_result_normal_2)), index == 0)) * user_t;
}

fn user_dot_5() -> f32 {
  return user_offset_0_2 * -0.48 + user_offset_1_2 * 0.8 + user_offset_2_2 * -0.36;
}

fn user_dot_6() -> f32 {
  return user_offset_0_2 * user_offset_0_2 + user_offset_1_2 * user_offset_1_2 + user_offset_2_2 * user_offset_2_2;
}

fn user_nearestHit_2() {
  user_hit_what_2 = -2;
  var user_hit_distance_2: f32 = 1000000000.0;
  for (var user_i: i32 = 0; user_i < 4; user_i++) {
    user_offset_0_2 = hidden(user_SPHERES[i32(min(u32(user_i * 8), 31u))]) + hidden(-user_from_0);
    user_offset_1_2 = hidden(user_SPHERES[i32(min(u32(user_i * 8 + 1), 31u))]) + hidden(-user_from_1);
    user_offset_2_2 = hidden(user_SPHERES[i32(min(u32(user_i * 8 + 2), 31u))]) + hidden(-user_from_2);
    let user_middle: f32 = user_dot_5();
    let user_squared: f32 = hidden(user_middle * user_middle) + hidden(-user_dot_6()) + hidden(user_SPHERES[i32(min(u32(user_i * 8 + 3), 31u))]) * hidden(user_SPHERES[i32(min(u32(user_i * 8 + 3), 31u))]);
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    let user_distance: f32 = hidden(user_middle) + hidden(-squareRoot(user_squared));
    if (isGreater(user_distance, 0.0) && hidden(user_distance) < hidden(user_hit_distance_2)) {
      user_hit_what_2 = user_i;
      user_hit_distance_2 = user_distance;
    }
  }
}

fn user_dot_7(index: i32) -> f32 {
  return (select(user_unit_result_0_2, hidden(f32(user_surfaceAt_result_normal_0)), index == 0)) * -0.48 + (select(user_unit_result_1_2, hidden(f32(user_surfaceAt_result_normal_1)), index == 0)) * 0.8 + (select(user_unit_result_2_2, hidden(f32(user_surfaceAt_result_normal_2)), index == 0)) * -0.36;
}

fn user_dot_8(index: i32) -> f32 {
  return user_direction_0 * (select(user_unit_result_0_2, hidden(f32(user_surfaceAt_result_normal_0)), index == 0)) + user_direction_1 * (select(user_unit_result_1_2, hidden(f32(user_surfaceAt_result_normal_1)), index == 0)) + user_direction_2 * (select(user_unit_result_2_2, hidden(f32(user_surfaceAt_result_normal_2)), index == 0));
}

fn user_along_3(index: i32, user_t: f32) {
  user_along_result_0_3 = user_direction_0 + (select(user_unit_result_0_2, hidden(f32(user_surfaceAt_result_normal_0)), index == 0)) * user_t;
  user_along_result_1_3 = user_direction_1 + (select(user_unit_result_1_2, hidden(f32(user_surfaceAt_result_normal_1)), index == 0)) * user_t;
  user_along_result_2_3 = user_direction_2 + (select(user_unit_result_2_2, hidden(f32(user_surfaceAt_result_normal_2)), index == 0)) * user_t;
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
  var user_light_0: f32 = hidden(0.0);
  var user_light_1: f32 = hidden(0.0);
  var user_light_2: f32 = hidden(0.0);
  for (var user_sample: i32 = 0; user_sample < 4; user_sample++) {
    let user_x: f32 = hidden(hidden(f32(threadX)) + 0.25 + 0.5 * hidden(f32(user_sample & 1))) + hidden(-(hidden(f32(uniforms.outputX)) * 0.5));
    let user_y: f32 = hidden(hidden(f32(threadY)) + 0.25 + 0.5 * hidden(f32(user_sample >> 1u))) + hidden(-(hidden(f32(uniforms.outputY)) * 0.5));
    let user_u: f32 = divide(user_x, hidden(f32(uniforms.outputY)));
    let user_v: f32 = divide(user_y, hidden(f32(uniforms.outputY)));
    var user_weight: f32 = hidden(0.25);
    user_from_0 = hidden(0.0);
    user_from_1 = hidden(1.3);
    user_from_2 = hidden(0.0);
    argument_0 = user_u;
    argument_1 = hidden(user_v) + hidden(-0.12);
    argument_2 = hidden(1.2);
    user_unit();
    user_direction_0 = user_unit_result_0;
    user_direction_1 = user_unit_result_1;
    user_direction_2 = user_unit_result_2;
    for (var user_bounce: i32 = 0; user_bounce < 4; user_bounce++) {
      user_nearestHit();
      if (user_hit_what == -2 || isGreater(user_hit_distance, 60.0)) {
        let user_height: f32 = squareRoot(maximum(user_direction_1, hidden(0.0)));
        user_light_0 += hidden(user_weight) * hidden(0.9 + hidden(-(0.8 * user_height)));
        user_light_1 += hidden(user_weight) * hidden(0.9 + hidden(-(0.55 * user_height)));
        user_light_2 += user_weight * 0.95;
        break;
      }
      user_along(user_hit_distance);
      user_surfaceAt(user_hit_what);
      user_along_2(user_surfaceAt_result_which, hidden(0.001));
      user_from_0 = user_along_result_0_2;
      user_from_1 = user_along_result_1_2;
      user_from_2 = user_along_result_2_2;
      user_nearestHit_2();
      let user_sunlight: f32 = select(hidden(0.0), maximum(user_dot_7(user_surfaceAt_result_which), hidden(0.0)), user_hit_what_2 == -2);
      user_light_0 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(select(user_surfaceAt_result_mirror_2, user_surfaceAt_result_mirror, user_surfaceAt_result_which == 0))))) * hidden(select(user_surfaceAt_result_colour_0_2, user_surfaceAt_result_colour_0, user_surfaceAt_result_which == 0)) * (0.15 + user_sunlight);
      user_light_1 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(select(user_surfaceAt_result_mirror_2, user_surfaceAt_result_mirror, user_surfaceAt_result_which == 0))))) * hidden(select(user_surfaceAt_result_colour_1_2, user_surfaceAt_result_colour_1, user_surfaceAt_result_which == 0)) * (0.15 + user_sunlight);
      user_light_2 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(select(user_surfaceAt_result_mirror_2, user_surfaceAt_result_mirror, user_surfaceAt_result_which == 0))))) * hidden(select(user_surfaceAt_result_colour_2_2, user_surfaceAt_result_colour_2, user_surfaceAt_result_which == 0)) * (0.15 + user_sunlight);
      user_weight = hidden(user_weight) * hidden(select(user_surfaceAt_result_mirror_2, user_surfaceAt_result_mirror, user_surfaceAt_result_which == 0));
      user_along_3(user_surfaceAt_result_which, -2.0 * user_dot_8(user_surfaceAt_result_which));
      user_direction_0 = user_along_result_0_3;
      user_direction_1 = user_along_result_1_3;
      user_direction_2 = user_along_result_2_3;
    }
  }
  kernelResult = packColor(squareRoot(user_light_0), squareRoot(user_light_1), squareRoot(user_light_2), 1.0);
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
