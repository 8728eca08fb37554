#version 400 core

uniform usampler2D user_image;

uniform float user_radius;
uniform int user_image_length0;
uniform int user_image_length1;
uniform int user_image_length2;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

bool isAtMost(float a, float b) {
  bool isNan = isnan(b);
  bool ordered = !(isnan(a) || isNan);
  return a <= b && ordered;
}

float user_clamp(float user_index, int user_length) {
  return min(max(user_index, 0.0), float(user_length - 1));
}

float divide(float a, float b) {
  float scale = abs(b) > 2.1267648e+37 ? 0.0625 : 1.0;
  precise float top = a * scale;
  precise float bottom = b * scale;
  precise float inverse = 1.0 / bottom;
  precise float rough = top * inverse;
  precise float corrected = fma(fma(-rough, bottom, top), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float exponential(float x) {
  float value = 0.0;
  if (isnan(x)) {
    value = x;
  } else {
    precise float value_2 = x * 1.442695;
    value = exp2(value_2);
  }
  return value;
}

float user_image_element(int i) {
  return uintBitsToFloat(texelFetch(user_image, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_image_at(int i, int j, int k) {
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) ? uintBitsToFloat(0x7fc00000u) : user_image_element((i * user_image_length1 + j) * user_image_length2 + k);
}

float user_image_at_2(int i, int j, int k) {
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) || uint(k) >= uint(user_image_length2) ? uintBitsToFloat(0x7fc00000u) : user_image_element((i * user_image_length1 + j) * user_image_length2 + k);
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
  precise float user_sum_0 = hidden(0.0);
  precise float user_sum_1 = hidden(0.0);
  precise float user_sum_2 = hidden(0.0);
  precise float user_sum_3 = hidden(0.0);
  precise float user_total = hidden(0.0);
  for (precise float user_dy = -user_radius; isAtMost(user_dy, user_radius); user_dy += 1.0) {
    precise float value = float(threadY) + user_dy;
    float user_row_at = user_clamp(value, user_image_length0);
    for (precise float user_dx = -user_radius; user_dx <= user_radius; user_dx += 1.0) {
      precise float value_2 = float(threadX) + user_dx;
      float user_pixel_at = user_clamp(value_2, user_image_length1);
      precise float value_3 = -2.0 * fma(user_dy, user_dy, user_dx * user_dx);
      precise float value_4 = fma(user_radius, user_radius, 1.0);
      float user_weight = exponential(divide(value_3, value_4));
      user_sum_0 = fma(user_weight, user_image_at(int(user_row_at), int(user_pixel_at), 0), user_sum_0);
      user_sum_1 = fma(user_weight, user_image_at_2(int(user_row_at), int(user_pixel_at), 1), user_sum_1);
      user_sum_2 = fma(user_weight, user_image_at_2(int(user_row_at), int(user_pixel_at), 2), user_sum_2);
      user_sum_3 = fma(user_weight, user_image_at_2(int(user_row_at), int(user_pixel_at), 3), user_sum_3);
      user_total += user_weight;
    }
  }
  kernelResult = packColor(divide(user_sum_0, user_total), divide(user_sum_1, user_total), divide(user_sum_2, user_total), divide(user_sum_3, user_total));
}

void main() {
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX * outputY)) {
    discard;
  }
  int row = cell / outputX;
  threadX = cell - row * outputX;
  threadY = row;
  kernel();
  fragResult = kernelResult;
}
