#version 300 es
precision highp float;
precision highp int;

uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;

const float user_SPHERES[32] = float[32](0.0, 1.0, 5.2, 1.0, 0.8, 0.8, 0.85, 0.75, -1.9, 0.7, 4.4, 0.7, 0.9, 0.15, 0.1, 0.15, 1.7, 0.55, 4.0, 0.55, 0.1, 0.35, 0.9, 0.15, 0.3, 0.3, 3.2, 0.3, 0.95, 0.7, 0.1, 0.3);

int threadX;
int threadY;
float user_light[3];
int user_hit_what;
float user_hit_distance;
float user_surfaceAt_result_colour[3];
float user_surfaceAt_result_mirror;
int user_surfaceAt_result_which;
float user_surfaceAt_result_colour_2[3];
float user_surfaceAt_result_mirror_2;
int user_hit_what_2;
uint kernelResult;
float argument_0;
float argument_1;
float argument_2;
float user_unit_result_0;
float user_unit_result_1;
float user_unit_result_2;
float user_offset_0;
float user_offset_1;
float user_offset_2;
float user_direction_0;
float user_direction_1;
float user_direction_2;
float user_from_0;
float user_from_1;
float user_from_2;
float user_along_result_0;
float user_along_result_1;
float user_along_result_2;
float argument_0_2;
float argument_1_2;
float argument_2_2;
float user_unit_result_0_2;
float user_unit_result_1_2;
float user_unit_result_2_2;
int user_surfaceAt_result_normal_0;
int user_surfaceAt_result_normal_1;
int user_surfaceAt_result_normal_2;
float user_along_result_0_2;
float user_along_result_1_2;
float user_along_result_2_2;
float user_offset_0_2;
float user_offset_1_2;
float user_offset_2_2;
float user_along_result_0_3;
float user_along_result_1_3;
float user_along_result_2_3;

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
  return whole * whole == x ? whole : root;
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
  return a < b && ordered;
}

