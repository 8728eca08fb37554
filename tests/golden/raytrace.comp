#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) buffer Binding0 { uint out_result[]; };

uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;
uniform uint hiddenZero;

const float user_SPHERES[32] = float[32](0.0, 1.0, 5.2, 1.0, 0.8, 0.8, 0.85, 0.75, -1.9, 0.7, 4.4, 0.7, 0.9, 0.15, 0.1, 0.15, 1.7, 0.55, 4.0, 0.55, 0.1, 0.35, 0.9, 0.15, 0.3, 0.3, 3.2, 0.3, 0.95, 0.7, 0.1, 0.3);

int threadX = 0;
int threadY = 0;
int user_hit_what = 0;
float user_hit_distance = 0.0;
float user_surfaceAt_result_mirror = 0.0;
int user_surfaceAt_result_which = 0;
float user_surfaceAt_result_mirror_2 = 0.0;
int user_hit_what_2 = 0;
uint kernelResult = 0u;
float argument_0 = 0.0;
precise float argument_1 = 0.0;
float argument_2 = 0.0;
float user_unit_result_0 = 0.0;
float user_unit_result_1 = 0.0;
float user_unit_result_2 = 0.0;
precise float user_offset_0 = 0.0;
precise float user_offset_1 = 0.0;
precise float user_offset_2 = 0.0;
float user_direction_0 = 0.0;
float user_direction_1 = 0.0;
float user_direction_2 = 0.0;
float user_from_0 = 0.0;
float user_from_1 = 0.0;
float user_from_2 = 0.0;
precise float user_along_result_0 = 0.0;
precise float user_along_result_1 = 0.0;
precise float user_along_result_2 = 0.0;
precise float argument_0_2 = 0.0;
precise float argument_1_2 = 0.0;
precise float argument_2_2 = 0.0;
float user_unit_result_0_2 = 0.0;
float user_unit_result_1_2 = 0.0;
float user_unit_result_2_2 = 0.0;
int user_surfaceAt_result_normal_0 = 0;
int user_surfaceAt_result_normal_1 = 0;
int user_surfaceAt_result_normal_2 = 0;
precise float user_along_result_0_2 = 0.0;
precise float user_along_result_1_2 = 0.0;
precise float user_along_result_2_2 = 0.0;
precise float user_offset_0_2 = 0.0;
precise float user_offset_1_2 = 0.0;
precise float user_offset_2_2 = 0.0;
precise float user_along_result_0_3 = 0.0;
precise float user_along_result_1_3 = 0.0;
precise float user_along_result_2_3 = 0.0;
float user_surfaceAt_result_colour_0 = 0.0;
float user_surfaceAt_result_colour_1 = 0.0;
float user_surfaceAt_result_colour_2 = 0.0;
float user_surfaceAt_result_colour_0_2 = 0.0;
float user_surfaceAt_result_colour_1_2 = 0.0;
float user_surfaceAt_result_colour_2_2 = 0.0;

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_dot() {
  precise float value = fma(argument_2, argument_2, fma(argument_1, argument_1, argument_0 * argument_0));
  return value;
}

float squareRoot(float x) {
  float inverse = inversesqrt(x);
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), inverse * 0.5, rough);
  return isnan(root) && x >= 0.0 ? x : root;
}

void user_unit() {
  float user_length = squareRoot(user_dot());
  user_unit_result_0 = divide(argument_0, user_length);
  user_unit_result_1 = divide(argument_1, user_length);
  user_unit_result_2 = divide(argument_2, user_length);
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

float user_dot_2() {
  precise float value = fma(user_offset_2, user_direction_2, fma(user_offset_1, user_direction_1, user_offset_0 * user_direction_0));
  return value;
}

float user_dot_3() {
  precise float value = fma(user_offset_2, user_offset_2, fma(user_offset_1, user_offset_1, user_offset_0 * user_offset_0));
  return value;
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

bool isLess_2(float a, float b) {
  bool ordered = !isnan(b);
  return a < b && ordered;
}

void user_nearestHit() {
  user_hit_what = -2;
  user_hit_distance = 1000000000.0;
  if (isLess(user_direction_1, 0.0)) {
    user_hit_what = -1;
    user_hit_distance = divide_2(-user_from_1, user_direction_1);
  }
  for (int user_i = 0; user_i < 4; user_i++) {
    user_offset_0 = user_SPHERES[int(min(uint(user_i * 8), 31u))] - user_from_0;
    user_offset_1 = user_SPHERES[int(min(uint(user_i * 8 + 1), 31u))] - user_from_1;
    user_offset_2 = user_SPHERES[int(min(uint(user_i * 8 + 2), 31u))] - user_from_2;
    float user_middle = user_dot_2();
    precise float user_squared = fma(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))], user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))], fma(user_middle, user_middle, -user_dot_3()));
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    precise float user_distance = user_middle - squareRoot(user_squared);
    if (isGreater(user_distance, 0.0) && isLess_2(user_distance, user_hit_distance)) {
      user_hit_what = user_i;
      user_hit_distance = user_distance;
    }
  }
}

