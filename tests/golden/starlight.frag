#version 400 core

uniform usampler2D user_stars;

uniform int user_stars_length0;
uniform int user_stars_length1;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float user_stars_element(int i) {
  return uintBitsToFloat(texelFetch(user_stars, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_stars_at(int i, int j) {
  return uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

float power2(float x) {
  precise float square = x * x;
  return square;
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
  float user_scale = divide(3.0, float(outputY));
  precise float user_x = fma(-float(outputX), 0.5, float(threadX)) * user_scale;
  precise float user_y = fma(-float(outputY), 0.5, float(threadY)) * user_scale;
  precise float user_glow = hidden(0.0);
  for (int position = 0; position < user_stars_length0; position++) {
    int user_star_at = position;
    precise float value = user_stars_element(user_star_at * user_stars_length1) - user_x;
    precise float value_2 = user_stars_at(user_star_at, 1) - user_y;
    precise float value_3 = power2(value) + power2(value_2);
    precise float value_4 = user_scale * user_scale;
    precise float user_spread = 1.0 + divide(value_3, value_4);
    precise float value_5 = user_spread * user_spread;
    user_glow += divide_2(1.0, value_5);
  }
  precise float value_6 = -0.5 * user_glow;
  precise float value_7 = 1.0 - exponential(value_6);
  precise float value_8 = -0.7 * user_glow;
  precise float value_9 = 1.0 - exponential(value_8);
  precise float value_10 = -1.4 * user_glow;
  precise float value_11 = 1.0 - exponential(value_10);
  kernelResult = packColor(value_7, value_9, value_11, 1.0);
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