void user_nearestHit() {
  user_hit_what = -2;
  user_hit_distance = hidden(1000000000.0);
  if (isLess(user_direction_1, 0.0)) {
    user_hit_what = -1;
    user_hit_distance = divide_2(-user_from_1, user_direction_1);
  }
  for (int user_i = 0; user_i < 4; user_i++) {
    user_offset_0 = hidden(user_SPHERES[user_i * 8]) + hidden(-user_from_0);
    user_offset_1 = hidden(user_SPHERES[user_i * 8 + 1]) + hidden(-user_from_1);
    user_offset_2 = hidden(user_SPHERES[user_i * 8 + 2]) + hidden(-user_from_2);
    float user_middle = user_dot_2();
    float user_squared = hidden(user_middle * user_middle) + hidden(-user_dot_3()) + hidden(user_SPHERES[user_i * 8 + 3]) * hidden(user_SPHERES[user_i * 8 + 3]);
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

float scaled(float x, int n) {
  int total = min(max(n, -252), 252);
  int first = total >> 1u;
  float halfway = x * uintBitsToFloat(uint(first + 127) << 23u);
  return halfway * uintBitsToFloat(uint(total - first + 127) << 23u);
}

float floatRemainder(float a, float b) {
  float top = abs(a);
  float bottom = abs(b);
  if ((floatBitsToUint(a) & 0x7f800000u) == 0x7f800000u || isNan(b) || bottom < 1.1754944e-38) {
    return uintBitsToFloat(0x7fc00000u);
  }
  if (top < bottom) {
    return a;
  }
  uint divisor = (floatBitsToUint(bottom) & 8388607u) | 8388608u;
  int gap = int(floatBitsToUint(top) >> 23u) - 127 - (int(floatBitsToUint(bottom) >> 23u) - 127);
  uint rest = (((floatBitsToUint(top) & 8388607u) | 8388608u) << uint(gap & 7)) % divisor;
  while (gap >= 8) {
    rest = (rest << 8u) % divisor;
    gap -= 8;
  }
  float size = scaled(float(rest), int(floatBitsToUint(bottom) >> 23u) - 127 - 23);
  return a < 0.0 ? -size : size;
}

bool isEqual(float a, float b) {
  bool ordered = !isNan(a);
  return a == b && ordered;
}

float user_SPHERES_at(int i, int j) {
  return uint(i) >= 4u ? uintBitsToFloat(0x7fc00000u) : user_SPHERES[i * 8 + j];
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
    float user_shade = isEqual(floatRemainder(floor(user_along_result_0) + floor(user_along_result_2), 2.0), 0.0) ? hidden(0.85) : hidden(0.2);
    user_surfaceAt_result_normal_0 = 0;
    user_surfaceAt_result_normal_1 = 1;
    user_surfaceAt_result_normal_2 = 0;
    user_surfaceAt_result_colour[0] = user_shade;
    user_surfaceAt_result_colour[1] = user_shade;
    user_surfaceAt_result_colour[2] = user_shade;
    user_surfaceAt_result_mirror = 0.15;
    user_surfaceAt_result_which = 0;
    return;
  }
  argument_0_2 = hidden(user_along_result_0) + hidden(-hidden(user_SPHERES_at(user_what, 0)));
  argument_1_2 = hidden(user_along_result_1) + hidden(-hidden(user_SPHERES_at(user_what, 1)));
  argument_2_2 = hidden(user_along_result_2) + hidden(-hidden(user_SPHERES_at(user_what, 2)));
  user_unit_2();
  user_surfaceAt_result_colour_2 = float[3](hidden(user_SPHERES_at(user_what, 4)), hidden(user_SPHERES_at(user_what, 5)), hidden(user_SPHERES_at(user_what, 6)));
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
    user_offset_0_2 = hidden(user_SPHERES[user_i * 8]) + hidden(-user_from_0);
    user_offset_1_2 = hidden(user_SPHERES[user_i * 8 + 1]) + hidden(-user_from_1);
    user_offset_2_2 = hidden(user_SPHERES[user_i * 8 + 2]) + hidden(-user_from_2);
    float user_middle = user_dot_5();
    float user_squared = hidden(user_middle * user_middle) + hidden(-user_dot_6()) + hidden(user_SPHERES[user_i * 8 + 3]) * hidden(user_SPHERES[user_i * 8 + 3]);
    if (isLess(user_squared, 0.0)) {
      continue;
    }
    float user_distance = hidden(user_middle) + hidden(-squareRoot(user_squared));
    if (isGreater(user_distance, 0.0) && user_distance < user_hit_distance_2) {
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

void user_trace(float argument, float user_u, float user_v) {
  float user_weight = argument;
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
  int user_bounce = 0;
  bool returns = false;
  for (; user_bounce < 4; user_bounce++) {
    user_nearestHit();
    if (user_hit_what == -2 || isGreater(user_hit_distance, 60.0)) {
      float user_height = squareRoot(maximum(user_direction_1, hidden(0.0)));
      user_light[0] = user_light[0] + hidden(user_weight) * (0.9 + hidden(-(0.8 * user_height)));
      user_light[1] = user_light[1] + hidden(user_weight) * (0.9 + hidden(-(0.55 * user_height)));
      user_light[2] = user_light[2] + user_weight * 0.95;
      returns = true;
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
    for (int user_c = 0; user_c < 3; user_c++) {
      int index = user_c;
      int index_2 = user_c;
      user_light[index] = user_light[index] + hidden(hidden(user_weight) * hidden(1.0 + hidden(-(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2)))) * (user_surfaceAt_result_which == 0 ? user_surfaceAt_result_colour[index_2] : user_surfaceAt_result_colour_2[index_2]) * (0.15 + user_sunlight);
    }
    user_weight = hidden(user_weight) * hidden(user_surfaceAt_result_which == 0 ? user_surfaceAt_result_mirror : user_surfaceAt_result_mirror_2);
    user_along_3(user_surfaceAt_result_which, -2.0 * user_dot_8(user_surfaceAt_result_which));
    user_direction_0 = user_along_result_0_3;
    user_direction_1 = user_along_result_1_3;
    user_direction_2 = user_along_result_2_3;
  }
  if (returns) {
    return;
  }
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
  user_light = float[3](hidden(0.0), hidden(0.0), hidden(0.0));
  for (int user_sample = 0; user_sample < 4; user_sample++) {
    float user_x = hidden(hidden(float(threadX)) + 0.25 + 0.5 * hidden(float(user_sample & 1))) + hidden(-(hidden(float(outputX)) * 0.5));
    float user_y = hidden(hidden(float(threadY)) + 0.25 + 0.5 * hidden(float(user_sample >> 1u))) + hidden(-(hidden(float(outputY)) * 0.5));
    user_trace(hidden(0.25), divide(user_x, hidden(float(outputY))), divide(user_y, hidden(float(outputY))));
  }
  kernelResult = packColor(squareRoot(user_light[0]), squareRoot(user_light[1]), squareRoot(user_light[2]), 1.0);
}

void main() {
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX * outputY)) {
    discard;
  }
  int row = cell / outputX;
  threadX = cell - row * outputX;
  threadY = row;
  kernel();
  fragResult = kernelResult;
}
