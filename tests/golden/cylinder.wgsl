struct Uniforms {
  user_step: f32,
  user_reynolds: f32,
  user_f_length0: i32,
  user_f_length1: i32,
  user_f_length2: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(5) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_f: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_f: array<f32>;
@group(0) @binding(2) var<storage, read_write> out_drag: array<f32>;
@group(0) @binding(3) var<storage, read_write> out_lift: array<f32>;
@group(0) @binding(4) var<storage, read_write> out_sway: array<f32>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> user_radius: f32;
var<private> user_px: f32;
var<private> user_py: f32;
var<private> kernelResult_f: array<f32, 9>;
var<private> kernelResult_drag: f32;
var<private> kernelResult_lift: f32;
var<private> kernelResult_sway: f32;
var<private> user_rate: f32;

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

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isLess(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return hidden(a) < b && ordered;
}

fn user_isSolid(user_dx: i32, user_dy: i32) -> bool {
  return isLess(power2(user_px + hidden(f32(user_dx))) + power2(user_py + hidden(f32(user_dy))), user_radius * user_radius);
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn minimum(a: f32, b: f32) -> f32 {
  return select(min(a, b), fromBits(0x7fc00000u), isNan(a));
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

fn user_f_at(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_f[(i32(min(u32(i), u32(uniforms.user_f_length0 - 1))) * uniforms.user_f_length1 + i32(min(u32(j), u32(uniforms.user_f_length1 - 1)))) * uniforms.user_f_length2 + k];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_f_length0) || u32(j) >= u32(uniforms.user_f_length1));
}

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == x);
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

