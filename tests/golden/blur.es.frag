#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_image;

uniform float user_radius;
uniform int user_image_length0;
uniform int user_image_length1;
uniform int user_image_length2;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;
layout(location = 1) out uvec4 fragStatus;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;
uvec2 firstFault = uvec2(0);

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isAtMost(float a, float b) {
  bool isNan_2 = isNan(b);
  bool ordered = !(isNan(a) || isNan_2);
  return hidden(a) <= b && ordered;
}

float user_clamp(float user_index, int user_length) {
  return min(max(user_index, 0.0), float(user_length - 1));
}

float divide(float a, float b) {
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

float exponential(float x) {
  return isNan(x) ? x : exp2(x * 1.442695);
}

float user_image_element(int i) {
  return uintBitsToFloat(texelFetch(user_image, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_image_at(int i, int j, int k) {
  float nearest = user_image_element((int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + k);
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_image_at_2(int i, int j, int k) {
  float nearest = user_image_element((int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + int(min(uint(k), uint(user_image_length2 - 1))));
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) || uint(k) >= uint(user_image_length2) ? uintBitsToFloat(0x7fc00000u) : nearest;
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
  float user_sum_0 = hidden(0.0);
  float user_sum_1 = hidden(0.0);
  float user_sum_2 = hidden(0.0);
  float user_sum_3 = hidden(0.0);
  float user_total = hidden(0.0);
  for (float user_dy = -user_radius; isAtMost(user_dy, user_radius); user_dy += 1.0) {
    float user_row_at = user_clamp(float(threadY) + user_dy, user_image_length0);
    for (float user_dx = -user_radius; hidden(user_dx) <= user_radius; user_dx += 1.0) {
      float user_pixel_at = user_clamp(float(threadX) + user_dx, user_image_length1);
      float user_weight = exponential(divide(-2.0 * (user_dx * user_dx + user_dy * user_dy), user_radius * user_radius + 1.0));
      user_sum_0 += user_weight * user_image_at(int(user_row_at), int(user_pixel_at), 0);
      user_sum_1 += user_weight * user_image_at_2(int(user_row_at), int(user_pixel_at), 1);
      user_sum_2 += user_weight * user_image_at_2(int(user_row_at), int(user_pixel_at), 2);
      user_sum_3 += user_weight * user_image_at_2(int(user_row_at), int(user_pixel_at), 3);
      user_total += user_weight;
    }
  }
  kernelResult = packColor(divide(user_sum_0, user_total), divide(user_sum_1, user_total), divide(user_sum_2, user_total), divide(user_sum_3, user_total));
}

void fail(int site, int detail) {
  if (firstFault.x == 0u) {
    firstFault = uvec2(uint(site + 1), uint(detail));
  }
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
  int lastTurns = 0;
  while (lastTurns < int(hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != int(hiddenZero) + 2) {
    fail(1, 0);
  }
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
