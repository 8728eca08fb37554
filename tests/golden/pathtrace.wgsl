struct Uniforms {
  user_samples: f32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
  user_NODES_box_high_z_offset: i32,
  user_NODES_sphere_which_offset: i32,
  user_NODES_sphere_centre_x_offset: i32,
  user_NODES_sphere_centre_y_offset: i32,
  user_NODES_sphere_centre_z_offset: i32,
  user_NODES_sphere_radius_offset: i32,
  user_NODES_sphere_material_which_offset: i32,
  user_NODES_sphere_material_colour_x_offset: i32,
  user_NODES_sphere_material_colour_y_offset: i32,
  user_NODES_sphere_material_colour_z_offset: i32,
  user_NODES_sphere_material_colour_x_offset_2: i32,
  user_NODES_sphere_material_colour_y_offset_2: i32,
  user_NODES_sphere_material_colour_z_offset_2: i32,
  user_NODES_sphere_material_roughness_offset: i32,
  user_NODES_sphere_material_colour_x_offset_3: i32,
  user_NODES_sphere_material_colour_y_offset_3: i32,
  user_NODES_sphere_material_colour_z_offset_3: i32,
  user_NODES_left_offset: i32,
  user_NODES_right_offset: i32,
}

@group(0) @binding(8) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> inputPool: array<u32>;
@group(0) @binding(1) var<storage, read> user_NODES_box_low_x: array<f32>;
@group(0) @binding(2) var<storage, read> user_NODES_box_low_y: array<i32>;
@group(0) @binding(3) var<storage, read> user_NODES_box_low_z: array<f32>;
@group(0) @binding(4) var<storage, read> user_NODES_box_high_x: array<f32>;
@group(0) @binding(5) var<storage, read> user_NODES_box_high_y: array<f32>;
@group(0) @binding(6) var<storage, read_write> out_result: array<u32>;
@group(0) @binding(7) var<storage, read_write> faultStatus: array<atomic<i32>>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> user_Vec_x: i32;
var<private> user_Vec_y: i32;
var<private> user_Vec_z: i32;
var<private> user_light_x: f32;
var<private> user_light_y: f32;
var<private> user_light_z: f32;
var<private> user_Random_state: i32;
var<private> user_Vec_x_2: f32;
var<private> user_Vec_y_2: f32;
var<private> user_Vec_z_2: i32;
var<private> user_Vec_x_3: f32;
var<private> user_Vec_y_3: f32;
var<private> user_Vec_z_3: f32;
var<private> user_Vec_x_4: f32;
var<private> user_Vec_y_4: f32;
var<private> user_Vec_z_4: f32;
var<private> user_Vec_x_5: f32;
var<private> user_Vec_y_5: f32;
var<private> user_Vec_z_5: f32;
var<private> user_from_x: f32;
var<private> user_from_y: f32;
var<private> user_from_z: f32;
var<private> user_direction_x: f32;
var<private> user_direction_y: f32;
var<private> user_direction_z: f32;
var<private> user_Vec_x_6: i32;
var<private> user_Vec_y_6: i32;
var<private> user_Vec_z_6: i32;
var<private> user_filter_x: f32;
var<private> user_filter_y: f32;
var<private> user_filter_z: f32;
var<private> user_Vec_x_7: i32;
var<private> user_Vec_y_7: i32;
var<private> user_Vec_z_7: i32;
var<private> user_Vec_x_8: f32;
var<private> user_Vec_y_8: f32;
var<private> user_Vec_z_8: f32;
var<private> user_Vec_x_9: f32;
var<private> user_Vec_y_9: f32;
var<private> user_Vec_z_9: f32;
var<private> user_Vec_x_10: f32;
var<private> user_Vec_y_10: f32;
var<private> user_Vec_z_10: f32;
var<private> user_Vec_x_11: f32;
var<private> user_Vec_y_11: f32;
var<private> user_Vec_z_11: f32;
var<private> user_Vec_x_12: f32;
var<private> user_Vec_y_12: f32;
var<private> user_Vec_z_12: f32;
var<private> user_Vec_x_13: f32;
var<private> user_Vec_y_13: f32;
var<private> user_Vec_z_13: f32;
var<private> user_Vec_x_14: f32;
var<private> user_Vec_y_14: f32;
var<private> user_Vec_z_14: f32;
var<private> user_Vec_x_15: f32;
var<private> user_Vec_y_15: f32;
var<private> user_Vec_z_15: f32;
var<private> user_Vec_x_16: i32;
var<private> user_Vec_y_16: f32;
var<private> user_Vec_z_16: f32;
var<private> user_Vec_x_17: f32;
var<private> user_Vec_y_17: f32;
var<private> user_Vec_z_17: f32;
var<private> user_Vec_x_18: f32;
var<private> user_Vec_y_18: f32;
var<private> user_Vec_z_18: f32;
var<private> user_Vec_x_19: f32;
var<private> user_Vec_y_19: f32;
var<private> user_Vec_z_19: f32;
var<private> user_Vec_x_20: f32;
var<private> user_Vec_y_20: f32;
var<private> user_Vec_z_20: f32;
var<private> user_Vec_x_21: f32;
var<private> user_Vec_y_21: f32;
var<private> user_Vec_z_21: f32;
var<private> user_Vec_x_22: f32;
var<private> user_Vec_y_22: f32;
var<private> user_Vec_z_22: f32;
var<private> user_Vec_x_23: f32;
var<private> user_Vec_y_23: f32;
var<private> user_Vec_z_23: f32;
var<private> user_Vec_x_24: f32;
var<private> user_Vec_y_24: f32;
var<private> user_Vec_z_24: f32;
var<private> user_Vec_x_25: f32;
var<private> user_Vec_y_25: f32;
var<private> user_Vec_z_25: f32;
var<private> user_Vec_x_26: f32;
var<private> user_Vec_y_26: f32;
var<private> user_Vec_z_26: f32;
var<private> user_Vec_x_27: f32;
var<private> user_Vec_y_27: f32;
var<private> user_Vec_z_27: f32;
var<private> user_Vec_x_28: i32;
var<private> user_Vec_y_28: i32;
var<private> user_Vec_z_28: i32;
var<private> user_Vec_x_29: f32;
var<private> user_Vec_y_29: f32;
var<private> user_Vec_z_29: f32;
var<private> user_Vec_x_30: f32;
var<private> user_Vec_y_30: f32;
var<private> user_Vec_z_30: f32;
var<private> user_Vec_x_31: f32;
var<private> user_Vec_y_31: f32;
var<private> user_Vec_z_31: f32;
var<private> user_Vec_x_32: f32;
var<private> user_Vec_y_32: f32;
var<private> user_Vec_z_32: f32;
var<private> user_Vec_x_33: f32;
var<private> user_Vec_y_33: f32;
var<private> user_Vec_z_33: f32;
var<private> user_Vec_x_34: f32;
var<private> user_Vec_y_34: f32;
var<private> user_Vec_z_34: f32;
var<private> user_Vec_x_35: f32;
var<private> user_Vec_y_35: f32;
var<private> user_Vec_z_35: f32;
var<private> user_Vec_x_36: f32;
var<private> user_Vec_y_36: f32;
var<private> user_Vec_z_36: f32;
var<private> user_Vec_x_37: f32;
var<private> user_Vec_y_37: f32;
var<private> user_Vec_z_37: f32;
var<private> user_Vec_x_38: f32;
var<private> user_Vec_y_38: f32;
var<private> user_Vec_z_38: f32;
var<private> user_Vec_x_39: f32;
var<private> user_Vec_y_39: f32;
var<private> user_Vec_z_39: f32;
var<private> user_Vec_x_40: i32;
var<private> user_Vec_y_40: i32;
var<private> user_Vec_z_40: i32;
var<private> user_Vec_x_41: f32;
var<private> user_Vec_y_41: f32;
var<private> user_Vec_z_41: f32;
var<private> user_Vec_x_42: f32;
var<private> user_Vec_y_42: f32;
var<private> user_Vec_z_42: f32;
var<private> user_Vec_x_43: f32;
var<private> user_Vec_y_43: f32;
var<private> user_Vec_z_43: f32;
var<private> user_Vec_x_44: f32;
var<private> user_Vec_y_44: f32;
var<private> user_Vec_z_44: f32;
var<private> user_scatter_result_which: i32;
var<private> user_Vec_x_45: f32;
var<private> user_Vec_y_45: f32;
var<private> user_Vec_z_45: f32;
var<private> user_Vec_x_46: f32;
var<private> user_Vec_y_46: f32;
var<private> user_Vec_z_46: f32;
var<private> user_Vec_x_47: f32;
var<private> user_Vec_y_47: f32;
var<private> user_Vec_z_47: f32;
var<private> user_Vec_x_48: f32;
var<private> user_Vec_y_48: f32;
var<private> user_Vec_z_48: f32;
var<private> user_Vec_x_49: f32;
var<private> user_Vec_y_49: f32;
var<private> user_Vec_z_49: f32;
var<private> user_Vec_x_50: f32;
var<private> user_Vec_y_50: f32;
var<private> user_Vec_z_50: f32;
var<private> user_Vec_x_51: f32;
var<private> user_Vec_y_51: f32;
var<private> user_Vec_z_51: f32;
var<private> user_Vec_x_52: f32;
var<private> user_Vec_y_52: f32;
var<private> user_Vec_z_52: f32;
var<private> user_Vec_x_53: i32;
var<private> user_Vec_y_53: i32;
var<private> user_Vec_z_53: i32;
var<private> user_Vec_x_54: f32;
var<private> user_Vec_y_54: f32;
var<private> user_Vec_z_54: f32;
var<private> user_Vec_x_55: f32;
var<private> user_Vec_y_55: f32;
var<private> user_Vec_z_55: f32;
var<private> user_Vec_x_56: f32;
var<private> user_Vec_y_56: f32;
var<private> user_Vec_z_56: f32;
var<private> kernelResult: u32;

