#version 300 es
precision highp float;
precision highp int;

uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;
layout(location = 1) out uvec4 fragStatus;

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
float argument_1 = 0.0;
float argument_2 = 0.0;
float user_unit_result_0 = 0.0;
float user_unit_result_1 = 0.0;
float user_unit_result_2 = 0.0;
float user_offset_0 = 0.0;
float user_offset_1 = 0.0;
float user_offset_2 = 0.0;
float user_direction_0 = 0.0;
float user_direction_1 = 0.0;
float user_direction_2 = 0.0;
float user_from_0 = 0.0;
float user_from_1 = 0.0;
float user_from_2 = 0.0;
float user_along_result_0 = 0.0;
float user_along_result_1 = 0.0;
float user_along_result_2 = 0.0;
float argument_0_2 = 0.0;
float argument_1_2 = 0.0;
float argument_2_2 = 0.0;
float user_unit_result_0_2 = 0.0;
float user_unit_result_1_2 = 0.0;
float user_unit_result_2_2 = 0.0;
int user_surfaceAt_result_normal_0 = 0;
int user_surfaceAt_result_normal_1 = 0;
int user_surfaceAt_result_normal_2 = 0;
float user_along_result_0_2 = 0.0;
float user_along_result_1_2 = 0.0;
float user_along_result_2_2 = 0.0;
float user_offset_0_2 = 0.0;
float user_offset_1_2 = 0.0;
float user_offset_2_2 = 0.0;
float user_along_result_0_3 = 0.0;
float user_along_result_1_3 = 0.0;
float user_along_result_2_3 = 0.0;
float user_surfaceAt_result_colour_0 = 0.0;
float user_surfaceAt_result_colour_1 = 0.0;
float user_surfaceAt_result_colour_2 = 0.0;
float user_surfaceAt_result_colour_0_2 = 0.0;
float user_surfaceAt_result_colour_1_2 = 0.0;
float user_surfaceAt_result_colour_2_2 = 0.0;
uvec2 firstFault = uvec2(0);

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float divide(float a, float b) {
  float inverse = hidden(1.0 / b);
  float rough = hidden(a * inverse);
  float quotientHigh = uintBitsToFloat(floatBitsToUint(rough) & 0xfffff000u);
  float quotientLow = hidden(rough) + hidden(-quotientHigh);
  float divisorHigh = uintBitsToFloat(floatBitsToUint(b) & 0xfffff000u);
  float divisorLow = hidden(b) + hidden(-divisorHigh);
  float corrected = (hidden(hidden(hidden(hidden(a) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_dot() {
  return argument_0 * argument_0 + argument_1 * argument_1 + argument_2 * argument_2;
}

float squareRoot(float x) {
  float root = sqrt(x);
  float whole = floor(root + 0.5);
  return whole * whole == hidden(x) ? whole : root;
}

void user_unit() {
  float user_length = squareRoot(user_dot());
  user_unit_result_0 = divide(argument_0, user_length);
  user_unit_result_1 = divide(argument_1, user_length);
  user_unit_result_2 = divide(argument_2, user_length);
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isLess(float a, float b) {
  bool ordered = !isNan(a);
  return a < b && ordered;
}

float divide_2(float a, float b) {
  float scale = abs(b) > 2.1267648e+37 ? 0.0625 : 1.0;
  float top = a * scale;
  float bottom = b * scale;
  float inverse = hidden(1.0 / bottom);
  float rough = hidden(top * inverse);
  float quotientHigh = uintBitsToFloat(floatBitsToUint(rough) & 0xfffff000u);
  float quotientLow = hidden(rough) + hidden(-quotientHigh);
  float divisorHigh = uintBitsToFloat(floatBitsToUint(bottom) & 0xfffff000u);
  float divisorLow = hidden(bottom) + hidden(-divisorHigh);
  float corrected = (hidden(hidden(hidden(hidden(top) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_dot_2() {
  return user_offset_0 * user_direction_0 + user_offset_1 * user_direction_1 + user_offset_2 * user_direction_2;
}

float user_dot_3() {
  return user_offset_0 * user_offset_0 + user_offset_1 * user_offset_1 + user_offset_2 * user_offset_2;
}

bool isGreater(float a, float b) {
  bool ordered = !isNan(a);
  return a > b && ordered;
}

bool isLess_2(float a, float b) {
  bool ordered = !isNan(b);
  return hidden(a) < hidden(b) && ordered;
}

void user_nearestHit() {
  user_hit_what = -2;
  user_hit_distance = hidden(1000000000.0);
  if (isLess(user_direction_1, 0.0)) {
    user_hit_what = -1;
    user_hit_distance = divide_2(-user_from_1, user_direction_1);
  }
  for (int user_i = 0; user_i < 4; user_i++) {
    user_offset_0 = hidden(user_SPHERES[int(min(uint(user_i * 8), 31u))]) + hidden(-user_from_0);
    user_offset_1 = hidden(user_SPHERES[int(min(uint(user_i * 8 + 1), 31u))]) + hidden(-user_from_1);
    user_offset_2 = hidden(user_SPHERES[int(min(uint(user_i * 8 + 2), 31u))]) + hidden(-user_from_2);
    float user_middle = user_dot_2();
    float user_squared = hidden(user_middle * user_middle) + hidden(-user_dot_3()) + hidden(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))]) * hidden(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))]);
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    float user_distance = hidden(user_middle) + hidden(-squareRoot(user_squared));
    if (isGreater(user_distance, 0.0) && isLess_2(user_distance, user_hit_distance)) {
      user_hit_what = user_i;
      user_hit_distance = user_distance;
    }
  }
}

float maximum(float a, float b) {
  return isNan(a) ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

void user_along(float user_t) {
  user_along_result_0 = user_from_0 + user_direction_0 * user_t;
  user_along_result_1 = user_from_1 + user_direction_1 * user_t;
  user_along_result_2 = user_from_2 + user_direction_2 * user_t;
}

uvec2 wideNegated(uvec2 x) {
  return uvec2(0u - x.x, ~x.y + uint(x.x == 0u));
}

uvec2 floatToWide(float x) {
  if (isNan(x)) {
    return uvec2(0u, 0x80000000u);
  }
  float size = abs(x);
  float upper = floor(size * 2.3283064e-10);
  uvec2 value = size > 1.1529215e+18 ? uvec2(0u, 0x7fffffffu) : uvec2(uint(hidden(size) + hidden(-(upper * 4294967300.0))), uint(upper));
  return x < 0.0 ? wideNegated(value) : value;
}

uvec2 floatToHuge(float x) {
  if ((floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u || abs(x) <= 1.1529215e+18) {
    return floatToWide(x);
  }
  uint bits = floatBitsToUint(abs(x));
  uvec2 size = uvec2(bits << 29u, (bits >> 3u) + 0x38000000u);
  return x < 0.0 ? wideNegated(size) : size;
}

float wideToFloat(uvec2 x) {
  if (x.y == 0x80000000u) {
    return uintBitsToFloat(0x7fc00000u);
  }
  uvec2 size = int(x.y) < 0 ? wideNegated(x) : x;
  float value = size.y + 0x3fffffffu >= 0x7fffffffu ? uintBitsToFloat(0x7f800000u) : float(size.y) * 4294967300.0 + float(size.x);
  return int(x.y) < 0 ? -value : value;
}

uvec2 widePlus(uvec2 a, uvec2 b) {
  uint sum = a.x + b.x;
  return uvec2(sum, a.y + b.y + uint(sum < a.x));
}

bool wideIsBelow(uvec2 a, uvec2 b) {
  return int(a.y) < int(b.y) || (a.y == b.y && a.x < b.x);
}

void fail(int site, int detail) {
  if (firstFault.x == 0u) {
    firstFault = uvec2(uint(site + 1), uint(detail));
  }
}

uvec2 wideAdd(uvec2 a, uvec2 b, int site) {
  float rough = wideToFloat(a) + wideToFloat(b);
  bool isSpecial = a.y + 0x3fffffffu >= 0x7fffffffu || b.y + 0x3fffffffu >= 0x7fffffffu;
  if (isSpecial && !(a.y + 0x3fffffffu >= 0x7fffffffu && a.y - 0x7fffffffu > 2u) && !(b.y + 0x3fffffffu >= 0x7fffffffu && b.y - 0x7fffffffu > 2u)) {
    return floatToWide(rough);
  }
  uvec2 result = widePlus(a, b);
  if (isSpecial || abs(rough) > 1.1529215e+18 || wideIsBelow(uvec2(0u, 2097152u), int(result.y) < 0 ? wideNegated(result) : result)) {
    fail(site, 0);
  }
  return result;
}

uvec2 wideUnlessHuge(uvec2 x, int site) {
  if (x.y + 0x3fffffffu >= 0x7fffffffu && x.y - 0x7fffffffu > 2u) {
    fail(site, 0);
  }
  return x;
}

uint highProduct(uint a, uint b) {
  uint first = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  uint second = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

uvec2 wideTimes(uvec2 a, uvec2 b) {
  return uvec2(a.x * b.x, highProduct(a.x, b.x) + a.x * b.y + a.y * b.x);
}

uvec2 wideQuotient(uvec2 a, uvec2 b) {
  if ((a.y | b.y) == 0u) {
    return uvec2(a.x / b.x, 0u);
  }
  uvec2 rest = a;
  uvec2 quotient = uvec2(0u, 0u);
  float inverse = 0.99999905 / wideToFloat(b);
  uvec2 part = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part);
  rest = widePlus(rest, wideNegated(wideTimes(part, b)));
  uvec2 part_2 = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part_2);
  rest = widePlus(rest, wideNegated(wideTimes(part_2, b)));
  uvec2 part_3 = floatToWide(floor(wideToFloat(rest) * inverse));
  quotient = widePlus(quotient, part_3);
  rest = widePlus(rest, wideNegated(wideTimes(part_3, b)));
  return wideIsBelow(rest, b) ? quotient : widePlus(quotient, uvec2(1u, 0u));
}

uvec2 wideRemainder(uvec2 a, uvec2 b) {
  if (a.y + 0x3fffffffu >= 0x7fffffffu || (b.y + 0x3fffffffu >= 0x7fffffffu && !(b.y + 0x3fffffffu >= 0x7fffffffu && b.y - 0x7fffffffu > 2u)) || (b.x | b.y) == 0u) {
    return a.y + 0x3fffffffu >= 0x7fffffffu || b.y == 0x80000000u || (b.x | b.y) == 0u ? uvec2(0u, 0x80000000u) : a;
  }
  uvec2 top = int(a.y) < 0 ? wideNegated(a) : a;
  uvec2 bottom = int(b.y) < 0 ? wideNegated(b) : b;
  uvec2 quotient = wideQuotient(top, bottom);
  uvec2 rest = widePlus(top, wideNegated(wideTimes(quotient, bottom)));
  return int(a.y) < 0 ? wideNegated(rest) : rest;
}

bool isEqual(float a, float b) {
  bool ordered = !isNan(a);
  return a == b && ordered;
}

float user_SPHERES_at(int i, int j) {
  float nearest = user_SPHERES[int(min(uint(int(min(uint(i), 3u)) * 8 + j), 31u))];
  return uint(i) >= 4u ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_dot_4() {
  return argument_0_2 * argument_0_2 + argument_1_2 * argument_1_2 + argument_2_2 * argument_2_2;
}

void user_unit_2() {
  float user_length = squareRoot(user_dot_4());
  user_unit_result_0_2 = divide_2(argument_0_2, user_length);
  user_unit_result_1_2 = divide_2(argument_1_2, user_length);
  user_unit_result_2_2 = divide_2(argument_2_2, user_length);
}

void user_surfaceAt(int user_what) {
  if (user_what == -1) {
    float user_shade = isEqual(wideToFloat(wideRemainder(wideUnlessHuge(wideAdd(floatToHuge(floor(user_along_result_0)), floatToHuge(floor(user_along_result_2)), 1), 2), uvec2(2u, 0u))), 0.0) ? 0.85 : 0.2;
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

void user_along_2(int index, float user_t) {
  user_along_result_0_2 = user_along_result_0 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_0)) : user_unit_result_0_2) * user_t;
  user_along_result_1_2 = user_along_result_1 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_1)) : user_unit_result_1_2) * user_t;
  user_along_result_2_2 = user_along_result_2 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_2)) : user_unit_result_2_2) * user_t;
}