fn user_f_at_2(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_f[(i32(min(u32(i), u32(uniforms.user_f_length0 - 1))) * uniforms.user_f_length1 + i32(min(u32(j), u32(uniforms.user_f_length1 - 1)))) * uniforms.user_f_length2 + i32(min(u32(k), u32(uniforms.user_f_length2 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_f_length0) || u32(j) >= u32(uniforms.user_f_length1) || u32(k) >= u32(uniforms.user_f_length2));
}

fn user_relax(user_stress: f32, user_equilibrium: f32) -> f32 {
  return user_stress + user_rate * (hidden(user_equilibrium) + hidden(-user_stress));
}

fn kernel() {
  let user_x: i32 = threadX;
  let user_y: i32 = threadY;
  let user_width: i32 = uniforms.outputX;
  let user_height: i32 = uniforms.outputY;
  let user_diameter: f32 = divide(hidden(f32(user_height)), 4.1);
  user_radius = user_diameter * 0.5;
  user_px = hidden(hidden(f32(user_x)) + 0.5) + hidden(-(2.0 * user_diameter));
  user_py = hidden(hidden(f32(user_y)) + 0.5) + hidden(-(2.0 * user_diameter));
  var user_next_0: f32 = hidden(0.0);
  var user_next_1: f32 = hidden(0.0);
  var user_next_2: f32 = hidden(0.0);
  var user_next_3: f32 = hidden(0.0);
  var user_next_4: f32 = hidden(0.0);
  var user_next_5: f32 = hidden(0.0);
  var user_next_6: f32 = hidden(0.0);
  var user_next_7: f32 = hidden(0.0);
  var user_next_8: f32 = hidden(0.0);
  if (user_isSolid(0, 0)) {
    kernelResult_f[0] = user_next_0;
    kernelResult_f[1] = user_next_1;
    kernelResult_f[2] = user_next_2;
    kernelResult_f[3] = user_next_3;
    kernelResult_f[4] = user_next_4;
    kernelResult_f[5] = user_next_5;
    kernelResult_f[6] = user_next_6;
    kernelResult_f[7] = user_next_7;
    kernelResult_f[8] = user_next_8;
    kernelResult_drag = 0.0;
    kernelResult_lift = 0.0;
    kernelResult_sway = 0.0;
    return;
  }
  let both: vec2<f32> = sineCosine(1.5707964 * minimum(divide(uniforms.user_step, 10.4 * hidden(f32(user_width))), hidden(1.0)));
  let user_inflow: f32 = 0.08 * power2(both.x);
  var user_forceX: f32 = hidden(0.0);
  var user_forceY: f32 = hidden(0.0);
  var user_outgoing: f32 = user_f_at(user_y, user_x, 0);
  var user_isSolid_result: bool;
  var value: bool;
  var user_x_2: f32;
  var user_y_2: f32;
  var user_radius_2: f32;
  var user_b: f32;
  var user_c: f32;
  var user_crossing_result: f32;
  var value_2: f32;
  var user_d: f32;
  if (user_y - 0 >= user_height) {
    user_next_0 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = divide(hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(0.0 * user_c)), hidden(0.0)))), hidden(0.0));
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_3: f32;
      if (isLess(user_d, 1.0)) {
        value_3 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at(user_y + 0, user_x + 0, 0);
      } else {
        value_3 = divide_2(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at(user_y, user_x, 0), user_d);
      }
      user_next_0 = value_3;
      user_forceX = 0.0 + hidden(-(hidden(0.0) * (user_outgoing + user_next_0)));
      user_forceY = 0.0 + hidden(-(hidden(0.0) * (user_outgoing + user_next_0)));
    } else {
      user_next_0 = user_f_at(user_y - 0, min(user_x - 0, user_width - 1), 0);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 3);
  var user_across: f32;
  if (user_y - 0 >= user_height) {
    user_next_1 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(f32(user_y)) + 0.5) + hidden(-0.0), hidden(f32(user_height)));
    user_next_1 = user_outgoing + 4.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_4: f32;
      if (user_d < 1.0) {
        value_4 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 0, user_x + 1, 3);
      } else {
        value_4 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 1), user_d);
      }
      user_next_1 = value_4;
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_1)));
      user_forceY = hidden(user_forceY) + hidden(-(hidden(0.0) * (user_outgoing + user_next_1)));
    } else {
      user_next_1 = user_f_at_2(user_y - 0, min(user_x - 1, user_width - 1), 1);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 4);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_2 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_5: f32;
      if (user_d < 1.0) {
        value_5 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + 0, 4);
      } else {
        value_5 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 2), user_d);
      }
      user_next_2 = value_5;
      user_forceX = hidden(user_forceX) + hidden(-(hidden(0.0) * (user_outgoing + user_next_2)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_2)));
    } else {
      user_next_2 = user_f_at_2(user_y - 1, min(user_x - 0, user_width - 1), 2);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 1);
  if (user_y - 0 >= user_height) {
    user_next_3 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_6: f32;
      if (user_d < 1.0) {
        value_6 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 0, user_x + -1, 1);
      } else {
        value_6 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 3), user_d);
      }
      user_next_3 = value_6;
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_3)));
      user_forceY = hidden(user_forceY) + hidden(-(hidden(0.0) * (user_outgoing + user_next_3)));
    } else {
      user_next_3 = user_f_at_2(user_y - 0, min(user_x - -1, user_width - 1), 3);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 2);
  if (user_y - -1 >= user_height) {
    user_next_4 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_7: f32;
      if (user_d < 1.0) {
        value_7 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + 0, 2);
      } else {
        value_7 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 4), user_d);
      }
      user_next_4 = value_7;
      user_forceX = hidden(user_forceX) + hidden(-(hidden(0.0) * (user_outgoing + user_next_4)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_4)));
    } else {
      user_next_4 = user_f_at_2(user_y - -1, min(user_x - 0, user_width - 1), 4);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 7);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_5 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(f32(user_y)) + 0.5) + hidden(-0.5), hidden(f32(user_height)));
    user_next_5 = user_outgoing + 1.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_8: f32;
      if (user_d < 1.0) {
        value_8 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + 1, 7);
      } else {
        value_8 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 5), user_d);
      }
      user_next_5 = value_8;
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_5)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_5)));
    } else {
      user_next_5 = user_f_at_2(user_y - 1, min(user_x - 1, user_width - 1), 5);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 8);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_6 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_9: f32;
      if (user_d < 1.0) {
        value_9 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + -1, 8);
      } else {
        value_9 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 6), user_d);
      }
      user_next_6 = value_9;
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_6)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_6)));
    } else {
      user_next_6 = user_f_at_2(user_y - 1, min(user_x - -1, user_width - 1), 6);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 5);
  if (user_y - -1 >= user_height) {
    user_next_7 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_10: f32;
      if (user_d < 1.0) {
        value_10 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + -1, 5);
      } else {
        value_10 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 7), user_d);
      }
      user_next_7 = value_10;
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_7)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_7)));
    } else {
      user_next_7 = user_f_at_2(user_y - -1, min(user_x - -1, user_width - 1), 7);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 6);
  if (user_y - -1 >= user_height) {
    user_next_8 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(f32(user_y)) + 0.5) + hidden(0.5), hidden(f32(user_height)));
    user_next_8 = user_outgoing + 1.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      var value_11: f32;
      if (user_d < 1.0) {
        value_11 = user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + 1, 6);
      } else {
        value_11 = divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 8), user_d);
      }
      user_next_8 = value_11;
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_8)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_8)));
    } else {
      user_next_8 = user_f_at_2(user_y - -1, min(user_x - 1, user_width - 1), 8);
    }
  }
  var user_total: f32 = user_next_0;
  var user_sum: f32 = user_total;
  var user_population: f32 = user_next_1;
  var user_function_result: f32 = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_2;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_3;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_4;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_5;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_6;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_7;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_8;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  let user_density: f32 = user_total;
  let user_u: f32 = hidden(hidden(hidden(user_next_1) + hidden(-user_next_3) + user_next_5) + hidden(-user_next_6)) + hidden(-user_next_7) + user_next_8;
  let user_v: f32 = hidden(hidden(hidden(user_next_2) + hidden(-user_next_4) + user_next_5 + user_next_6) + hidden(-user_next_7)) + hidden(-user_next_8);
  let user_diagonals: f32 = user_next_5 + user_next_6 + user_next_7 + user_next_8;
  user_rate = divide_2(1.0, 0.5 + divide_2(0.24 * user_diameter, uniforms.user_reynolds));
  let user_xx: f32 = user_relax(hidden(user_next_1 + user_next_3 + user_diagonals) + hidden(-divide(user_density, 3.0)), user_u * user_u);
  let user_yy: f32 = user_relax(hidden(user_next_2 + user_next_4 + user_diagonals) + hidden(-divide(user_density, 3.0)), user_v * user_v);
  let user_xy: f32 = user_relax(hidden(hidden(user_next_5) + hidden(-user_next_6) + user_next_7) + hidden(-user_next_8), user_u * user_v);
  var user_stress: f32 = hidden(4.5 * (hidden(0.0) * user_xx + hidden(0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_0 = 0.44444445 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (hidden(0.0) * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + hidden(0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_1 = 0.11111111 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (1.0 * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (hidden(0.0) * user_xx + hidden(0.0) * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_2 = 0.11111111 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (hidden(0.0) * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + hidden(-0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_3 = 0.11111111 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (-1.0 * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (hidden(0.0) * user_xx + hidden(-0.0) * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_4 = 0.11111111 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (hidden(0.0) * user_u + -1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + 2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_5 = 0.027777778 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (1.0 * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + -2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_6 = 0.027777778 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (-1.0 * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + 2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_7 = 0.027777778 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (-1.0 * user_u + -1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + -2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_8 = 0.027777778 * ((select(user_density, hidden(0.0), user_x == user_width - 1)) + 3.0 * (1.0 * user_u + -1.0 * user_v) + user_stress);
  let user_unit: f32 = 0.0032 * user_diameter;
  kernelResult_f[0] = user_next_0;
  kernelResult_f[1] = user_next_1;
  kernelResult_f[2] = user_next_2;
  kernelResult_f[3] = user_next_3;
  kernelResult_f[4] = user_next_4;
  kernelResult_f[5] = user_next_5;
  kernelResult_f[6] = user_next_6;
  kernelResult_f[7] = user_next_7;
  kernelResult_f[8] = user_next_8;
  kernelResult_drag = divide(user_forceX, user_unit);
  kernelResult_lift = divide(user_forceY, user_unit);
  kernelResult_sway = divide(user_v, 0.08);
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
  let cell: i32 = y * uniforms.outputX + x;
  out_f[cell * 9] = kernelResult_f[0];
  out_f[cell * 9 + 1] = kernelResult_f[1];
  out_f[cell * 9 + 2] = kernelResult_f[2];
  out_f[cell * 9 + 3] = kernelResult_f[3];
  out_f[cell * 9 + 4] = kernelResult_f[4];
  out_f[cell * 9 + 5] = kernelResult_f[5];
  out_f[cell * 9 + 6] = kernelResult_f[6];
  out_f[cell * 9 + 7] = kernelResult_f[7];
  out_f[cell * 9 + 8] = kernelResult_f[8];
  out_drag[cell] = kernelResult_drag;
  out_lift[cell] = kernelResult_lift;
  out_sway[cell] = kernelResult_sway;
}