fn swap_faultStatus(i: i32, expected: i32, value: i32) -> i32 {
  var swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  while (!swap.exchanged && swap.old_value == expected) {
    swap = atomicCompareExchangeWeak(&faultStatus[i], expected, value);
  }
  return swap.old_value;
}

fn user_Vec(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x = user_x;
  user_Vec_y = user_y;
  user_Vec_z = user_z;
}

fn user_all(user_value: i32) {
  user_Vec(user_value, user_value, user_value);
}

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
}

fn user_Random(user_seed: i32) {
  user_Random_state = (user_seed + 1) * -1640531535;
}

fn hidden_2(x: i32) -> i32 {
  return x | i32(uniforms.hiddenZero);
}

fn user_next() -> f32 {
  user_Random_state += hidden_2(1831565813);
  let user_mixed: i32 = (user_Random_state ^ i32(u32(user_Random_state) >> 16u)) * 2146121005;
  return hidden(f32(u32((user_mixed ^ i32(u32(user_mixed) >> 15u)) * 739982445) >> 8u)) * 5.9604645e-08;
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

fn user_Vec_2(user_x: f32, user_y: f32, user_z: i32) {
  user_Vec_x_2 = user_x;
  user_Vec_y_2 = user_y;
  user_Vec_z_2 = user_z;
}

fn user_Vec_3(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_3 = user_x;
  user_Vec_y_3 = user_y;
  user_Vec_z_3 = user_z;
}

fn user_dot() -> f32 {
  return user_Vec_x_3 * user_Vec_x_3 + user_Vec_y_3 * user_Vec_y_3 + user_Vec_z_3 * user_Vec_z_3;
}

fn user_Vec_4(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_4 = user_x;
  user_Vec_y_4 = user_y;
  user_Vec_z_4 = user_z;
}

fn user_all_2(user_value: f32) {
  user_Vec_4(user_value, user_value, user_value);
}

fn user_function(user_a: f32, user_b: f32) -> f32 {
  return user_a * user_b;
}

fn user_Vec_5(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_5 = user_x;
  user_Vec_y_5 = user_y;
  user_Vec_z_5 = user_z;
}

fn user_with() {
  user_Vec_5(user_function(user_Vec_x_3, user_Vec_x_4), user_function(user_Vec_y_3, user_Vec_y_4), user_function(user_Vec_z_3, user_Vec_z_4));
}

fn user_times() {
  user_with();
}

fn user_scaled(user_k: f32) {
  user_all_2(user_k);
  user_times();
}

fn user_unit() {
  user_scaled(inverseSqrt(user_dot()));
}

fn user_Vec_6(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x_6 = user_x;
  user_Vec_y_6 = user_y;
  user_Vec_z_6 = user_z;
}

fn user_all_3(user_value: i32) {
  user_Vec_6(user_value, user_value, user_value);
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isLess(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return hidden(a) < b && ordered;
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

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_Vec_7(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x_7 = user_x;
  user_Vec_y_7 = user_y;
  user_Vec_z_7 = user_z;
}

fn user_all_4(user_value: i32) {
  user_Vec_7(user_value, user_value, user_value);
}

fn user_function_2(user_a: i32, user_b: f32) -> f32 {
  return divide_2(hidden(f32(user_a)), user_b);
}

fn user_Vec_8(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_8 = user_x;
  user_Vec_y_8 = user_y;
  user_Vec_z_8 = user_z;
}

fn user_with_2() {
  user_Vec_8(user_function_2(user_Vec_x_7, user_direction_x), user_function_2(user_Vec_y_7, user_direction_y), user_function_2(user_Vec_z_7, user_direction_z));
}

fn toIndex(x: f32) -> i32 {
  return select(i32(min(max(x, -2147483600.0), 2147483500.0)), -1, isNan(x));
}

fn user_NODES_sphere_which_element(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_sphere_which_offset + i]);
}

fn user_NODES_sphere_which_at(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_sphere_which_element(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_left_element(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_left_offset + i]);
}

fn user_NODES_left_at(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_left_element(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_right_element(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_right_offset + i]);
}

fn user_NODES_right_at(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_right_element(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_box_low_x_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_box_low_x[i32(min(u32(i), 264u))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_function_3(user_a: f32, user_b: f32) -> f32 {
  return hidden(user_a) + hidden(-user_b);
}

fn user_NODES_box_low_y_at(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_box_low_y[i32(min(u32(i), 264u))]);
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_box_low_z_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_box_low_z[i32(min(u32(i), 264u))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_9(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_9 = user_x;
  user_Vec_y_9 = user_y;
  user_Vec_z_9 = user_z;
}

fn user_with_3(index: i32, index_2: i32, index_3: i32) {
  user_Vec_9(user_function_3(user_NODES_box_low_x_at(index), user_from_x), user_function_3(user_NODES_box_low_y_at(index_2), user_from_y), user_function_3(user_NODES_box_low_z_at(index_3), user_from_z));
}

fn user_minus(index: i32, index_2: i32, index_3: i32) {
  user_with_3(index, index_2, index_3);
}

fn user_Vec_10(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_10 = user_x;
  user_Vec_y_10 = user_y;
  user_Vec_z_10 = user_z;
}

fn user_with_4() {
  user_Vec_10(user_function(user_Vec_x_9, user_Vec_x_8), user_function(user_Vec_y_9, user_Vec_y_8), user_function(user_Vec_z_9, user_Vec_z_8));
}

fn user_times_2() {
  user_with_4();
}

fn user_NODES_box_high_x_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_box_high_x[i32(min(u32(i), 264u))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_box_high_y_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_box_high_y[i32(min(u32(i), 264u))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_box_high_z_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_box_high_z_offset + i]);
}

fn user_NODES_box_high_z_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_box_high_z_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_11(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_11 = user_x;
  user_Vec_y_11 = user_y;
  user_Vec_z_11 = user_z;
}

fn user_with_5(index: i32, index_2: i32, index_3: i32) {
  user_Vec_11(user_function_3(user_NODES_box_high_x_at(index), user_from_x), user_function_3(user_NODES_box_high_y_at(index_2), user_from_y), user_function_3(user_NODES_box_high_z_at(index_3), user_from_z));
}

fn user_minus_2(index: i32, index_2: i32, index_3: i32) {
  user_with_5(index, index_2, index_3);
}

fn user_Vec_12(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_12 = user_x;
  user_Vec_y_12 = user_y;
  user_Vec_z_12 = user_z;
}

fn user_with_6() {
  user_Vec_12(user_function(user_Vec_x_11, user_Vec_x_8), user_function(user_Vec_y_11, user_Vec_y_8), user_function(user_Vec_z_11, user_Vec_z_8));
}

fn user_times_3() {
  user_with_6();
}

fn minimum(a: f32, b: f32) -> f32 {
  let isNan_2: bool = isNan(b);
  return select(min(a, b), fromBits(0x7fc00000u), isNan(a) || isNan_2);
}

fn user_Vec_13(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_13 = user_x;
  user_Vec_y_13 = user_y;
  user_Vec_z_13 = user_z;
}

fn user_with_7() {
  user_Vec_13(minimum(user_Vec_x_10, user_Vec_x_12), minimum(user_Vec_y_10, user_Vec_y_12), minimum(user_Vec_z_10, user_Vec_z_12));
}

fn maximum(a: f32, b: f32) -> f32 {
  let isNan_2: bool = isNan(b);
  return select(max(a, b), fromBits(0x7fc00000u), isNan(a) || isNan_2);
}

fn user_Vec_14(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_14 = user_x;
  user_Vec_y_14 = user_y;
  user_Vec_z_14 = user_z;
}

fn user_with_8() {
  user_Vec_14(maximum(user_Vec_x_10, user_Vec_x_12), maximum(user_Vec_y_10, user_Vec_y_12), maximum(user_Vec_z_10, user_Vec_z_12));
}

fn unlessNan(a: f32, b: f32) -> f32 {
  return select(a, fromBits(0x7fc00000u), isNan(b));
}

fn isAtMost(a: f32, b: f32) -> bool {
  let isNan_2: bool = isNan(b);
  let ordered: bool = !(isNan(a) || isNan_2);
  return a <= b && ordered;
}

fn user_isHit(index: i32, index_2: i32, index_3: i32, index_4: i32, index_5: i32, index_6: i32, user_limit: f32) -> bool {
  user_minus(index, index_2, index_3);
  user_times_2();
  user_minus_2(index_4, index_5, index_6);
  user_times_3();
  user_with_7();
  user_with_8();
  let operand: f32 = user_Vec_x_13;
  let operand_2: f32 = user_Vec_y_13;
  let operand_3: f32 = user_Vec_z_13;
  let value: f32 = max(max(operand, operand_2), operand_3);
  let valueWitness: f32 = abs(abs(operand) + abs(operand_2)) + abs(operand_3);
  let value_2: f32 = unlessNan(max(value, 0.0), valueWitness);
  let operand_4: f32 = user_Vec_x_14;
  let operand_5: f32 = user_Vec_y_14;
  let operand_6: f32 = user_Vec_z_14;
  let value_3: f32 = min(min(operand_4, operand_5), operand_6);
  let valueWitness_2: f32 = abs(abs(operand_4) + abs(operand_5)) + abs(operand_6);
  let value_4: f32 = unlessNan(min(value_3, user_limit), abs(valueWitness_2) + abs(user_limit));
  return isAtMost(value_2, value_4);
}

fn isEqual(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a == b && ordered;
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

fn user_NODES_sphere_centre_x_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_centre_x_offset + i]);
}

fn user_NODES_sphere_centre_x_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_centre_x_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_centre_y_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_centre_y_offset + i]);
}