float user_dot_5() {
  return user_offset_0_2 * -0.48 + user_offset_1_2 * 0.8 + user_offset_2_2 * -0.36;
}

float user_dot_6() {
  return user_offset_0_2 * user_offset_0_2 + user_offset_1_2 * user_offset_1_2 + user_offset_2_2 * user_offset_2_2;
}

void user_nearestHit_2() {
  user_hit_what_2 = -2;
  float user_hit_distance_2 = 1000000000.0;
  for (int user_i = 0; user_i < 4; user_i++) {
    user_offset_0_2 = hidden(user_SPHERES[int(min(uint(user_i * 8), 31u))]) + hidden(-user_from_0);
    user_offset_1_2 = hidden(user_SPHERES[int(min(uint(user_i * 8 + 1), 31u))]) + hidden(-user_from_1);
    user_offset_2_2 = hidden(user_SPHERES[int(min(uint(user_i * 8 + 2), 31u))]) + hidden(-user_from_2);
    float user_middle = user_dot_5();
    float user_squared = hidden(user_middle * user_middle) + hidden(-user_dot_6()) + hidden(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))]) * hidden(user_SPHERES[int(min(uint(user_i * 8 + 3), 31u))]);
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    float user_distance = hidden(user_middle) + hidden(-squareRoot(user_squared));
    if (isGreater(user_distance, 0.0) && hidden(user_distance) < hidden(user_hit_distance_2)) {
      user_hit_what_2 = user_i;
      user_hit_distance_2 = user_distance;
    }
  }
}