float maximum(float a, float b) {
  return isnan(a) ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

void user_along(float user_t) {
  user_along_result_0 = fma(user_direction_0, user_t, user_from_0);
  user_along_result_1 = fma(user_direction_1, user_t, user_from_1);
  user_along_result_2 = fma(user_direction_2, user_t, user_from_2);
}

double remainderBy2Double(double x) {
  double top = abs(x);
  precise double whole = floor(top * 0.5lf);
  precise double rest = fma(whole, -2.0lf, top);
  double size = (unpackDouble2x32(top).y & 0x7ff00000u) != 0x7ff00000u ? rest : packDouble2x32(uvec2(0x00000000u, 0x7ff80000u) /* nan */);
  return x < 0.0lf ? -size : size;
}

double hiddenDouble(double x) {
  return packDouble2x32(uvec2(unpackDouble2x32(x).x, unpackDouble2x32(x).y | hiddenZero));
}

bool isEqual(float a, float b) {
  bool ordered = !isnan(a);
  return a == b && ordered;
}

float user_SPHERES_at(int i, int j) {
  float nearest = user_SPHERES[int(min(uint(int(min(uint(i), 3u)) * 8 + j), 31u))];
  return uint(i) >= 4u ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_dot_4() {
  precise float value = fma(argument_2_2, argument_2_2, fma(argument_1_2, argument_1_2, argument_0_2 * argument_0_2));
  return value;
}

void user_unit_2() {
  float user_length = squareRoot(user_dot_4());
  user_unit_result_0_2 = divide_2(argument_0_2, user_length);
  user_unit_result_1_2 = divide_2(argument_1_2, user_length);
  user_unit_result_2_2 = divide_2(argument_2_2, user_length);
}

void user_surfaceAt(int user_what) {
  if (user_what == -1) {
    precise double value = double(hidden(floor(user_along_result_0))) + double(hidden(floor(user_along_result_2)));
    float user_shade = isEqual(hidden(float(hiddenDouble(remainderBy2Double(value)))), 0.0) ? 0.85 : 0.2;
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
  argument_0_2 = user_along_result_0 - user_SPHERES_at(user_what, 0);
  argument_1_2 = user_along_result_1 - user_SPHERES_at(user_what, 1);
  argument_2_2 = user_along_result_2 - user_SPHERES_at(user_what, 2);
  user_unit_2();
  user_surfaceAt_result_colour_0_2 = user_SPHERES_at(user_what, 4);
  user_surfaceAt_result_colour_1_2 = user_SPHERES_at(user_what, 5);
  user_surfaceAt_result_colour_2_2 = user_SPHERES_at(user_what, 6);
  user_surfaceAt_result_mirror_2 = user_SPHERES_at(user_what, 7);
  user_surfaceAt_result_which = 1;
}

void user_along_2(int index, float user_t) {
  user_along_result_0_2 = fma(index == 0 ? float(user_surfaceAt_result_normal_0) : user_unit_result_0_2, user_t, user_along_result_0);
  user_along_result_1_2 = fma(index == 0 ? float(user_surfaceAt_result_normal_1) : user_unit_result_1_2, user_t, user_along_result_1);
  user_along_result_2_2 = fma(index == 0 ? float(user_surfaceAt_result_normal_2) : user_unit_result_2_2, user_t, user_along_result_2);
}

float user_dot_5() {
  precise float value = fma(user_offset_2_2, -0.36, fma(user_offset_1_2, 0.8, user_offset_0_2 * -0.48));
  return value;
}

float user_dot_6() {
  precise float value = fma(user_offset_2_2, user_offset_2_2, fma(user_offset_1_2, user_offset_1_2, user_offset_0_2 * user_offset_0_2));
  return value;
}

void user_nearestHit_2() {
  user_hit_what_2 = -2;
  float user_hit_distance_2 = 1000000000.0;
  for (int user_i = 0; user_i < 4; user_i++) {
    user_offset_0_2 = user_SPHERES[int(min(uint(user_i * 8), 31u))] - user_from_0;
    user_offset_1_2 = user_SPHERES[int(min(uint(user_i * 8 + 1), 31u))] - user_from_1;
    user_offset_2_2 = user_SPHERES[int(min(uint(user_i * 8 + 2), 31u))] - user_from_2;
    float user_middle = user_dot_5();
    precise float user_squared = fma(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))], user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))], fma(user_middle, user_middle, -user_dot_6()));
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    precise float user_distance = user_middle - squareRoot(user_squared);
    if (isGreater(user_distance, 0.0) && user_distance < user_hit_distance_2) {
      user_hit_what_2 = user_i;
      user_hit_distance_2 = user_distance;
    }
  }
}