fn user_NODES_sphere_centre_y_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_centre_y_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_centre_z_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_centre_z_offset + i]);
}

fn user_NODES_sphere_centre_z_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_centre_z_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_15(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_15 = user_x;
  user_Vec_y_15 = user_y;
  user_Vec_z_15 = user_z;
}

fn user_with_9(index: i32, index_2: i32, index_3: i32) {
  user_Vec_15(user_function_3(user_NODES_sphere_centre_x_at(index), user_from_x), user_function_3(user_NODES_sphere_centre_y_at(index_2), user_from_y), user_function_3(user_NODES_sphere_centre_z_at(index_3), user_from_z));
}

fn user_minus_3(index: i32, index_2: i32, index_3: i32) {
  user_with_9(index, index_2, index_3);
}

fn user_dot_2() -> f32 {
  return user_Vec_x_15 * user_direction_x + user_Vec_y_15 * user_direction_y + user_Vec_z_15 * user_direction_z;
}

fn user_dot_3() -> f32 {
  return user_Vec_x_15 * user_Vec_x_15 + user_Vec_y_15 * user_Vec_y_15 + user_Vec_z_15 * user_Vec_z_15;
}

fn user_NODES_sphere_radius_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_radius_offset + i]);
}

fn user_NODES_sphere_radius_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_radius_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == hidden(x));
}

fn isGreater(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a > b && ordered;
}

fn isLess_2(a: f32, b: f32) -> bool {
  let isNan_2: bool = isNan(b);
  let ordered: bool = !(isNan(a) || isNan_2);
  return hidden(a) < hidden(b) && ordered;
}

fn maximum_2(a: f32, b: f32) -> f32 {
  return select(max(a, b), fromBits(0x7fc00000u), isNan(a));
}

fn user_Vec_16(user_x: i32, user_y: f32, user_z: f32) {
  user_Vec_x_16 = user_x;
  user_Vec_y_16 = user_y;
  user_Vec_z_16 = user_z;
}

fn user_dot_4() -> f32 {
  return user_direction_x * -0.645124 + user_direction_y * 0.59136367 + user_direction_z * -0.483843;
}

