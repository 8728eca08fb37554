#version 400 core

uniform usampler2D user_NODES_sphere_which;
uniform usampler2D inputPool;
uniform usampler2D user_NODES_box_low_x;
uniform usampler2D user_NODES_box_low_y;
uniform usampler2D user_NODES_box_low_z;
uniform usampler2D user_NODES_box_high_x;
uniform usampler2D user_NODES_box_high_y;
uniform usampler2D user_NODES_box_high_z;
uniform usampler2D user_NODES_sphere_centre_x;
uniform usampler2D user_NODES_sphere_centre_y;
uniform usampler2D user_NODES_sphere_centre_z;
uniform usampler2D user_NODES_sphere_radius;
uniform usampler2D user_NODES_sphere_material_which;
uniform usampler2D user_NODES_sphere_material_colour_x;
uniform usampler2D user_NODES_sphere_material_colour_y;
uniform usampler2D user_NODES_sphere_material_colour_z;

uniform float user_samples;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;
uniform int user_NODES_sphere_material_colour_x_offset;
uniform int user_NODES_sphere_material_colour_y_offset;
uniform int user_NODES_sphere_material_colour_z_offset;
uniform int user_NODES_sphere_material_roughness_offset;
uniform int user_NODES_sphere_material_colour_x_offset_2;
uniform int user_NODES_sphere_material_colour_y_offset_2;
uniform int user_NODES_sphere_material_colour_z_offset_2;
uniform int user_NODES_left_offset;
uniform int user_NODES_right_offset;

layout(location = 0) out uint fragResult;
layout(location = 1) out uvec4 fragStatus;

int threadX = 0;
int threadY = 0;
int user_Vec_x = 0;
int user_Vec_y = 0;
int user_Vec_z = 0;
float user_light_x = 0.0;
float user_light_y = 0.0;
float user_light_z = 0.0;
int user_Random_state = 0;
float user_Vec_x_2 = 0.0;
float user_Vec_y_2 = 0.0;
int user_Vec_z_2 = 0;
float user_Vec_x_3 = 0.0;
float user_Vec_y_3 = 0.0;
float user_Vec_z_3 = 0.0;
float user_Vec_x_4 = 0.0;
float user_Vec_y_4 = 0.0;
float user_Vec_z_4 = 0.0;
float user_Vec_x_5 = 0.0;
float user_Vec_y_5 = 0.0;
float user_Vec_z_5 = 0.0;
float user_from_x = 0.0;
float user_from_y = 0.0;
float user_from_z = 0.0;
float user_direction_x = 0.0;
float user_direction_y = 0.0;
float user_direction_z = 0.0;
int user_Vec_x_6 = 0;
int user_Vec_y_6 = 0;
int user_Vec_z_6 = 0;
float user_filter_x = 0.0;
float user_filter_y = 0.0;
float user_filter_z = 0.0;
int user_Vec_x_7 = 0;
int user_Vec_y_7 = 0;
int user_Vec_z_7 = 0;
float user_Vec_x_8 = 0.0;
float user_Vec_y_8 = 0.0;
float user_Vec_z_8 = 0.0;
float user_Vec_x_9 = 0.0;
float user_Vec_y_9 = 0.0;
float user_Vec_z_9 = 0.0;
float user_Vec_x_10 = 0.0;
float user_Vec_y_10 = 0.0;
float user_Vec_z_10 = 0.0;
float user_Vec_x_11 = 0.0;
float user_Vec_y_11 = 0.0;
float user_Vec_z_11 = 0.0;
float user_Vec_x_12 = 0.0;
float user_Vec_y_12 = 0.0;
float user_Vec_z_12 = 0.0;
float user_Vec_x_13 = 0.0;
float user_Vec_y_13 = 0.0;
float user_Vec_z_13 = 0.0;
float user_Vec_x_14 = 0.0;
float user_Vec_y_14 = 0.0;
float user_Vec_z_14 = 0.0;
float user_Vec_x_15 = 0.0;
float user_Vec_y_15 = 0.0;
float user_Vec_z_15 = 0.0;
int user_Vec_x_16 = 0;
float user_Vec_y_16 = 0.0;
float user_Vec_z_16 = 0.0;
float user_Vec_x_17 = 0.0;
float user_Vec_y_17 = 0.0;
float user_Vec_z_17 = 0.0;
float user_Vec_x_18 = 0.0;
float user_Vec_y_18 = 0.0;
float user_Vec_z_18 = 0.0;
float user_Vec_x_19 = 0.0;
float user_Vec_y_19 = 0.0;
float user_Vec_z_19 = 0.0;
float user_Vec_x_20 = 0.0;
float user_Vec_y_20 = 0.0;
float user_Vec_z_20 = 0.0;
float user_Vec_x_21 = 0.0;
float user_Vec_y_21 = 0.0;
float user_Vec_z_21 = 0.0;
float user_Vec_x_22 = 0.0;
float user_Vec_y_22 = 0.0;
float user_Vec_z_22 = 0.0;
float user_Vec_x_23 = 0.0;
float user_Vec_y_23 = 0.0;
float user_Vec_z_23 = 0.0;
float user_Vec_x_24 = 0.0;
float user_Vec_y_24 = 0.0;
float user_Vec_z_24 = 0.0;
float user_Vec_x_25 = 0.0;
float user_Vec_y_25 = 0.0;
float user_Vec_z_25 = 0.0;
float user_Vec_x_26 = 0.0;
float user_Vec_y_26 = 0.0;
float user_Vec_z_26 = 0.0;
float user_Vec_x_27 = 0.0;
float user_Vec_y_27 = 0.0;
float user_Vec_z_27 = 0.0;
int user_Vec_x_28 = 0;
int user_Vec_y_28 = 0;
int user_Vec_z_28 = 0;
float user_Vec_x_29 = 0.0;
float user_Vec_y_29 = 0.0;
float user_Vec_z_29 = 0.0;
float user_Vec_x_30 = 0.0;
float user_Vec_y_30 = 0.0;
float user_Vec_z_30 = 0.0;
float user_Vec_x_31 = 0.0;
float user_Vec_y_31 = 0.0;
float user_Vec_z_31 = 0.0;
float user_Vec_x_32 = 0.0;
float user_Vec_y_32 = 0.0;
float user_Vec_z_32 = 0.0;
float user_Vec_x_33 = 0.0;
float user_Vec_y_33 = 0.0;
float user_Vec_z_33 = 0.0;
float user_Vec_x_34 = 0.0;
float user_Vec_y_34 = 0.0;
float user_Vec_z_34 = 0.0;
float user_Vec_x_35 = 0.0;
float user_Vec_y_35 = 0.0;
float user_Vec_z_35 = 0.0;
float user_Vec_x_36 = 0.0;
float user_Vec_y_36 = 0.0;
float user_Vec_z_36 = 0.0;
float user_Vec_x_37 = 0.0;
float user_Vec_y_37 = 0.0;
float user_Vec_z_37 = 0.0;
float user_Vec_x_38 = 0.0;
float user_Vec_y_38 = 0.0;
float user_Vec_z_38 = 0.0;
float user_Vec_x_39 = 0.0;
float user_Vec_y_39 = 0.0;
float user_Vec_z_39 = 0.0;
int user_Vec_x_40 = 0;
int user_Vec_y_40 = 0;
int user_Vec_z_40 = 0;
float user_Vec_x_41 = 0.0;
float user_Vec_y_41 = 0.0;
float user_Vec_z_41 = 0.0;
float user_Vec_x_42 = 0.0;
float user_Vec_y_42 = 0.0;
float user_Vec_z_42 = 0.0;
float user_Vec_x_43 = 0.0;
float user_Vec_y_43 = 0.0;
float user_Vec_z_43 = 0.0;
float user_Vec_x_44 = 0.0;
float user_Vec_y_44 = 0.0;
float user_Vec_z_44 = 0.0;
int user_scatter_result_which = 0;
float user_Vec_x_45 = 0.0;
float user_Vec_y_45 = 0.0;
float user_Vec_z_45 = 0.0;
float user_Vec_x_46 = 0.0;
float user_Vec_y_46 = 0.0;
float user_Vec_z_46 = 0.0;
float user_Vec_x_47 = 0.0;
float user_Vec_y_47 = 0.0;
float user_Vec_z_47 = 0.0;
float user_Vec_x_48 = 0.0;
float user_Vec_y_48 = 0.0;
float user_Vec_z_48 = 0.0;
float user_Vec_x_49 = 0.0;
float user_Vec_y_49 = 0.0;
float user_Vec_z_49 = 0.0;
float user_Vec_x_50 = 0.0;
float user_Vec_y_50 = 0.0;
float user_Vec_z_50 = 0.0;
float user_Vec_x_51 = 0.0;
float user_Vec_y_51 = 0.0;
float user_Vec_z_51 = 0.0;
float user_Vec_x_52 = 0.0;
float user_Vec_y_52 = 0.0;
float user_Vec_z_52 = 0.0;
int user_Vec_x_53 = 0;
int user_Vec_y_53 = 0;
int user_Vec_z_53 = 0;
float user_Vec_x_54 = 0.0;
float user_Vec_y_54 = 0.0;
float user_Vec_z_54 = 0.0;
float user_Vec_x_55 = 0.0;
float user_Vec_y_55 = 0.0;
float user_Vec_z_55 = 0.0;
float user_Vec_x_56 = 0.0;
float user_Vec_y_56 = 0.0;
float user_Vec_z_56 = 0.0;
uint kernelResult = 0u;
uvec2 firstFault = uvec2(0);