float user_dot_7(int index) {
  return (index == 0 ? hidden(float(user_surfaceAt_result_normal_0)) : user_unit_result_0_2) * -0.48 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_1)) : user_unit_result_1_2) * 0.8 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_2)) : user_unit_result_2_2) * -0.36;
}

float user_dot_8(int index) {
  return user_direction_0 * (index == 0 ? hidden(float(user_surfaceAt_result_normal_0)) : user_unit_result_0_2) + user_direction_1 * (index == 0 ? hidden(float(user_surfaceAt_result_normal_1)) : user_unit_result_1_2) + user_direction_2 * (index == 0 ? hidden(float(user_surfaceAt_result_normal_2)) : user_unit_result_2_2);
}

void user_along_3(int index, float user_t) {
  user_along_result_0_3 = user_direction_0 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_0)) : user_unit_result_0_2) * user_t;
  user_along_result_1_3 = user_direction_1 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_1)) : user_unit_result_1_2) * user_t;
  user_along_result_2_3 = user_direction_2 + (index == 0 ? hidden(float(user_surfaceAt_result_normal_2)) : user_unit_result_2_2) * user_t;
}

uint colorByte(float level) {
  if (isNan(level)) {
    return 0u;
  }
  return uint(min(max(level, 0.0), 1.0) * 255.0 + 0.5);
}