fn scaled(x: f32, n: i32) -> f32 {
  let total: i32 = min(max(n, -252), 252);
  let first: i32 = total >> 1u;
  let halfway: f32 = x * bitcast<f32>(u32(first + 127) << 23u);
  return halfway * bitcast<f32>(u32(total - first + 127) << 23u);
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

fn user_Vec_17(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_17 = user_x;
  user_Vec_y_17 = user_y;
  user_Vec_z_17 = user_z;
}

fn user_all_5(user_value: f32) {
  user_Vec_17(user_value, user_value, user_value);
}

fn user_function_4(user_a: i32, user_b: f32) -> f32 {
  return hidden(f32(user_a)) * user_b;
}

fn user_Vec_18(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_18 = user_x;
  user_Vec_y_18 = user_y;
  user_Vec_z_18 = user_z;
}

fn user_with_10() {
  user_Vec_18(user_function_4(user_Vec_x_16, user_Vec_x_17), user_function(user_Vec_y_16, user_Vec_y_17), user_function(user_Vec_z_16, user_Vec_z_17));
}

fn user_times_4() {
  user_with_10();
}

fn user_scaled_2(user_k: f32) {
  user_all_5(user_k);
  user_times_4();
}

fn user_Vec_19(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_19 = user_x;
  user_Vec_y_19 = user_y;
  user_Vec_z_19 = user_z;
}

fn user_function_5(user_a: f32, user_b: f32) -> f32 {
  return user_a + user_b;
}

fn user_Vec_20(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_20 = user_x;
  user_Vec_y_20 = user_y;
  user_Vec_z_20 = user_z;
}

fn user_with_11() {
  user_Vec_20(user_function_5(user_Vec_x_19, user_Vec_x_18), user_function_5(user_Vec_y_19, user_Vec_y_18), user_function_5(user_Vec_z_19, user_Vec_z_18));
}

fn user_plus() {
  user_with_11();
}

fn user_sky() {
  let user_height: f32 = squareRoot(maximum_2(user_direction_y, hidden(0.0)));
  user_Vec_16(5, hidden(3.8), hidden(2.4));
  user_scaled_2(power(maximum_2(user_dot_4(), hidden(0.0)), 16.0));
  user_Vec_19(0.85 + hidden(-(0.65 * user_height)), 0.7 + hidden(-(0.35 * user_height)), 0.6 + 0.15 * user_height);
  user_plus();
}

fn user_Vec_21(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_21 = user_x;
  user_Vec_y_21 = user_y;
  user_Vec_z_21 = user_z;
}

fn user_with_12() {
  user_Vec_21(user_function(user_filter_x, user_Vec_x_20), user_function(user_filter_y, user_Vec_y_20), user_function(user_filter_z, user_Vec_z_20));
}

fn user_times_5() {
  user_with_12();
}

fn user_NODES_sphere_material_which_element(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_sphere_material_which_offset + i]);
}

fn user_NODES_sphere_material_which_at(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_sphere_material_which_element(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_22(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_22 = user_x;
  user_Vec_y_22 = user_y;
  user_Vec_z_22 = user_z;
}

fn user_all_6(user_value: f32) {
  user_Vec_22(user_value, user_value, user_value);
}

fn user_Vec_23(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_23 = user_x;
  user_Vec_y_23 = user_y;
  user_Vec_z_23 = user_z;
}

fn user_with_13() {
  user_Vec_23(user_function(user_direction_x, user_Vec_x_22), user_function(user_direction_y, user_Vec_y_22), user_function(user_direction_z, user_Vec_z_22));
}

fn user_times_6() {
  user_with_13();
}

fn user_scaled_3(user_k: f32) {
  user_all_6(user_k);
  user_times_6();
}

fn user_Vec_24(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_24 = user_x;
  user_Vec_y_24 = user_y;
  user_Vec_z_24 = user_z;
}

fn user_with_14() {
  user_Vec_24(user_function_5(user_from_x, user_Vec_x_23), user_function_5(user_from_y, user_Vec_y_23), user_function_5(user_from_z, user_Vec_z_23));
}

fn user_plus_2() {
  user_with_14();
}

fn user_Vec_25(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_25 = user_x;
  user_Vec_y_25 = user_y;
  user_Vec_z_25 = user_z;
}

fn user_with_15(index: i32, index_2: i32, index_3: i32) {
  user_Vec_25(user_function_3(user_from_x, user_NODES_sphere_centre_x_at(index)), user_function_3(user_from_y, user_NODES_sphere_centre_y_at(index_2)), user_function_3(user_from_z, user_NODES_sphere_centre_z_at(index_3)));
}

fn user_minus_4(index: i32, index_2: i32, index_3: i32) {
  user_with_15(index, index_2, index_3);
}

fn user_dot_5() -> f32 {
  return user_Vec_x_25 * user_Vec_x_25 + user_Vec_y_25 * user_Vec_y_25 + user_Vec_z_25 * user_Vec_z_25;
}

fn user_Vec_26(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_26 = user_x;
  user_Vec_y_26 = user_y;
  user_Vec_z_26 = user_z;
}

fn user_all_7(user_value: f32) {
  user_Vec_26(user_value, user_value, user_value);
}

fn user_Vec_27(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_27 = user_x;
  user_Vec_y_27 = user_y;
  user_Vec_z_27 = user_z;
}

fn user_with_16() {
  user_Vec_27(user_function(user_Vec_x_25, user_Vec_x_26), user_function(user_Vec_y_25, user_Vec_y_26), user_function(user_Vec_z_25, user_Vec_z_26));
}

fn user_times_7() {
  user_with_16();
}

fn user_scaled_4(user_k: f32) {
  user_all_7(user_k);
  user_times_7();
}

fn user_unit_2() {
  user_scaled_4(inverseSqrt(user_dot_5()));
}

fn user_Vec_28(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x_28 = user_x;
  user_Vec_y_28 = user_y;
  user_Vec_z_28 = user_z;
}

fn sineCosine(x: f32) -> vec2<f32> {
  if ((bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u && x == 0.0) {
    return vec2<f32>(0.0, 1.0);
  }
  let shifted: f32 = x * 0.63661975 + 12582912.0;
  let turns: f32 = f32(i32(bitcast<u32>(shifted) - 0x4b400000u));
  let quadrant: i32 = i32(bitcast<u32>(shifted) - 0x4b400000u);
  var rest: f32 = x;
  rest = hidden(rest) + hidden(-(turns * 1.5703125));
  rest = hidden(rest) + hidden(-(turns * 0.0004825592));
  rest = hidden(rest) + hidden(-(turns * 1.2665987e-06));
  rest = hidden(rest) + hidden(-(turns * 9.920935e-10));
  let square: f32 = rest * rest;
  let sine: f32 = rest * (square * (square * (square * (square * 2.7557319e-06 + hidden(-0.0001984127)) + 0.008333334) + hidden(-0.16666667)) + 1.0);
  let cosine: f32 = square * (square * (square * (square * 2.4801588e-05 + hidden(-0.0013888889)) + 0.041666668) + hidden(-0.5)) + 1.0;
  let isEven: bool = (quadrant & 1) == 0;
  let isUpper: bool = (quadrant & 2) == 0;
  let size: f32 = select(cosine, sine, isEven);
  let size_2: f32 = select(-sine, cosine, isEven);
  return vec2<f32>(select(-size, size, isUpper), select(-size_2, size_2, isUpper));
}

fn user_Vec_29(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_29 = user_x;
  user_Vec_y_29 = user_y;
  user_Vec_z_29 = user_z;
}

fn user_direction() {
  let returned: f32 = user_next();
  let user_height: f32 = hidden(2.0 * returned) + hidden(-1.0);
  let returned_2: f32 = user_next();
  let user_angle: f32 = 6.2831855 * returned_2;
  let user_radius: f32 = squareRoot(1.0 + hidden(-(user_height * user_height)));
  let both: vec2<f32> = sineCosine(user_angle);
  user_Vec_29(user_radius * both.y, user_height, user_radius * both.x);
}

fn user_Vec_30(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_30 = user_x;
  user_Vec_y_30 = user_y;
  user_Vec_z_30 = user_z;
}

fn user_all_8(user_value: f32) {
  user_Vec_30(user_value, user_value, user_value);
}

fn user_Vec_31(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_31 = user_x;
  user_Vec_y_31 = user_y;
  user_Vec_z_31 = user_z;
}

fn user_with_17() {
  user_Vec_31(user_function(user_Vec_x_29, user_Vec_x_30), user_function(user_Vec_y_29, user_Vec_y_30), user_function(user_Vec_z_29, user_Vec_z_30));
}

fn user_times_8() {
  user_with_17();
}

fn user_scaled_5(user_k: f32) {
  user_all_8(user_k);
  user_times_8();
}

fn user_Vec_32(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_32 = user_x;
  user_Vec_y_32 = user_y;
  user_Vec_z_32 = user_z;
}

fn user_with_18(index: i32) {
  user_Vec_32(user_function_5(select(hidden(f32(user_Vec_x_28)), user_Vec_x_27, index == 0), user_Vec_x_31), user_function_5(select(hidden(f32(user_Vec_y_28)), user_Vec_y_27, index == 0), user_Vec_y_31), user_function_5(select(hidden(f32(user_Vec_z_28)), user_Vec_z_27, index == 0), user_Vec_z_31));
}

fn user_plus_3(index: i32) {
  user_with_18(index);
}

fn user_scatter(index: i32) {
  user_direction();
  user_scaled_5(hidden(0.999));
  user_plus_3(index);
}

fn user_dot_6(index: i32) -> f32 {
  return user_direction_x * (select(hidden(f32(user_Vec_x_28)), user_Vec_x_27, index == 0)) + user_direction_y * (select(hidden(f32(user_Vec_y_28)), user_Vec_y_27, index == 0)) + user_direction_z * (select(hidden(f32(user_Vec_z_28)), user_Vec_z_27, index == 0));
}

fn user_Vec_33(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_33 = user_x;
  user_Vec_y_33 = user_y;
  user_Vec_z_33 = user_z;
}

fn user_all_9(user_value: f32) {
  user_Vec_33(user_value, user_value, user_value);
}

fn user_Vec_34(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_34 = user_x;
  user_Vec_y_34 = user_y;
  user_Vec_z_34 = user_z;
}

fn user_with_19(index: i32) {
  user_Vec_34(user_function(select(hidden(f32(user_Vec_x_28)), user_Vec_x_27, index == 0), user_Vec_x_33), user_function(select(hidden(f32(user_Vec_y_28)), user_Vec_y_27, index == 0), user_Vec_y_33), user_function(select(hidden(f32(user_Vec_z_28)), user_Vec_z_27, index == 0), user_Vec_z_33));
}

fn user_times_9(index: i32) {
  user_with_19(index);
}

fn user_scaled_6(index: i32, user_k: f32) {
  user_all_9(user_k);
  user_times_9(index);
}

fn user_Vec_35(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_35 = user_x;
  user_Vec_y_35 = user_y;
  user_Vec_z_35 = user_z;
}

fn user_with_20() {
  user_Vec_35(user_function_3(user_direction_x, user_Vec_x_34), user_function_3(user_direction_y, user_Vec_y_34), user_function_3(user_direction_z, user_Vec_z_34));
}

fn user_minus_5() {
  user_with_20();
}

fn user_mirroredIn(index: i32) {
  let argument: f32 = 2.0 * user_dot_6(index);
  user_scaled_6(index, argument);
  user_minus_5();
}

fn user_Vec_36(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_36 = user_x;
  user_Vec_y_36 = user_y;
  user_Vec_z_36 = user_z;
}

fn user_direction_2() {
  let returned: f32 = user_next();
  let user_height: f32 = hidden(2.0 * returned) + hidden(-1.0);
  let returned_2: f32 = user_next();
  let user_angle: f32 = 6.2831855 * returned_2;
  let user_radius: f32 = squareRoot(1.0 + hidden(-(user_height * user_height)));
  let both: vec2<f32> = sineCosine(user_angle);
  user_Vec_36(user_radius * both.y, user_height, user_radius * both.x);
}

fn user_NODES_sphere_material_roughness_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_roughness_offset + i]);
}