void user_Vec(int user_x, int user_y, int user_z) {
  user_Vec_x = user_x;
  user_Vec_y = user_y;
  user_Vec_z = user_z;
}

void user_all(int user_value) {
  user_Vec(user_value, user_value, user_value);
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

void user_Random(int user_seed) {
  user_Random_state = (user_seed + 1) * -1640531535;
}

int hidden_2(int x) {
  return x | int(hiddenZero);
}

float user_next() {
  user_Random_state += hidden_2(1831565813);
  int user_mixed = (user_Random_state ^ int(uint(user_Random_state) >> 16u)) * 2146121005;
  precise float value = float(uint((user_mixed ^ int(uint(user_mixed) >> 15u)) * 739982445) >> 8u) * 5.9604645e-08;
  return value;
}

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

void user_Vec_2(float user_x, float user_y, int user_z) {
  user_Vec_x_2 = user_x;
  user_Vec_y_2 = user_y;
  user_Vec_z_2 = user_z;
}

void user_Vec_3(float user_x, float user_y, float user_z) {
  user_Vec_x_3 = user_x;
  user_Vec_y_3 = user_y;
  user_Vec_z_3 = user_z;
}

float user_dot() {
  precise float value = fma(user_Vec_z_3, user_Vec_z_3, fma(user_Vec_y_3, user_Vec_y_3, user_Vec_x_3 * user_Vec_x_3));
  return value;
}

void user_Vec_4(float user_x, float user_y, float user_z) {
  user_Vec_x_4 = user_x;
  user_Vec_y_4 = user_y;
  user_Vec_z_4 = user_z;
}

void user_all_2(float user_value) {
  user_Vec_4(user_value, user_value, user_value);
}

float user_function(float user_a, float user_b) {
  precise float value = user_a * user_b;
  return value;
}

void user_Vec_5(float user_x, float user_y, float user_z) {
  user_Vec_x_5 = user_x;
  user_Vec_y_5 = user_y;
  user_Vec_z_5 = user_z;
}

void user_with() {
  user_Vec_5(user_function(user_Vec_x_3, user_Vec_x_4), user_function(user_Vec_y_3, user_Vec_y_4), user_function(user_Vec_z_3, user_Vec_z_4));
}

void user_times() {
  user_with();
}

void user_scaled(float user_k) {
  user_all_2(user_k);
  user_times();
}

void user_unit() {
  user_scaled(inversesqrt(user_dot()));
}

void user_Vec_6(int user_x, int user_y, int user_z) {
  user_Vec_x_6 = user_x;
  user_Vec_y_6 = user_y;
  user_Vec_z_6 = user_z;
}

void user_all_3(int user_value) {
  user_Vec_6(user_value, user_value, user_value);
}

bool isLess(float a, float b) {
  bool ordered = !isnan(a);
  return a < b && ordered;
}

float divide_2(float a, float b) {
  float scale = abs(b) > 2.1267648e+37 ? 0.0625 : 1.0;
  precise float top = a * scale;
  precise float bottom = b * scale;
  precise float inverse = 1.0 / bottom;
  precise float rough = top * inverse;
  precise float corrected = fma(fma(-rough, bottom, top), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

void user_Vec_7(int user_x, int user_y, int user_z) {
  user_Vec_x_7 = user_x;
  user_Vec_y_7 = user_y;
  user_Vec_z_7 = user_z;
}

void user_all_4(int user_value) {
  user_Vec_7(user_value, user_value, user_value);
}

float user_function_2(int user_a, float user_b) {
  return divide_2(float(user_a), user_b);
}

void user_Vec_8(float user_x, float user_y, float user_z) {
  user_Vec_x_8 = user_x;
  user_Vec_y_8 = user_y;
  user_Vec_z_8 = user_z;
}

void user_with_2() {
  user_Vec_8(user_function_2(user_Vec_x_7, user_direction_x), user_function_2(user_Vec_y_7, user_direction_y), user_function_2(user_Vec_z_7, user_direction_z));
}

int toIndex(float x) {
  return isnan(x) ? -1 : int(min(max(x, -2147483600.0), 2147483500.0));
}

float user_NODES_sphere_which_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(user_NODES_sphere_which, ivec2(i & 16383, i >> 14u), 0).r));
}

float user_NODES_left_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(inputPool, ivec2((user_NODES_left_offset + i) & 16383, (user_NODES_left_offset + i) >> 14u), 0).r));
}

float user_NODES_right_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(inputPool, ivec2((user_NODES_right_offset + i) & 16383, (user_NODES_right_offset + i) >> 14u), 0).r));
}

float user_NODES_box_low_x_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_box_low_x, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_function_3(float user_a, float user_b) {
  precise float value = user_a - user_b;
  return value;
}

float user_NODES_box_low_y_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(user_NODES_box_low_y, ivec2(i & 16383, i >> 14u), 0).r));
}

float user_NODES_box_low_z_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_box_low_z, ivec2(i & 16383, i >> 14u), 0).r);
}

void user_Vec_9(float user_x, float user_y, float user_z) {
  user_Vec_x_9 = user_x;
  user_Vec_y_9 = user_y;
  user_Vec_z_9 = user_z;
}

void user_with_3(int index, int index_2, int index_3) {
  user_Vec_9(user_function_3(user_NODES_box_low_x_at(index), user_from_x), user_function_3(user_NODES_box_low_y_at(index_2), user_from_y), user_function_3(user_NODES_box_low_z_at(index_3), user_from_z));
}

void user_minus(int index, int index_2, int index_3) {
  user_with_3(index, index_2, index_3);
}

void user_Vec_10(float user_x, float user_y, float user_z) {
  user_Vec_x_10 = user_x;
  user_Vec_y_10 = user_y;
  user_Vec_z_10 = user_z;
}

void user_with_4() {
  user_Vec_10(user_function(user_Vec_x_9, user_Vec_x_8), user_function(user_Vec_y_9, user_Vec_y_8), user_function(user_Vec_z_9, user_Vec_z_8));
}

void user_times_2() {
  user_with_4();
}

float user_NODES_box_high_x_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_box_high_x, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_box_high_y_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_box_high_y, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_box_high_z_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_box_high_z, ivec2(i & 16383, i >> 14u), 0).r);
}