uint packColor(float red, float green, float blue, float alpha) {
  return colorByte(red) | (colorByte(green) << 8u) | (colorByte(blue) << 16u) | (colorByte(alpha) << 24u);
}

void kernel() {
  kernelResult = 0u;
  float user_light_0 = hidden(0.0);
  float user_light_1 = hidden(0.0);
  float user_light_2 = hidden(0.0);
  for (int user_sample = 0; user_sample < 4; user_sample++) {
    float user_x = hidden(hidden(float(threadX)) + 0.25 + 0.5 * hidden(float(user_sample & 1))) + hidden(-(hidden(float(outputX)) * 0.5));
    float user_y = hidden(hidden(float(threadY)) + 0.25 + 0.5 * hidden(float(user_sample >> 1u))) + hidden(-(hidden(float(outputY)) * 0.5));
    float user_u = divide(user_x, hidden(float(outputY)));
    float user_v = divide(user_y, hidden(float(outputY)));
    float user_weight = hidden(0.25);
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
    for (int user_bounce = 0; user_bounce < 4; user_bounce++) {
      user_nearestHit();
      if (user_hit_what == -2 || isGreater(user_hit_distance, 60.0)) {
        float user_height = squareRoot(maximum(user_direction_1, hidden(0.0)));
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
      float user_sunlight = user_hit_what_2 == -2 ? maximum(user_dot_7(user_surfaceAt_result_which), hidden(0.0)) : hidden(0.0);
      user_light_0 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2)))) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_0 : user_surfaceAt_result_colour_0_2) * (0.15 + user_sunlight);
      user_light_1 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2)))) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_1 : user_surfaceAt_result_colour_1_2) * (0.15 + user_sunlight);
      user_light_2 += hidden(hidden(user_weight) * hidden(1.0 + hidden(-(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2)))) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour_2 : user_surfaceAt_result_colour_2_2) * (0.15 + user_sunlight);
      user_weight = hidden(user_weight) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
      user_along_3(user_surfaceAt_result_which, -2.0 * user_dot_8(user_surfaceAt_result_which));
      user_direction_0 = user_along_result_0_3;
      user_direction_1 = user_along_result_1_3;
      user_direction_2 = user_along_result_2_3;
    }
  }
  kernelResult = packColor(squareRoot(user_light_0), squareRoot(user_light_1), squareRoot(user_light_2), 1.0);
}

void main() {
  firstFault = uvec2(0u, 0u);
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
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