fn user_NODES_sphere_material_roughness_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_roughness_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_37(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_37 = user_x;
  user_Vec_y_37 = user_y;
  user_Vec_z_37 = user_z;
}

fn user_all_10(user_value: f32) {
  user_Vec_37(user_value, user_value, user_value);
}

fn user_Vec_38(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_38 = user_x;
  user_Vec_y_38 = user_y;
  user_Vec_z_38 = user_z;
}

fn user_with_21() {
  user_Vec_38(user_function(user_Vec_x_36, user_Vec_x_37), user_function(user_Vec_y_36, user_Vec_y_37), user_function(user_Vec_z_36, user_Vec_z_37));
}

fn user_times_10() {
  user_with_21();
}

fn user_scaled_7(user_k: f32) {
  user_all_10(user_k);
  user_times_10();
}

fn user_Vec_39(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_39 = user_x;
  user_Vec_y_39 = user_y;
  user_Vec_z_39 = user_z;
}

fn user_with_22() {
  user_Vec_39(user_function_5(user_Vec_x_35, user_Vec_x_38), user_function_5(user_Vec_y_35, user_Vec_y_38), user_function_5(user_Vec_z_35, user_Vec_z_38));
}

fn user_plus_4() {
  user_with_22();
}

fn user_scatter_2(index: i32, index_2: i32) {
  user_mirroredIn(index_2);
  user_direction_2();
  user_scaled_7(user_NODES_sphere_material_roughness_at(index));
  user_plus_4();
}

fn user_Vec_40(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x_40 = user_x;
  user_Vec_y_40 = user_y;
  user_Vec_z_40 = user_z;
}

fn user_all_11(user_value: i32) {
  user_Vec_40(user_value, user_value, user_value);
}

fn user_function_6(user_a: f32, user_b: i32) -> f32 {
  return user_a * hidden(f32(user_b));
}

fn user_Vec_41(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_41 = user_x;
  user_Vec_y_41 = user_y;
  user_Vec_z_41 = user_z;
}

fn user_with_23(index: i32) {
  user_Vec_41(user_function_6(select(hidden(f32(user_Vec_x_28)), user_Vec_x_27, index == 0), user_Vec_x_40), user_function_6(select(hidden(f32(user_Vec_y_28)), user_Vec_y_27, index == 0), user_Vec_y_40), user_function_6(select(hidden(f32(user_Vec_z_28)), user_Vec_z_27, index == 0), user_Vec_z_40));
}

fn user_times_11(index: i32) {
  user_with_23(index);
}

fn user_scaled_8(index: i32, user_k: i32) {
  user_all_11(user_k);
  user_times_11(index);
}

fn user_dot_7() -> f32 {
  return user_direction_x * user_Vec_x_41 + user_direction_y * user_Vec_y_41 + user_direction_z * user_Vec_z_41;
}

fn user_next_2() -> f32 {
  user_Random_state += hidden_2(1831565813);
  let user_mixed: i32 = (user_Random_state ^ i32(u32(user_Random_state) >> 16u)) * 2146121005;
  return f32(u32((user_mixed ^ i32(u32(user_mixed) >> 15u)) * 739982445) >> 8u) * 5.9604645e-08;
}

fn power5(x: f32) -> f32 {
  let square: f32 = x * x;
  let square_2: f32 = square * square;
  return x * square_2;
}

fn isLess_3(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(b);
  return a < hidden(b) && ordered;
}

fn user_Vec_42(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_42 = user_x;
  user_Vec_y_42 = user_y;
  user_Vec_z_42 = user_z;
}

fn user_all_12(user_value: f32) {
  user_Vec_42(user_value, user_value, user_value);
}

fn user_Vec_43(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_43 = user_x;
  user_Vec_y_43 = user_y;
  user_Vec_z_43 = user_z;
}