void user_Vec_11(float user_x, float user_y, float user_z) {
  user_Vec_x_11 = user_x;
  user_Vec_y_11 = user_y;
  user_Vec_z_11 = user_z;
}

void user_with_5(int index, int index_2, int index_3) {
  user_Vec_11(user_function_3(user_NODES_box_high_x_at(index), user_from_x), user_function_3(user_NODES_box_high_y_at(index_2), user_from_y), user_function_3(user_NODES_box_high_z_at(index_3), user_from_z));
}

void user_minus_2(int index, int index_2, int index_3) {
  user_with_5(index, index_2, index_3);
}

void user_Vec_12(float user_x, float user_y, float user_z) {
  user_Vec_x_12 = user_x;
  user_Vec_y_12 = user_y;
  user_Vec_z_12 = user_z;
}

void user_with_6() {
  user_Vec_12(user_function(user_Vec_x_11, user_Vec_x_8), user_function(user_Vec_y_11, user_Vec_y_8), user_function(user_Vec_z_11, user_Vec_z_8));
}

void user_times_3() {
  user_with_6();
}

float minimum(float a, float b) {
  bool isNan = isnan(b);
  return isnan(a) || isNan ? uintBitsToFloat(0x7fc00000u) : min(a, b);
}

void user_Vec_13(float user_x, float user_y, float user_z) {
  user_Vec_x_13 = user_x;
  user_Vec_y_13 = user_y;
  user_Vec_z_13 = user_z;
}

void user_with_7() {
  user_Vec_13(minimum(user_Vec_x_10, user_Vec_x_12), minimum(user_Vec_y_10, user_Vec_y_12), minimum(user_Vec_z_10, user_Vec_z_12));
}

float maximum(float a, float b) {
  bool isNan = isnan(b);
  return isnan(a) || isNan ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

void user_Vec_14(float user_x, float user_y, float user_z) {
  user_Vec_x_14 = user_x;
  user_Vec_y_14 = user_y;
  user_Vec_z_14 = user_z;
}

void user_with_8() {
  user_Vec_14(maximum(user_Vec_x_10, user_Vec_x_12), maximum(user_Vec_y_10, user_Vec_y_12), maximum(user_Vec_z_10, user_Vec_z_12));
}

float unlessNan(float a, float b) {
  return isnan(b) ? uintBitsToFloat(0x7fc00000u) : a;
}

bool isAtMost(float a, float b) {
  bool isNan = isnan(b);
  bool ordered = !(isnan(a) || isNan);
  return a <= b && ordered;
}

bool user_isHit(int index, int index_2, int index_3, int index_4, int index_5, int index_6, float user_limit) {
  user_minus(index, index_2, index_3);
  user_times_2();
  user_minus_2(index_4, index_5, index_6);
  user_times_3();
  user_with_7();
  user_with_8();
  float operand = user_Vec_x_13;
  float operand_2 = user_Vec_y_13;
  float operand_3 = user_Vec_z_13;
  float value = max(max(operand, operand_2), operand_3);
  precise float valueWitness = abs(abs(operand) + abs(operand_2)) + abs(operand_3);
  float value_2 = unlessNan(max(value, 0.0), valueWitness);
  float operand_4 = user_Vec_x_14;
  float operand_5 = user_Vec_y_14;
  float operand_6 = user_Vec_z_14;
  float value_3 = min(min(operand_4, operand_5), operand_6);
  precise float valueWitness_2 = abs(abs(operand_4) + abs(operand_5)) + abs(operand_6);
  precise float value_4 = abs(valueWitness_2) + abs(user_limit);
  float value_5 = unlessNan(min(value_3, user_limit), value_4);
  return isAtMost(value_2, value_5);
}

bool isEqual(float a, float b) {
  bool ordered = !isnan(a);
  return a == b && ordered;
}

void fail(int site, int detail) {
  if (firstFault.x == 0u) {
    firstFault = uvec2(uint(site + 1), uint(detail));
  }
}

float user_NODES_sphere_centre_x_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_centre_x, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_sphere_centre_y_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_centre_y, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_sphere_centre_z_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_centre_z, ivec2(i & 16383, i >> 14u), 0).r);
}

void user_Vec_15(float user_x, float user_y, float user_z) {
  user_Vec_x_15 = user_x;
  user_Vec_y_15 = user_y;
  user_Vec_z_15 = user_z;
}

void user_with_9(int index, int index_2, int index_3) {
  user_Vec_15(user_function_3(user_NODES_sphere_centre_x_at(index), user_from_x), user_function_3(user_NODES_sphere_centre_y_at(index_2), user_from_y), user_function_3(user_NODES_sphere_centre_z_at(index_3), user_from_z));
}

void user_minus_3(int index, int index_2, int index_3) {
  user_with_9(index, index_2, index_3);
}

float user_dot_2() {
  precise float value = fma(user_Vec_z_15, user_direction_z, fma(user_Vec_y_15, user_direction_y, user_Vec_x_15 * user_direction_x));
  return value;
}

float user_NODES_sphere_radius_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_radius, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_dot_3() {
  precise float value = fma(user_Vec_z_15, user_Vec_z_15, fma(user_Vec_y_15, user_Vec_y_15, user_Vec_x_15 * user_Vec_x_15));
  return value;
}

float squareRoot(float x) {
  float inverse = inversesqrt(x);
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), inverse * 0.5, rough);
  return isnan(root) && x >= 0.0 ? x : root;
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

bool isLess_2(float a, float b) {
  bool isNan = isnan(b);
  bool ordered = !(isnan(a) || isNan);
  return a < b && ordered;
}