float user_dot_7(int index) {
  precise float value = fma(index == 0 ? float(user_surfaceAt_result_normal_2) : user_unit_result_2_2, -0.36, fma(index == 0 ? float(user_surfaceAt_result_normal_1) : user_unit_result_1_2, 0.8, (index == 0 ? float(user_surfaceAt_result_normal_0) : user_unit_result_0_2) * -0.48));
  return value;
}

float user_dot_8(int index) {
  precise float value = fma(user_direction_2, index == 0 ? float(user_surfaceAt_result_normal_2) : user_unit_result_2_2, fma(user_direction_1, index == 0 ? float(user_surfaceAt_result_normal_1) : user_unit_result_1_2, user_direction_0 * (index == 0 ? float(user_surfaceAt_result_normal_0) : user_unit_result_0_2)));
  return value;
}

void user_along_3(int index, float user_t) {
  user_along_result_0_3 = fma(index == 0 ? float(user_surfaceAt_result_normal_0) : user_unit_result_0_2, user_t, user_direction_0);
  user_along_result_1_3 = fma(index == 0 ? float(user_surfaceAt_result_normal_1) : user_unit_result_1_2, user_t, user_direction_1);
  user_along_result_2_3 = fma(index == 0 ? float(user_surfaceAt_result_normal_2) : user_unit_result_2_2, user_t, user_direction_2);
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
  precise float user_light_0 = hidden(0.0);
  precise float user_light_1 = hidden(0.0);
  precise float user_light_2 = hidden(0.0);
  for (int user_sample = 0; user_sample < 4; user_sample++) {
    precise float user_x = fma(-float(outputX), 0.5, fma(0.5, float(user_sample & 1), float(threadX) + 0.25));
    precise float user_y = fma(-float(outputY), 0.5, fma(0.5, float(user_sample >> 1u), float(threadY) + 0.25));
    float user_u = divide(user_x, float(outputY));
    float user_v = divide(user_y, float(outputY));
    precise float user_weight = 0.25;
    user_from_0 = hidden(0.0);
    user_from_1 = 1.3;
    user_from_2 = hidden(0.0);
    argument_0 = user_u;
    argument_1 = user_v - 0.12;
    argument_2 = 1.2;
    user_unit();
    user_direction_0 = user_unit_result_0;
    user_direction_1 = user_unit_result_1;
    user_direction_2 = user_unit_result_2;
    for (int user_bounce = 0; user_bounce < 4; user_bounce++) {
      user_nearestHit();
      if (user_hit_what == -2 || isGreater(user_hit_distance, 60.0)) {
        float user_height = squareRoot(maximum(user_direction_1, 0.0));
        precise float value = fma(-0.8, user_height, 0.9);
        user_light_0 = fma(hidden(user_weight), hidden(value), user_light_0);
        precise float value_2 = fma(-0.55, user_height, 0.9);
        user_light_1 = fma(hidden(user_weight), hidden(value_2), user_light_1);
        user_light_2 = fma(user_weight, 0.95, user_light_2);
        break;
      }
      user_along(user_hit_distance);
      user_surfaceAt(user_hit_what);
      user_along_2(user_surfaceAt_result_which, 0.001);
      user_from_0 = user_along_result_0_2;
      user_from_1 = user_along_result_1_2;
      user_from_2 = user_along_result_2_2;
      user_nearestHit_2();
      float user_sunlight = user_hit_what_2 == -2 ? maximum(user_dot_7(user_surfaceAt_result_which), 0.0) : hidden(0.0);
      precise float value_3 = 1.0 - (user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
      precise float value_4 = hidden(user_weight) * hidden(value_3);
      user_light_0 = fma(hidden(value_4) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_0 : user_surfaceAt_result_colour_0_2), 0.15 + user_sunlight, user_light_0);
      precise float value_5 = 1.0 - (user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
      precise float value_6 = hidden(user_weight) * hidden(value_5);
      user_light_1 = fma(hidden(value_6) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_1 : user_surfaceAt_result_colour_1_2), 0.15 + user_sunlight, user_light_1);
      precise float value_7 = 1.0 - (user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
      precise float value_8 = hidden(user_weight) * hidden(value_7);
      user_light_2 = fma(hidden(value_8) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_2 : user_surfaceAt_result_colour_2_2), 0.15 + user_sunlight, user_light_2);
      user_weight = hidden(user_weight) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
      precise float value_9 = -2.0 * user_dot_8(user_surfaceAt_result_which);
      user_along_3(user_surfaceAt_result_which, value_9);
      user_direction_0 = user_along_result_0_3;
      user_direction_1 = user_along_result_1_3;
      user_direction_2 = user_along_result_2_3;
    }
  }
  kernelResult = packColor(squareRoot(user_light_0), squareRoot(user_light_1), squareRoot(user_light_2), 1.0);
}

void main() {
  int x = firstX + int(gl_GlobalInvocationID.x);
  int y = firstY + int(gl_GlobalInvocationID.y);
  if (x >= outputX || y >= outputY) {
    return;
  }
  threadX = x;
  threadY = y;
  kernel();
  out_result[y * outputX + x] = kernelResult;
}