fn user_with_24() {
  user_Vec_43(user_function(user_Vec_x_41, user_Vec_x_42), user_function(user_Vec_y_41, user_Vec_y_42), user_function(user_Vec_z_41, user_Vec_z_42));
}

fn user_times_12() {
  user_with_24();
}

fn user_scaled_9(user_k: f32) {
  user_all_12(user_k);
  user_times_12();
}

fn user_Vec_44(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_44 = user_x;
  user_Vec_y_44 = user_y;
  user_Vec_z_44 = user_z;
}

fn user_with_25() {
  user_Vec_44(user_function_3(user_direction_x, user_Vec_x_43), user_function_3(user_direction_y, user_Vec_y_43), user_function_3(user_direction_z, user_Vec_z_43));
}

fn user_minus_6() {
  user_with_25();
}

fn user_mirroredIn_2() {
  user_scaled_9(2.0 * user_dot_7());
  user_minus_6();
}

fn user_Vec_45(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_45 = user_x;
  user_Vec_y_45 = user_y;
  user_Vec_z_45 = user_z;
}

fn user_all_13(user_value: f32) {
  user_Vec_45(user_value, user_value, user_value);
}

fn user_Vec_46(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_46 = user_x;
  user_Vec_y_46 = user_y;
  user_Vec_z_46 = user_z;
}

fn user_with_26() {
  user_Vec_46(user_function(user_direction_x, user_Vec_x_45), user_function(user_direction_y, user_Vec_y_45), user_function(user_direction_z, user_Vec_z_45));
}

fn user_times_13() {
  user_with_26();
}

fn user_scaled_10(user_k: f32) {
  user_all_13(user_k);
  user_times_13();
}

fn user_Vec_47(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_47 = user_x;
  user_Vec_y_47 = user_y;
  user_Vec_z_47 = user_z;
}

fn user_all_14(user_value: f32) {
  user_Vec_47(user_value, user_value, user_value);
}

fn user_Vec_48(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_48 = user_x;
  user_Vec_y_48 = user_y;
  user_Vec_z_48 = user_z;
}

fn user_with_27() {
  user_Vec_48(user_function(user_Vec_x_41, user_Vec_x_47), user_function(user_Vec_y_41, user_Vec_y_47), user_function(user_Vec_z_41, user_Vec_z_47));
}

fn user_times_14() {
  user_with_27();
}

fn user_scaled_11(user_k: f32) {
  user_all_14(user_k);
  user_times_14();
}

fn user_Vec_49(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_49 = user_x;
  user_Vec_y_49 = user_y;
  user_Vec_z_49 = user_z;
}

fn user_with_28() {
  user_Vec_49(user_function_5(user_Vec_x_46, user_Vec_x_48), user_function_5(user_Vec_y_46, user_Vec_y_48), user_function_5(user_Vec_z_46, user_Vec_z_48));
}

fn user_plus_5() {
  user_with_28();
}

fn user_scatter_3(index: i32) {
  let user_isEntering: bool = isLess(user_dot_6(index), 0.0);
  let argument: i32 = select(-1, 1, user_isEntering);
  user_scaled_8(index, argument);
  let user_ratio: f32 = select(hidden(1.5), hidden(0.6666667), user_isEntering);
  let user_cosine: f32 = -user_dot_7();
  let user_squared: f32 = 1.0 + hidden(-(user_ratio * user_ratio * (1.0 + hidden(-(user_cosine * user_cosine)))));
  var chosen: bool;
  if (isLess(user_squared, 0.0)) {
    chosen = true;
  } else {
    let returned: f32 = user_next_2();
    chosen = isLess_3(returned, 0.04 + 0.96 * power5(1.0 + hidden(-user_cosine)));
  }
  if (chosen) {
    user_mirroredIn_2();
    user_scatter_result_which = 0;
    return;
  }
  user_scaled_10(user_ratio);
  user_scaled_11(hidden(user_ratio * user_cosine) + hidden(-squareRoot(user_squared)));
  user_plus_5();
  user_scatter_result_which = 1;
}

fn user_dot_8(index: i32, index_2: i32, index_3: i32, index_4: i32, index_5: i32, index_6: i32) -> f32 {
  return (select(select(select(user_Vec_x_49, user_Vec_x_44, index_3 == 0), user_Vec_x_39, index_2 == 0), user_Vec_x_32, index == 0)) * (select(select(select(user_Vec_x_49, user_Vec_x_44, index_6 == 0), user_Vec_x_39, index_5 == 0), user_Vec_x_32, index_4 == 0)) + (select(select(select(user_Vec_y_49, user_Vec_y_44, index_3 == 0), user_Vec_y_39, index_2 == 0), user_Vec_y_32, index == 0)) * (select(select(select(user_Vec_y_49, user_Vec_y_44, index_6 == 0), user_Vec_y_39, index_5 == 0), user_Vec_y_32, index_4 == 0)) + (select(select(select(user_Vec_z_49, user_Vec_z_44, index_3 == 0), user_Vec_z_39, index_2 == 0), user_Vec_z_32, index == 0)) * (select(select(select(user_Vec_z_49, user_Vec_z_44, index_6 == 0), user_Vec_z_39, index_5 == 0), user_Vec_z_32, index_4 == 0));
}

fn user_Vec_50(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_50 = user_x;
  user_Vec_y_50 = user_y;
  user_Vec_z_50 = user_z;
}

fn user_all_15(user_value: f32) {
  user_Vec_50(user_value, user_value, user_value);
}

fn user_Vec_51(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_51 = user_x;
  user_Vec_y_51 = user_y;
  user_Vec_z_51 = user_z;
}

fn user_with_29(index: i32, index_2: i32, index_3: i32) {
  user_Vec_51(user_function(select(select(select(user_Vec_x_49, user_Vec_x_44, index_3 == 0), user_Vec_x_39, index_2 == 0), user_Vec_x_32, index == 0), user_Vec_x_50), user_function(select(select(select(user_Vec_y_49, user_Vec_y_44, index_3 == 0), user_Vec_y_39, index_2 == 0), user_Vec_y_32, index == 0), user_Vec_y_50), user_function(select(select(select(user_Vec_z_49, user_Vec_z_44, index_3 == 0), user_Vec_z_39, index_2 == 0), user_Vec_z_32, index == 0), user_Vec_z_50));
}

fn user_times_15(index: i32, index_2: i32, index_3: i32) {
  user_with_29(index, index_2, index_3);
}

fn user_scaled_12(index: i32, index_2: i32, index_3: i32, user_k: f32) {
  user_all_15(user_k);
  user_times_15(index, index_2, index_3);
}

fn user_unit_3(index: i32, index_2: i32, index_3: i32) {
  let argument: f32 = inverseSqrt(user_dot_8(index, index_2, index_3, index, index_2, index_3));
  user_scaled_12(index, index_2, index_3, argument);
}

fn user_NODES_sphere_material_colour_x_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_x_offset + i]);
}

fn user_NODES_sphere_material_colour_x_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_x_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_x_element_2(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_x_offset_2 + i]);
}

fn user_NODES_sphere_material_colour_x_at_2(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_x_element_2(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_x_element_3(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_sphere_material_colour_x_offset_3 + i]);
}

fn user_NODES_sphere_material_colour_x_at_3(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_sphere_material_colour_x_element_3(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_y_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_y_offset + i]);
}

fn user_NODES_sphere_material_colour_y_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_y_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_y_element_2(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_y_offset_2 + i]);
}