float maximum_2(float a, float b) {
  return isnan(a) ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

void user_Vec_16(int user_x, float user_y, float user_z) {
  user_Vec_x_16 = user_x;
  user_Vec_y_16 = user_y;
  user_Vec_z_16 = user_z;
}

float user_dot_4() {
  precise float value = fma(user_direction_z, -0.483843, fma(user_direction_y, 0.59136367, user_direction_x * -0.645124));
  return value;
}

float scaled(float x, int n) {
  int total = min(max(n, -252), 252);
  int first = total >> 1u;
  precise float halfway = x * uintBitsToFloat(uint(first + 127) << 23u);
  precise float value = halfway * uintBitsToFloat(uint(total - first + 127) << 23u);
  return value;
}

float power(float a, float b) {
  float size = abs(a);
  bool isWhole = floor(b) == b;
  float result = 0.0;
  if (floatBitsToUint(b) < 0x42000000u && isWhole) {
    int count = int(b);
    precise float result_2 = 1.0;
    precise float square = size;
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
    float digits = uintBitsToFloat((floatBitsToUint(size) & 8388607u) | 0x3f800000u);
    bool isHigh = digits > 1.4142135;
    float power_2 = float(int(floatBitsToUint(size) >> 23u) - 127 + int(isHigh));
    precise float near = isHigh ? digits * 0.5 : digits;
    precise float top = near - 1.0;
    precise float bottom = near + 1.0;
    precise float s = top / bottom;
    float sHigh = uintBitsToFloat(floatBitsToUint(s) & 0xfffff000u);
    float bottomHigh = uintBitsToFloat(floatBitsToUint(bottom) & 0xfffff000u);
    precise float sLow = (top - sHigh * bottomHigh - sHigh * (near - (bottomHigh - 1.0))) / bottom;
    precise float head = sHigh * 2.8847656;
    precise float square_2 = s * s;
    precise float tail = sHigh * 0.0006244568 + (sLow + s * square_2 * fma(square_2, fma(square_2, fma(square_2, 0.11111111, 0.14285715), 0.2), 0.33333334)) * 2.88539;
    precise float logarithm = power_2 + head + tail;
    float logHigh = uintBitsToFloat(floatBitsToUint(logarithm) & 0xfffff000u);
    precise float logLow = power_2 - logHigh + head + tail;
    float yHigh = uintBitsToFloat(floatBitsToUint(b) & 0xfffff000u);
    precise float productHigh = yHigh * logHigh;
    precise float productLow = (b - yHigh) * logHigh + b * logLow;
    precise float shifted = productHigh + productLow + 12582912.0;
    precise float rest = (productHigh - (shifted - 12582912.0) + productLow) * 0.6931472;
    precise float value = rest * fma(rest, fma(rest, fma(rest, fma(rest, fma(rest, fma(rest, 0.0001984127, 0.0013888889), 0.008333334), 0.041666668), 0.16666667), 0.5), 1.0) + 1.0;
    float result_3 = scaled(value, int(floatBitsToUint(shifted) - 0x4b400000u));
    result = abs(productHigh) > 2048.0 ? (productHigh > 0.0 ? uintBitsToFloat(0x7f800000u) : 0.0) : result_3;
  }
  bool isRare = floatBitsToUint(a) - 0x0d800000u > 0x64000000u;
  if ((floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || isRare) {
    if ((floatBitsToUint(a) & 0x7f800000u) == 0x7f800000u || (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || abs(a) < 1.1754944e-38) {
      result = (abs(a) > 1.0) == (b > 0.0) ? uintBitsToFloat(0x7f800000u) : 0.0;
    }
    bool value_2 = false;
    if (a < 0.0 && isWhole) {
      precise float value_3 = floor(b * 0.5) * 2.0;
      value_2 = value_3 != b;
    } else {
      value_2 = false;
    }
    if (value_2) {
      result = -result;
    }
    if (isnan(a) || isnan(b) || (abs(a) == 1.0 && (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u) || (a < 0.0 && (floatBitsToUint(a) & 0x7f800000u) != 0x7f800000u && !isWhole)) {
      result = uintBitsToFloat(0x7fc00000u);
    }
    if (!isnan(b) && b == 0.0) {
      result = 1.0;
    }
  }
  return result;
}

void user_Vec_17(float user_x, float user_y, float user_z) {
  user_Vec_x_17 = user_x;
  user_Vec_y_17 = user_y;
  user_Vec_z_17 = user_z;
}

void user_all_5(float user_value) {
  user_Vec_17(user_value, user_value, user_value);
}

float user_function_4(int user_a, float user_b) {
  precise float value = float(user_a) * user_b;
  return value;
}

void user_Vec_18(float user_x, float user_y, float user_z) {
  user_Vec_x_18 = user_x;
  user_Vec_y_18 = user_y;
  user_Vec_z_18 = user_z;
}

void user_with_10() {
  user_Vec_18(user_function_4(user_Vec_x_16, user_Vec_x_17), user_function(user_Vec_y_16, user_Vec_y_17), user_function(user_Vec_z_16, user_Vec_z_17));
}

void user_times_4() {
  user_with_10();
}

void user_scaled_2(float user_k) {
  user_all_5(user_k);
  user_times_4();
}

void user_Vec_19(float user_x, float user_y, float user_z) {
  user_Vec_x_19 = user_x;
  user_Vec_y_19 = user_y;
  user_Vec_z_19 = user_z;
}

float user_function_5(float user_a, float user_b) {
  precise float value = user_a + user_b;
  return value;
}

void user_Vec_20(float user_x, float user_y, float user_z) {
  user_Vec_x_20 = user_x;
  user_Vec_y_20 = user_y;
  user_Vec_z_20 = user_z;
}

void user_with_11() {
  user_Vec_20(user_function_5(user_Vec_x_19, user_Vec_x_18), user_function_5(user_Vec_y_19, user_Vec_y_18), user_function_5(user_Vec_z_19, user_Vec_z_18));
}

void user_plus() {
  user_with_11();
}

void user_sky() {
  float user_height = squareRoot(maximum_2(user_direction_y, 0.0));
  user_Vec_16(5, 3.8, 2.4);
  user_scaled_2(power(maximum_2(user_dot_4(), 0.0), 16.0));
  precise float value = fma(-0.65, user_height, 0.85);
  precise float value_2 = fma(-0.35, user_height, 0.7);
  precise float value_3 = fma(0.15, user_height, 0.6);
  user_Vec_19(value, value_2, value_3);
  user_plus();
}

void user_Vec_21(float user_x, float user_y, float user_z) {
  user_Vec_x_21 = user_x;
  user_Vec_y_21 = user_y;
  user_Vec_z_21 = user_z;
}

void user_with_12() {
  user_Vec_21(user_function(user_filter_x, user_Vec_x_20), user_function(user_filter_y, user_Vec_y_20), user_function(user_filter_z, user_Vec_z_20));
}

void user_times_5() {
  user_with_12();
}

float user_NODES_sphere_material_which_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(user_NODES_sphere_material_which, ivec2(i & 16383, i >> 14u), 0).r));
}

void user_Vec_22(float user_x, float user_y, float user_z) {
  user_Vec_x_22 = user_x;
  user_Vec_y_22 = user_y;
  user_Vec_z_22 = user_z;
}

void user_all_6(float user_value) {
  user_Vec_22(user_value, user_value, user_value);
}

void user_Vec_23(float user_x, float user_y, float user_z) {
  user_Vec_x_23 = user_x;
  user_Vec_y_23 = user_y;
  user_Vec_z_23 = user_z;
}

void user_with_13() {
  user_Vec_23(user_function(user_direction_x, user_Vec_x_22), user_function(user_direction_y, user_Vec_y_22), user_function(user_direction_z, user_Vec_z_22));
}

void user_times_6() {
  user_with_13();
}

void user_scaled_3(float user_k) {
  user_all_6(user_k);
  user_times_6();
}

void user_Vec_24(float user_x, float user_y, float user_z) {
  user_Vec_x_24 = user_x;
  user_Vec_y_24 = user_y;
  user_Vec_z_24 = user_z;
}

void user_with_14() {
  user_Vec_24(user_function_5(user_from_x, user_Vec_x_23), user_function_5(user_from_y, user_Vec_y_23), user_function_5(user_from_z, user_Vec_z_23));
}

void user_plus_2() {
  user_with_14();
}

void user_Vec_25(float user_x, float user_y, float user_z) {
  user_Vec_x_25 = user_x;
  user_Vec_y_25 = user_y;
  user_Vec_z_25 = user_z;
}

void user_with_15(int index, int index_2, int index_3) {
  user_Vec_25(user_function_3(user_from_x, user_NODES_sphere_centre_x_at(index)), user_function_3(user_from_y, user_NODES_sphere_centre_y_at(index_2)), user_function_3(user_from_z, user_NODES_sphere_centre_z_at(index_3)));
}

void user_minus_4(int index, int index_2, int index_3) {
  user_with_15(index, index_2, index_3);
}

float user_dot_5() {
  precise float value = fma(user_Vec_z_25, user_Vec_z_25, fma(user_Vec_y_25, user_Vec_y_25, user_Vec_x_25 * user_Vec_x_25));
  return value;
}

void user_Vec_26(float user_x, float user_y, float user_z) {
  user_Vec_x_26 = user_x;
  user_Vec_y_26 = user_y;
  user_Vec_z_26 = user_z;
}

void user_all_7(float user_value) {
  user_Vec_26(user_value, user_value, user_value);
}

void user_Vec_27(float user_x, float user_y, float user_z) {
  user_Vec_x_27 = user_x;
  user_Vec_y_27 = user_y;
  user_Vec_z_27 = user_z;
}

void user_with_16() {
  user_Vec_27(user_function(user_Vec_x_25, user_Vec_x_26), user_function(user_Vec_y_25, user_Vec_y_26), user_function(user_Vec_z_25, user_Vec_z_26));
}

void user_times_7() {
  user_with_16();
}

void user_scaled_4(float user_k) {
  user_all_7(user_k);
  user_times_7();
}

void user_unit_2() {
  user_scaled_4(inversesqrt(user_dot_5()));
}

void user_Vec_28(int user_x, int user_y, int user_z) {
  user_Vec_x_28 = user_x;
  user_Vec_y_28 = user_y;
  user_Vec_z_28 = user_z;
}

vec2 sineCosine(float x) {
  precise float shifted = fma(x, 0.63661975, 12582912.0);
  precise float turns = shifted - 12582912.0;
  int quadrant = int(floatBitsToUint(shifted) - 0x4b400000u);
  precise float rest = x;
  rest = fma(turns, -1.5703125, rest);
  rest = fma(turns, -0.0004825592, rest);
  rest = fma(turns, -1.2665987e-06, rest);
  rest = fma(turns, -9.920935e-10, rest);
  precise float square = rest * rest;
  precise float sine = rest * fma(square, fma(square, fma(square, fma(square, 2.7557319e-06, -0.0001984127), 0.008333334), -0.16666667), 1.0);
  precise float cosine = fma(square, fma(square, fma(square, fma(square, 2.4801588e-05, -0.0013888889), 0.041666668), -0.5), 1.0);
  bool isEven = (quadrant & 1) == 0;
  bool isUpper = (quadrant & 2) == 0;
  float size = isEven ? sine : cosine;
  float size_2 = isEven ? cosine : -sine;
  return vec2(isUpper ? size : -size, isUpper ? size_2 : -size_2);
}

void user_Vec_29(float user_x, float user_y, float user_z) {
  user_Vec_x_29 = user_x;
  user_Vec_y_29 = user_y;
  user_Vec_z_29 = user_z;
}

void user_direction() {
  float returned = user_next();
  precise float user_height = fma(2.0, returned, -1.0);
  float returned_2 = user_next();
  precise float user_angle = 6.2831855 * returned_2;
  precise float value = fma(-user_height, user_height, 1.0);
  float user_radius = squareRoot(value);
  vec2 both = sineCosine(user_angle);
  precise float value_2 = user_radius * both.y;
  precise float value_3 = user_radius * both.x;
  user_Vec_29(value_2, user_height, value_3);
}

void user_Vec_30(float user_x, float user_y, float user_z) {
  user_Vec_x_30 = user_x;
  user_Vec_y_30 = user_y;
  user_Vec_z_30 = user_z;
}

void user_all_8(float user_value) {
  user_Vec_30(user_value, user_value, user_value);
}

void user_Vec_31(float user_x, float user_y, float user_z) {
  user_Vec_x_31 = user_x;
  user_Vec_y_31 = user_y;
  user_Vec_z_31 = user_z;
}

void user_with_17() {
  user_Vec_31(user_function(user_Vec_x_29, user_Vec_x_30), user_function(user_Vec_y_29, user_Vec_y_30), user_function(user_Vec_z_29, user_Vec_z_30));
}

void user_times_8() {
  user_with_17();
}

void user_scaled_5(float user_k) {
  user_all_8(user_k);
  user_times_8();
}

void user_Vec_32(float user_x, float user_y, float user_z) {
  user_Vec_x_32 = user_x;
  user_Vec_y_32 = user_y;
  user_Vec_z_32 = user_z;
}

void user_with_18(int index) {
  user_Vec_32(user_function_5(index == 0 ? user_Vec_x_27 : hidden(float(user_Vec_x_28)), user_Vec_x_31), user_function_5(index == 0 ? user_Vec_y_27 : float(user_Vec_y_28), user_Vec_y_31), user_function_5(index == 0 ? user_Vec_z_27 : hidden(float(user_Vec_z_28)), user_Vec_z_31));
}

void user_plus_3(int index) {
  user_with_18(index);
}

void user_scatter(int index) {
  user_direction();
  user_scaled_5(0.999);
  user_plus_3(index);
}

float user_dot_6(int index) {
  precise float value = fma(user_direction_z, index == 0 ? user_Vec_z_27 : float(user_Vec_z_28), fma(user_direction_y, index == 0 ? user_Vec_y_27 : float(user_Vec_y_28), user_direction_x * (index == 0 ? user_Vec_x_27 : float(user_Vec_x_28))));
  return value;
}

void user_Vec_33(float user_x, float user_y, float user_z) {
  user_Vec_x_33 = user_x;
  user_Vec_y_33 = user_y;
  user_Vec_z_33 = user_z;
}

void user_all_9(float user_value) {
  user_Vec_33(user_value, user_value, user_value);
}

void user_Vec_34(float user_x, float user_y, float user_z) {
  user_Vec_x_34 = user_x;
  user_Vec_y_34 = user_y;
  user_Vec_z_34 = user_z;
}

void user_with_19(int index) {
  user_Vec_34(user_function(index == 0 ? user_Vec_x_27 : float(user_Vec_x_28), user_Vec_x_33), user_function(index == 0 ? user_Vec_y_27 : float(user_Vec_y_28), user_Vec_y_33), user_function(index == 0 ? user_Vec_z_27 : float(user_Vec_z_28), user_Vec_z_33));
}

void user_times_9(int index) {
  user_with_19(index);
}

void user_scaled_6(int index, float user_k) {
  user_all_9(user_k);
  user_times_9(index);
}

void user_Vec_35(float user_x, float user_y, float user_z) {
  user_Vec_x_35 = user_x;
  user_Vec_y_35 = user_y;
  user_Vec_z_35 = user_z;
}

void user_with_20() {
  user_Vec_35(user_function_3(user_direction_x, user_Vec_x_34), user_function_3(user_direction_y, user_Vec_y_34), user_function_3(user_direction_z, user_Vec_z_34));
}

void user_minus_5() {
  user_with_20();
}

void user_mirroredIn(int index) {
  precise float argument = 2.0 * user_dot_6(index);
  user_scaled_6(index, argument);
  user_minus_5();
}

void user_Vec_36(float user_x, float user_y, float user_z) {
  user_Vec_x_36 = user_x;
  user_Vec_y_36 = user_y;
  user_Vec_z_36 = user_z;
}

void user_direction_2() {
  float returned = user_next();
  precise float user_height = fma(2.0, returned, -1.0);
  float returned_2 = user_next();
  precise float user_angle = 6.2831855 * returned_2;
  precise float value = fma(-user_height, user_height, 1.0);
  float user_radius = squareRoot(value);
  vec2 both = sineCosine(user_angle);
  precise float value_2 = user_radius * both.y;
  precise float value_3 = user_radius * both.x;
  user_Vec_36(value_2, user_height, value_3);
}

float user_NODES_sphere_material_roughness_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(inputPool, ivec2((user_NODES_sphere_material_roughness_offset + i) & 16383, (user_NODES_sphere_material_roughness_offset + i) >> 14u), 0).r);
}

void user_Vec_37(float user_x, float user_y, float user_z) {
  user_Vec_x_37 = user_x;
  user_Vec_y_37 = user_y;
  user_Vec_z_37 = user_z;
}

void user_all_10(float user_value) {
  user_Vec_37(user_value, user_value, user_value);
}

void user_Vec_38(float user_x, float user_y, float user_z) {
  user_Vec_x_38 = user_x;
  user_Vec_y_38 = user_y;
  user_Vec_z_38 = user_z;
}

void user_with_21() {
  user_Vec_38(user_function(user_Vec_x_36, user_Vec_x_37), user_function(user_Vec_y_36, user_Vec_y_37), user_function(user_Vec_z_36, user_Vec_z_37));
}

void user_times_10() {
  user_with_21();
}

void user_scaled_7(float user_k) {
  user_all_10(user_k);
  user_times_10();
}

void user_Vec_39(float user_x, float user_y, float user_z) {
  user_Vec_x_39 = user_x;
  user_Vec_y_39 = user_y;
  user_Vec_z_39 = user_z;
}

void user_with_22() {
  user_Vec_39(user_function_5(user_Vec_x_35, user_Vec_x_38), user_function_5(user_Vec_y_35, user_Vec_y_38), user_function_5(user_Vec_z_35, user_Vec_z_38));
}