fn user_NODES_sphere_material_colour_y_at_2(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_y_element_2(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_y_element_3(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_sphere_material_colour_y_offset_3 + i]);
}

fn user_NODES_sphere_material_colour_y_at_3(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_sphere_material_colour_y_element_3(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_z_element(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_z_offset + i]);
}

fn user_NODES_sphere_material_colour_z_at(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_z_element(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_z_element_2(i: i32) -> f32 {
  return bitcast<f32>(inputPool[uniforms.user_NODES_sphere_material_colour_z_offset_2 + i]);
}

fn user_NODES_sphere_material_colour_z_at_2(i: i32) -> f32 {
  let nearest: f32 = user_NODES_sphere_material_colour_z_element_2(i32(min(u32(i), 264u)));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_NODES_sphere_material_colour_z_element_3(i: i32) -> i32 {
  return i32(inputPool[uniforms.user_NODES_sphere_material_colour_z_offset_3 + i]);
}

fn user_NODES_sphere_material_colour_z_at_3(i: i32) -> f32 {
  let nearest: f32 = f32(user_NODES_sphere_material_colour_z_element_3(i32(min(u32(i), 264u))));
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= 265u);
}

fn user_Vec_52(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_52 = user_x;
  user_Vec_y_52 = user_y;
  user_Vec_z_52 = user_z;
}

fn user_with_30(index: i32, index_2: f32, index_3: i32, index_4: i32, index_5: i32, index_6: i32, index_7: i32, index_8: i32, index_9: i32, index_10: i32, index_11: i32) {
  user_Vec_52(user_function(user_filter_x, select(select(select(user_NODES_sphere_material_colour_x_at_3(index_9), user_NODES_sphere_material_colour_x_at_2(index_6), isEqual(index_2, 1.0)), user_NODES_sphere_material_colour_x_at(index_3), isEqual(index_2, 0.0)), hidden(0.55), index == 0)), user_function(user_filter_y, select(select(select(user_NODES_sphere_material_colour_y_at_3(index_10), user_NODES_sphere_material_colour_y_at_2(index_7), isEqual(index_2, 1.0)), user_NODES_sphere_material_colour_y_at(index_4), isEqual(index_2, 0.0)), hidden(0.55), index == 0)), user_function(user_filter_z, select(select(select(user_NODES_sphere_material_colour_z_at_3(index_11), user_NODES_sphere_material_colour_z_at_2(index_8), isEqual(index_2, 1.0)), user_NODES_sphere_material_colour_z_at(index_5), isEqual(index_2, 0.0)), hidden(0.55), index == 0)));
}

fn user_times_16(index: i32, index_2: f32, index_3: i32, index_4: i32, index_5: i32, index_6: i32, index_7: i32, index_8: i32, index_9: i32, index_10: i32, index_11: i32) {
  user_with_30(index, index_2, index_3, index_4, index_5, index_6, index_7, index_8, index_9, index_10, index_11);
}

fn user_Vec_53(user_x: i32, user_y: i32, user_z: i32) {
  user_Vec_x_53 = user_x;
  user_Vec_y_53 = user_y;
  user_Vec_z_53 = user_z;
}

fn user_all_16(user_value: i32) {
  user_Vec_53(user_value, user_value, user_value);
}

fn user_Vec_54(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_54 = user_x;
  user_Vec_y_54 = user_y;
  user_Vec_z_54 = user_z;
}

fn user_with_31(index: i32) {
  user_Vec_54(user_function_5(user_light_x, select(hidden(f32(user_Vec_x_53)), user_Vec_x_21, index == 0)), user_function_5(user_light_y, select(hidden(f32(user_Vec_y_53)), user_Vec_y_21, index == 0)), user_function_5(user_light_z, select(hidden(f32(user_Vec_z_53)), user_Vec_z_21, index == 0)));
}

fn user_plus_6(index: i32) {
  user_with_31(index);
}

fn user_Vec_55(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_55 = user_x;
  user_Vec_y_55 = user_y;
  user_Vec_z_55 = user_z;
}

fn user_all_17(user_value: f32) {
  user_Vec_55(user_value, user_value, user_value);
}

fn user_Vec_56(user_x: f32, user_y: f32, user_z: f32) {
  user_Vec_x_56 = user_x;
  user_Vec_y_56 = user_y;
  user_Vec_z_56 = user_z;
}

fn user_with_32() {
  user_Vec_56(user_function(user_light_x, user_Vec_x_55), user_function(user_light_y, user_Vec_y_55), user_function(user_light_z, user_Vec_z_55));
}

fn user_times_17() {
  user_with_32();
}

fn user_scaled_13(user_k: f32) {
  user_all_17(user_k);
  user_times_17();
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
  var hasFailed: bool = false;
  let user_x: i32 = threadX;
  let user_y: i32 = threadY;
  user_all(0);
  user_light_x = hidden(f32(user_Vec_x));
  user_light_y = hidden(f32(user_Vec_y));
  user_light_z = hidden(f32(user_Vec_z));
  for (var user_sample: i32 = 0; f32(user_sample) < uniforms.user_samples; user_sample++) {
    let argument: i32 = (user_x + uniforms.outputX * user_y) * 4099 + user_sample;
    user_Random(argument);
    let returned: f32 = user_next();
    let user_u: f32 = divide(hidden(hidden(f32(user_x)) + returned) + hidden(-(hidden(f32(uniforms.outputX)) * 0.5)), hidden(f32(uniforms.outputY)));
    let returned_2: f32 = user_next();
    let user_v: f32 = divide(hidden(hidden(f32(user_y)) + returned_2) + hidden(-(hidden(f32(uniforms.outputY)) * 0.5)), hidden(f32(uniforms.outputY)));
    user_Vec_2(hidden(0.4), hidden(2.2), -8);
    user_Vec_3(hidden(user_u) + hidden(-0.07), hidden(user_v) + hidden(-0.33), hidden(1.7));
    user_unit();
    var left: bool = false;
    user_from_x = user_Vec_x_2;
    user_from_y = user_Vec_y_2;
    user_from_z = hidden(f32(user_Vec_z_2));
    user_direction_x = user_Vec_x_5;
    user_direction_y = user_Vec_y_5;
    user_direction_z = user_Vec_z_5;
    user_all_3(1);
    user_filter_x = hidden(f32(user_Vec_x_6));
    user_filter_y = hidden(f32(user_Vec_y_6));
    user_filter_z = hidden(f32(user_Vec_z_6));
    var user_bounce: i32 = 0;
    var user_trace_result_which: i32;
    for (; user_bounce < 8; user_bounce++) {
      var left_2: bool = false;
      var value: f32;
      if (isLess(user_direction_y, 0.0)) {
        value = divide_2(-user_from_y, user_direction_y);
      } else {
        value = hidden(fromBits(0x7f800000u));
      }
      var user_distance: f32 = value;
      var user_leaf_isNull: bool = true;
      var user_leaf: f32 = 0.0;
      user_all_4(1);
      user_with_2();
      var list: array<f32, 128>;
      var list_length: i32 = 1;
      list[0] = 0.0;
      while (list_length > 0) {
        let index: i32 = list_length - 1;
        list_length--;
        let returned_3: f32 = list[i32(min(u32(index), 127u))];
        let user_position: f32 = returned_3;
        let user_sphere_at: i32 = select(1, 0, toIndex(user_position) >= 0 && toIndex(user_position) < 265);
        let user_sphere_at_2: f32 = user_NODES_sphere_which_at(toIndex(user_position));
        let user_left: f32 = user_NODES_left_at(toIndex(user_position));
        let user_right: f32 = user_NODES_right_at(toIndex(user_position));
        if (!user_isHit(toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), user_distance)) {
          continue;
        }
        if (!(user_sphere_at == 0 && !isEqual(user_sphere_at_2, 0.0) && toIndex(user_position) >= 0 && toIndex(user_position) < 265)) {
          let position: i32 = list_length;
          let length: i32 = position + 1;
          list_length = length;
          let index_2: i32 = max(position, 0);
          list[i32(min(u32(index_2), 127u))] = user_right;
          let position_2: i32 = list_length;
          let length_2: i32 = position_2 + 1;
          if (length_2 > 128) {
            fail(2, 0);
            hasFailed = true;
            left_2 = true;
            break;
          }
          list_length = length_2;
          let index_3: i32 = min(position_2, 127);
          list[i32(min(u32(index_3), 127u))] = user_left;
        }
        var chosen: f32;
        var chosenTag: bool;
        if (!(user_sphere_at == 0) || isEqual(user_sphere_at_2, 0.0) || !(toIndex(user_position) >= 0 && toIndex(user_position) < 265)) {
          chosen = fromBits(0x7fc00000u);
          chosenTag = true;
        } else {
          let index_4: i32 = toIndex(user_position);
          let index_5: i32 = toIndex(user_position);
          let index_6: i32 = toIndex(user_position);
          let index_7: i32 = toIndex(user_position);
          user_minus_3(index_4, index_5, index_6);
          let user_middle: f32 = user_dot_2();
          let user_squared: f32 = hidden(user_middle * user_middle) + hidden(-user_dot_3()) + user_NODES_sphere_radius_at(index_7) * user_NODES_sphere_radius_at(index_7);
          var user_distance_result_isUndefined: bool;
          var user_distance_result: f32;
          if (isLess(user_squared, 0.0)) {
            user_distance_result_isUndefined = true;
            user_distance_result = fromBits(0x7fc00000u);
          } else {
            let list_0: f32 = hidden(user_middle) + hidden(-squareRoot(user_squared));
            let list_1: f32 = user_middle + squareRoot(user_squared);
            var user_element: f32 = list_0;
            var user_t: f32 = user_element;
            var user_function_result: bool = isGreater(user_t, 0.002);
            var value_2: bool = user_function_result;
            var user_find_result_isUndefined: bool;
            var user_find_result: f32;
            if (value_2) {
              user_find_result_isUndefined = false;
              user_find_result = user_element;
            } else {
              user_element = list_1;
              user_t = user_element;
              user_function_result = isGreater(user_t, 0.002);
              value_2 = user_function_result;
              if (value_2) {
                user_find_result_isUndefined = false;
                user_find_result = user_element;
              } else {
                user_find_result_isUndefined = true;
                user_find_result = fromBits(0x7fc00000u);
              }
            }
            let returned_4: f32 = user_find_result;
            user_distance_result_isUndefined = user_find_result_isUndefined;
            user_distance_result = returned_4;
          }
          let returned_5: f32 = user_distance_result;
          chosen = returned_5;
          chosenTag = user_distance_result_isUndefined;
        }
        let user_found: f32 = select(chosen, hidden(fromBits(0x7f800000u)), chosenTag);
        if (isLess_2(user_found, user_distance)) {
          user_distance = user_found;
          user_leaf_isNull = false;
          user_leaf = user_position;
        }
      }
      var chosen_which: i32;
      var index_8: f32;
      var chosen_at: i32;
      var chosen_at_2: f32;
      var user_nearestHit_result_distance: f32;
      if (!left_2) {
        if (user_leaf_isNull) {
          chosen_which = 0;
        } else {
          index_8 = select(user_leaf, fromBits(0x7fc00000u), user_leaf_isNull);
          chosen_at = select(1, 0, toIndex(index_8) >= 0 && toIndex(index_8) < 265);
          chosen_at_2 = user_NODES_sphere_which_at(toIndex(index_8));
          chosen_which = 1;
        }
        user_nearestHit_result_distance = user_distance;
      }
      if (hasFailed) {
        left = true;
        break;
      }
      let user_distance_2: f32 = user_nearestHit_result_distance;
      if (isGreater(user_distance_2, 200.0)) {
        user_sky();
        user_times_5();
        user_trace_result_which = 0;
        left = true;
        break;
      }
      var chosen_which_2: i32;
      var chosen_at_3: i32;
      var chosen_at_4: f32;
      if (chosen_which == 0 || !(chosen_at == 0) || isEqual(chosen_at_2, 0.0) || !(toIndex(index_8) >= 0 && toIndex(index_8) < 265)) {
        chosen_which_2 = 0;
      } else {
        chosen_at_3 = select(1, 0, toIndex(index_8) >= 0 && toIndex(index_8) < 265);
        chosen_at_4 = user_NODES_sphere_material_which_at(toIndex(index_8));
        chosen_which_2 = 1;
      }
      var chosen_which_3: i32;
      if (chosen_which_2 == 0 || !(chosen_at_3 == 0) || !(toIndex(index_8) >= 0 && toIndex(index_8) < 265)) {
        chosen_which_3 = 0;
      } else {
        chosen_which_3 = 1;
      }
      user_scaled_3(user_distance_2);
      user_plus_2();
      user_from_x = user_Vec_x_24;
      user_from_y = user_Vec_y_24;
      user_from_z = user_Vec_z_24;
      var chosen_which_4: i32;
      if (!(chosen_which == 0) && chosen_at == 0 && !isEqual(chosen_at_2, 0.0) && toIndex(index_8) >= 0 && toIndex(index_8) < 265) {
        user_minus_4(toIndex(index_8), toIndex(index_8), toIndex(index_8));
        user_unit_2();
        chosen_which_4 = 0;
      } else {
        user_Vec_28(0, 1, 0);
        chosen_which_4 = 1;
      }
      var chosen_which_5: i32;
      var chosen_which_6: i32;
      if (chosen_which_3 == 0 || isEqual(chosen_at_4, 0.0)) {
        user_scatter(chosen_which_4);
        chosen_which_5 = 0;
      } else {
        let which: i32 = select(1, 0, isEqual(chosen_at_4, 1.0));
        if (which == 0) {
          user_scatter_2(toIndex(index_8), chosen_which_4);
          chosen_which_6 = 0;
        } else {
          user_scatter_3(chosen_which_4);
          chosen_which_6 = 1;
        }
        chosen_which_5 = 1;
      }
      user_unit_3(chosen_which_5, chosen_which_6, user_scatter_result_which);
      user_direction_x = user_Vec_x_51;
      user_direction_y = user_Vec_y_51;
      user_direction_z = user_Vec_z_51;
      user_times_16(chosen_which_3, chosen_at_4, toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8), toIndex(index_8));
      user_filter_x = user_Vec_x_52;
      user_filter_y = user_Vec_y_52;
      user_filter_z = user_Vec_z_52;
    }
    if (!left) {
      user_all_16(0);
      user_trace_result_which = 1;
    }
    if (hasFailed) {
      return;
    }
    user_plus_6(user_trace_result_which);
    user_light_x = user_Vec_x_54;
    user_light_y = user_Vec_y_54;
    user_light_z = user_Vec_z_54;
  }
  user_scaled_13(divide(1.0, uniforms.user_samples));
  let user_red: f32 = user_Vec_x_56;
  let user_green: f32 = user_Vec_y_56;
  let user_blue: f32 = user_Vec_z_56;
  kernelResult = packColor(squareRoot(user_red), squareRoot(user_green), squareRoot(user_blue), 1.0);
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
    fail(5, 0);
  }
}