void user_plus_4() {
  user_with_22();
}

void user_scatter_2(int index, int index_2) {
  user_mirroredIn(index_2);
  user_direction_2();
  user_scaled_7(user_NODES_sphere_material_roughness_at(index));
  user_plus_4();
}

void user_Vec_40(int user_x, int user_y, int user_z) {
  user_Vec_x_40 = user_x;
  user_Vec_y_40 = user_y;
  user_Vec_z_40 = user_z;
}

void user_all_11(int user_value) {
  user_Vec_40(user_value, user_value, user_value);
}

float user_function_6(float user_a, int user_b) {
  precise float value = user_a * float(user_b);
  return value;
}

void user_Vec_41(float user_x, float user_y, float user_z) {
  user_Vec_x_41 = user_x;
  user_Vec_y_41 = user_y;
  user_Vec_z_41 = user_z;
}

void user_with_23(int index) {
  user_Vec_41(user_function_6(index == 0 ? user_Vec_x_27 : float(user_Vec_x_28), user_Vec_x_40), user_function_6(index == 0 ? user_Vec_y_27 : float(user_Vec_y_28), user_Vec_y_40), user_function_6(index == 0 ? user_Vec_z_27 : float(user_Vec_z_28), user_Vec_z_40));
}

void user_times_11(int index) {
  user_with_23(index);
}

void user_scaled_8(int index, int user_k) {
  user_all_11(user_k);
  user_times_11(index);
}

float user_dot_7() {
  precise float value = fma(user_direction_z, user_Vec_z_41, fma(user_direction_y, user_Vec_y_41, user_direction_x * user_Vec_x_41));
  return value;
}

float power5(float x) {
  precise float square = x * x;
  precise float square_2 = square * square;
  precise float value = x * square_2;
  return value;
}

bool isLess_3(float a, float b) {
  bool ordered = !isnan(b);
  return a < b && ordered;
}

void user_Vec_42(float user_x, float user_y, float user_z) {
  user_Vec_x_42 = user_x;
  user_Vec_y_42 = user_y;
  user_Vec_z_42 = user_z;
}

void user_all_12(float user_value) {
  user_Vec_42(user_value, user_value, user_value);
}

void user_Vec_43(float user_x, float user_y, float user_z) {
  user_Vec_x_43 = user_x;
  user_Vec_y_43 = user_y;
  user_Vec_z_43 = user_z;
}

void user_with_24() {
  user_Vec_43(user_function(user_Vec_x_41, user_Vec_x_42), user_function(user_Vec_y_41, user_Vec_y_42), user_function(user_Vec_z_41, user_Vec_z_42));
}

void user_times_12() {
  user_with_24();
}

void user_scaled_9(float user_k) {
  user_all_12(user_k);
  user_times_12();
}

void user_Vec_44(float user_x, float user_y, float user_z) {
  user_Vec_x_44 = user_x;
  user_Vec_y_44 = user_y;
  user_Vec_z_44 = user_z;
}

void user_with_25() {
  user_Vec_44(user_function_3(user_direction_x, user_Vec_x_43), user_function_3(user_direction_y, user_Vec_y_43), user_function_3(user_direction_z, user_Vec_z_43));
}

void user_minus_6() {
  user_with_25();
}

void user_mirroredIn_2() {
  precise float value = 2.0 * user_dot_7();
  user_scaled_9(value);
  user_minus_6();
}

void user_Vec_45(float user_x, float user_y, float user_z) {
  user_Vec_x_45 = user_x;
  user_Vec_y_45 = user_y;
  user_Vec_z_45 = user_z;
}

void user_all_13(float user_value) {
  user_Vec_45(user_value, user_value, user_value);
}

void user_Vec_46(float user_x, float user_y, float user_z) {
  user_Vec_x_46 = user_x;
  user_Vec_y_46 = user_y;
  user_Vec_z_46 = user_z;
}

void user_with_26() {
  user_Vec_46(user_function(user_direction_x, user_Vec_x_45), user_function(user_direction_y, user_Vec_y_45), user_function(user_direction_z, user_Vec_z_45));
}

void user_times_13() {
  user_with_26();
}

void user_scaled_10(float user_k) {
  user_all_13(user_k);
  user_times_13();
}

void user_Vec_47(float user_x, float user_y, float user_z) {
  user_Vec_x_47 = user_x;
  user_Vec_y_47 = user_y;
  user_Vec_z_47 = user_z;
}

void user_all_14(float user_value) {
  user_Vec_47(user_value, user_value, user_value);
}

void user_Vec_48(float user_x, float user_y, float user_z) {
  user_Vec_x_48 = user_x;
  user_Vec_y_48 = user_y;
  user_Vec_z_48 = user_z;
}

void user_with_27() {
  user_Vec_48(user_function(user_Vec_x_41, user_Vec_x_47), user_function(user_Vec_y_41, user_Vec_y_47), user_function(user_Vec_z_41, user_Vec_z_47));
}

void user_times_14() {
  user_with_27();
}

void user_scaled_11(float user_k) {
  user_all_14(user_k);
  user_times_14();
}

void user_Vec_49(float user_x, float user_y, float user_z) {
  user_Vec_x_49 = user_x;
  user_Vec_y_49 = user_y;
  user_Vec_z_49 = user_z;
}

void user_with_28() {
  user_Vec_49(user_function_5(user_Vec_x_46, user_Vec_x_48), user_function_5(user_Vec_y_46, user_Vec_y_48), user_function_5(user_Vec_z_46, user_Vec_z_48));
}

void user_plus_5() {
  user_with_28();
}

void user_scatter_3(int index) {
  bool user_isEntering = isLess(user_dot_6(index), 0.0);
  int argument = user_isEntering ? 1 : -1;
  user_scaled_8(index, argument);
  float user_ratio = user_isEntering ? 0.6666667 : 1.5;
  float user_cosine = -user_dot_7();
  precise float user_squared = fma(-(user_ratio * user_ratio), fma(-user_cosine, user_cosine, 1.0), 1.0);
  bool chosen = false;
  if (isLess(user_squared, 0.0)) {
    chosen = true;
  } else {
    float returned = user_next();
    precise float value = 1.0 - user_cosine;
    precise float value_2 = fma(0.96, power5(value), 0.04);
    chosen = isLess_3(returned, value_2);
  }
  if (chosen) {
    user_mirroredIn_2();
    user_scatter_result_which = 0;
    return;
  }
  user_scaled_10(user_ratio);
  precise float value_3 = fma(user_ratio, user_cosine, -squareRoot(user_squared));
  user_scaled_11(value_3);
  user_plus_5();
  user_scatter_result_which = 1;
}

float user_dot_8(int index, int index_2, int index_3, int index_4, int index_5, int index_6) {
  precise float value = fma(index == 0 ? user_Vec_z_32 : index_2 == 0 ? user_Vec_z_39 : index_3 == 0 ? user_Vec_z_44 : user_Vec_z_49, index_4 == 0 ? user_Vec_z_32 : index_5 == 0 ? user_Vec_z_39 : index_6 == 0 ? user_Vec_z_44 : user_Vec_z_49, fma(index == 0 ? user_Vec_y_32 : index_2 == 0 ? user_Vec_y_39 : index_3 == 0 ? user_Vec_y_44 : user_Vec_y_49, index_4 == 0 ? user_Vec_y_32 : index_5 == 0 ? user_Vec_y_39 : index_6 == 0 ? user_Vec_y_44 : user_Vec_y_49, (index == 0 ? user_Vec_x_32 : index_2 == 0 ? user_Vec_x_39 : index_3 == 0 ? user_Vec_x_44 : user_Vec_x_49) * (index_4 == 0 ? user_Vec_x_32 : index_5 == 0 ? user_Vec_x_39 : index_6 == 0 ? user_Vec_x_44 : user_Vec_x_49)));
  return value;
}

void user_Vec_50(float user_x, float user_y, float user_z) {
  user_Vec_x_50 = user_x;
  user_Vec_y_50 = user_y;
  user_Vec_z_50 = user_z;
}

void user_all_15(float user_value) {
  user_Vec_50(user_value, user_value, user_value);
}

void user_Vec_51(float user_x, float user_y, float user_z) {
  user_Vec_x_51 = user_x;
  user_Vec_y_51 = user_y;
  user_Vec_z_51 = user_z;
}

void user_with_29(int index, int index_2, int index_3) {
  user_Vec_51(user_function(index == 0 ? user_Vec_x_32 : index_2 == 0 ? user_Vec_x_39 : index_3 == 0 ? user_Vec_x_44 : user_Vec_x_49, user_Vec_x_50), user_function(index == 0 ? user_Vec_y_32 : index_2 == 0 ? user_Vec_y_39 : index_3 == 0 ? user_Vec_y_44 : user_Vec_y_49, user_Vec_y_50), user_function(index == 0 ? user_Vec_z_32 : index_2 == 0 ? user_Vec_z_39 : index_3 == 0 ? user_Vec_z_44 : user_Vec_z_49, user_Vec_z_50));
}

void user_times_15(int index, int index_2, int index_3) {
  user_with_29(index, index_2, index_3);
}

void user_scaled_12(int index, int index_2, int index_3, float user_k) {
  user_all_15(user_k);
  user_times_15(index, index_2, index_3);
}

void user_unit_3(int index, int index_2, int index_3) {
  float argument = inversesqrt(user_dot_8(index, index_2, index_3, index, index_2, index_3));
  user_scaled_12(index, index_2, index_3, argument);
}

float user_NODES_sphere_material_colour_x_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_material_colour_x, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_x_at_2(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_x_offset + i) & 16383, (user_NODES_sphere_material_colour_x_offset + i) >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_x_at_3(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_x_offset_2 + i) & 16383, (user_NODES_sphere_material_colour_x_offset_2 + i) >> 14u), 0).r));
}

float user_NODES_sphere_material_colour_y_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_material_colour_y, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_y_at_2(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_y_offset + i) & 16383, (user_NODES_sphere_material_colour_y_offset + i) >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_y_at_3(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_y_offset_2 + i) & 16383, (user_NODES_sphere_material_colour_y_offset_2 + i) >> 14u), 0).r));
}

float user_NODES_sphere_material_colour_z_at(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_NODES_sphere_material_colour_z, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_z_at_2(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_z_offset + i) & 16383, (user_NODES_sphere_material_colour_z_offset + i) >> 14u), 0).r);
}

float user_NODES_sphere_material_colour_z_at_3(int i) {
  return uint(i) >= 265u ? uintBitsToFloat(0x7fc00000u) : float(int(texelFetch(inputPool, ivec2((user_NODES_sphere_material_colour_z_offset_2 + i) & 16383, (user_NODES_sphere_material_colour_z_offset_2 + i) >> 14u), 0).r));
}

void user_Vec_52(float user_x, float user_y, float user_z) {
  user_Vec_x_52 = user_x;
  user_Vec_y_52 = user_y;
  user_Vec_z_52 = user_z;
}

void user_with_30(int index, float index_2, int index_3, int index_4, int index_5, int index_6, int index_7, int index_8, int index_9, int index_10, int index_11) {
  user_Vec_52(user_function(user_filter_x, index == 0 ? 0.55 : isEqual(index_2, 0.0) ? user_NODES_sphere_material_colour_x_at(index_3) : isEqual(index_2, 1.0) ? user_NODES_sphere_material_colour_x_at_2(index_6) : user_NODES_sphere_material_colour_x_at_3(index_9)), user_function(user_filter_y, index == 0 ? 0.55 : isEqual(index_2, 0.0) ? user_NODES_sphere_material_colour_y_at(index_4) : isEqual(index_2, 1.0) ? user_NODES_sphere_material_colour_y_at_2(index_7) : user_NODES_sphere_material_colour_y_at_3(index_10)), user_function(user_filter_z, index == 0 ? 0.55 : isEqual(index_2, 0.0) ? user_NODES_sphere_material_colour_z_at(index_5) : isEqual(index_2, 1.0) ? user_NODES_sphere_material_colour_z_at_2(index_8) : user_NODES_sphere_material_colour_z_at_3(index_11)));
}

void user_times_16(int index, float index_2, int index_3, int index_4, int index_5, int index_6, int index_7, int index_8, int index_9, int index_10, int index_11) {
  user_with_30(index, index_2, index_3, index_4, index_5, index_6, index_7, index_8, index_9, index_10, index_11);
}

void user_Vec_53(int user_x, int user_y, int user_z) {
  user_Vec_x_53 = user_x;
  user_Vec_y_53 = user_y;
  user_Vec_z_53 = user_z;
}

void user_all_16(int user_value) {
  user_Vec_53(user_value, user_value, user_value);
}

void user_Vec_54(float user_x, float user_y, float user_z) {
  user_Vec_x_54 = user_x;
  user_Vec_y_54 = user_y;
  user_Vec_z_54 = user_z;
}

void user_with_31(int index) {
  user_Vec_54(user_function_5(user_light_x, index == 0 ? user_Vec_x_21 : hidden(float(user_Vec_x_53))), user_function_5(user_light_y, index == 0 ? user_Vec_y_21 : hidden(float(user_Vec_y_53))), user_function_5(user_light_z, index == 0 ? user_Vec_z_21 : hidden(float(user_Vec_z_53))));
}

void user_plus_6(int index) {
  user_with_31(index);
}

void user_Vec_55(float user_x, float user_y, float user_z) {
  user_Vec_x_55 = user_x;
  user_Vec_y_55 = user_y;
  user_Vec_z_55 = user_z;
}

void user_all_17(float user_value) {
  user_Vec_55(user_value, user_value, user_value);
}

void user_Vec_56(float user_x, float user_y, float user_z) {
  user_Vec_x_56 = user_x;
  user_Vec_y_56 = user_y;
  user_Vec_z_56 = user_z;
}

void user_with_32() {
  user_Vec_56(user_function(user_light_x, user_Vec_x_55), user_function(user_light_y, user_Vec_y_55), user_function(user_light_z, user_Vec_z_55));
}

void user_times_17() {
  user_with_32();
}

void user_scaled_13(float user_k) {
  user_all_17(user_k);
  user_times_17();
}

uint colorByte(float level) {
  if (isnan(level)) {
    return 0u;
  }
  precise float value = min(max(level, 0.0), 1.0) * 255.0 + 0.5;
  return uint(value);
}

uint packColor(float red, float green, float blue, float alpha) {
  return colorByte(red) | (colorByte(green) << 8u) | (colorByte(blue) << 16u) | (colorByte(alpha) << 24u);
}

void kernel() {
  kernelResult = 0u;
  bool hasFailed = false;
  int user_x = threadX;
  int user_y = threadY;
  user_all(0);
  user_light_x = hidden(float(user_Vec_x));
  user_light_y = hidden(float(user_Vec_y));
  user_light_z = hidden(float(user_Vec_z));
  int user_sample = 0;
  bool returns = false;
  for (; float(user_sample) < user_samples; user_sample++) {
    int argument = (user_x + outputX * user_y) * 4099 + user_sample;
    user_Random(argument);
    float returned = user_next();
    precise float value = fma(-float(outputX), 0.5, float(user_x) + returned);
    float user_u = divide(value, float(outputY));
    float returned_2 = user_next();
    precise float value_2 = fma(-float(outputY), 0.5, float(user_y) + returned_2);
    float user_v = divide(value_2, float(outputY));
    user_Vec_2(0.4, 2.2, -8);
    precise float value_3 = user_u - 0.07;
    precise float value_4 = user_v - 0.33;
    user_Vec_3(value_3, value_4, 1.7);
    user_unit();
    bool left = false;
    user_from_x = user_Vec_x_2;
    user_from_y = user_Vec_y_2;
    user_from_z = float(user_Vec_z_2);
    user_direction_x = user_Vec_x_5;
    user_direction_y = user_Vec_y_5;
    user_direction_z = user_Vec_z_5;
    user_all_3(1);
    user_filter_x = float(user_Vec_x_6);
    user_filter_y = float(user_Vec_y_6);
    user_filter_z = float(user_Vec_z_6);
    int user_bounce = 0;
    int user_trace_result_which = 0;
    for (; user_bounce < 8; user_bounce++) {
      bool left_2 = false;
      float user_distance = isLess(user_direction_y, 0.0) ? divide_2(-user_from_y, user_direction_y) : uintBitsToFloat(0x7f800000u);
      bool user_leaf_isNull = true;
      float user_leaf = 0.0;
      user_all_4(1);
      user_with_2();
      float list[128];
      int list_length = 1;
      list[0] = 0.0;
      while (list_length > 0) {
        int index = list_length - 1;
        list_length--;
        float returned_3 = list[int(min(uint(index), 127u))];
        float user_position = returned_3;
        int user_sphere_at = toIndex(user_position) >= 0 && toIndex(user_position) < 265 ? 0 : 1;
        float user_sphere_at_2 = user_NODES_sphere_which_at(toIndex(user_position));
        float user_left = user_NODES_left_at(toIndex(user_position));
        float user_right = user_NODES_right_at(toIndex(user_position));
        if (!user_isHit(toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), toIndex(user_position), user_distance)) {
          continue;
        }
        if (!(user_sphere_at == 0 && !isEqual(user_sphere_at_2, 0.0) && toIndex(user_position) >= 0 && toIndex(user_position) < 265)) {
          int position = list_length;
          int length = position + 1;
          list_length = length;
          int index_2 = max(position, 0);
          list[int(min(uint(index_2), 127u))] = user_right;
          int position_2 = list_length;
          int length_2 = position_2 + 1;
          if (length_2 > 128) {
            fail(2, 0);
            hasFailed = true;
            left_2 = true;
            break;
          }
          list_length = length_2;
          int index_3 = min(position_2, 127);
          list[int(min(uint(index_3), 127u))] = user_left;
        }
        float chosen = 0.0;
        bool chosenTag = false;
        if (!(user_sphere_at == 0) || isEqual(user_sphere_at_2, 0.0) || !(toIndex(user_position) >= 0 && toIndex(user_position) < 265)) {
          chosen = uintBitsToFloat(0x7fc00000u);
          chosenTag = true;
        } else {
          int index_4 = toIndex(user_position);
          int index_5 = toIndex(user_position);
          int index_6 = toIndex(user_position);
          int index_7 = toIndex(user_position);
          user_minus_3(index_4, index_5, index_6);
          float user_middle = user_dot_2();
          precise float user_squared = fma(user_NODES_sphere_radius_at(index_7), user_NODES_sphere_radius_at(index_7), fma(user_middle, user_middle, -user_dot_3()));
          bool user_distance_result_isUndefined = false;
          float user_distance_result = 0.0;
          if (isLess(user_squared, 0.0)) {
            user_distance_result_isUndefined = true;
            user_distance_result = uintBitsToFloat(0x7fc00000u);
          } else {
            precise float list_0 = user_middle - squareRoot(user_squared);
            precise float list_1 = user_middle + squareRoot(user_squared);
            float user_element = list_0;
            float user_t = user_element;
            bool user_function_result = isGreater(user_t, 0.002);
            bool value_5 = user_function_result;
            bool user_find_result_isUndefined = false;
            float user_find_result = 0.0;
            if (value_5) {
              user_find_result_isUndefined = false;
              user_find_result = user_element;
            } else {
              user_element = list_1;
              user_t = user_element;
              user_function_result = isGreater(user_t, 0.002);
              value_5 = user_function_result;
              if (value_5) {
                user_find_result_isUndefined = false;
                user_find_result = user_element;
              } else {
                user_find_result_isUndefined = true;
                user_find_result = uintBitsToFloat(0x7fc00000u);
              }
            }
            float returned_4 = user_find_result;
            user_distance_result_isUndefined = user_find_result_isUndefined;
            user_distance_result = returned_4;
          }
          float returned_5 = user_distance_result;
          chosen = returned_5;
          chosenTag = user_distance_result_isUndefined;
        }
        float user_found = chosenTag ? uintBitsToFloat(0x7f800000u) : chosen;
        if (isLess_2(user_found, user_distance)) {
          user_distance = user_found;
          user_leaf_isNull = false;
          user_leaf = user_position;
        }
      }
      int chosen_which = 0;
      float index_8 = 0.0;
      int chosen_at = 0;
      float chosen_at_2 = 0.0;
      float user_nearestHit_result_distance = 0.0;
      if (!left_2) {
        if (user_leaf_isNull) {
          chosen_which = 0;
        } else {
          index_8 = user_leaf_isNull ? uintBitsToFloat(0x7fc00000u) : user_leaf;
          chosen_at = toIndex(index_8) >= 0 && toIndex(index_8) < 265 ? 0 : 1;
          chosen_at_2 = user_NODES_sphere_which_at(toIndex(index_8));
          chosen_which = 1;
        }
        user_nearestHit_result_distance = user_distance;
      }
      if (hasFailed) {
        left = true;
        break;
      }
      float user_distance_2 = user_nearestHit_result_distance;
      if (isGreater(user_distance_2, 200.0)) {
        user_sky();
        user_times_5();
        user_trace_result_which = 0;
        left = true;
        break;
      }
      int chosen_which_2 = 0;
      int chosen_at_3 = 0;
      float chosen_at_4 = 0.0;
      if (chosen_which == 0 || !(chosen_at == 0) || isEqual(chosen_at_2, 0.0) || !(toIndex(index_8) >= 0 && toIndex(index_8) < 265)) {
        chosen_which_2 = 0;
      } else {
        chosen_at_3 = toIndex(index_8) >= 0 && toIndex(index_8) < 265 ? 0 : 1;
        chosen_at_4 = user_NODES_sphere_material_which_at(toIndex(index_8));
        chosen_which_2 = 1;
      }
      int chosen_which_3 = 0;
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
      int chosen_which_4 = 0;
      if (!(chosen_which == 0) && chosen_at == 0 && !isEqual(chosen_at_2, 0.0) && toIndex(index_8) >= 0 && toIndex(index_8) < 265) {
        user_minus_4(toIndex(index_8), toIndex(index_8), toIndex(index_8));
        user_unit_2();
        chosen_which_4 = 0;
      } else {
        user_Vec_28(0, 1, 0);
        chosen_which_4 = 1;
      }
      int chosen_which_5 = 0;
      int chosen_which_6 = 0;
      if (chosen_which_3 == 0 || isEqual(chosen_at_4, 0.0)) {
        user_scatter(chosen_which_4);
        chosen_which_5 = 0;
      } else {
        int which = isEqual(chosen_at_4, 1.0) ? 0 : 1;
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
      returns = true;
      break;
    }
    user_plus_6(user_trace_result_which);
    user_light_x = user_Vec_x_54;
    user_light_y = user_Vec_y_54;
    user_light_z = user_Vec_z_54;
  }
  if (returns) {
    return;
  }
  user_scaled_13(divide(1.0, user_samples));
  float user_red = user_Vec_x_56;
  float user_green = user_Vec_y_56;
  float user_blue = user_Vec_z_56;
  kernelResult = packColor(squareRoot(user_red), squareRoot(user_green), squareRoot(user_blue), 1.0);
}

void main() {
  firstFault = uvec2(0u, 0u);
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX * outputY)) {
    discard;
  }
  int row = cell / outputX;
  threadX = cell - row * outputX;
  threadY = row;
  kernel();
  fragResult = kernelResult;
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
