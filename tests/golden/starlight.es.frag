#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_stars;

uniform int user_stars_length0;
uniform int user_stars_length1;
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

float user_stars_element(int i) {
  return uintBitsToFloat(texelFetch(user_stars, ivec2(i & 4095, i >> 12u), 0).r);
}

float power2(float x) {
  float square = x * x;
  return square;
}

float user_stars_at(int i, int j) {
  float nearest = user_stars_element(i * user_stars_length1 + int(min(uint(j), uint(user_stars_length1 - 1))));
  return uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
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

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

float exponential(float x) {
  return isNan(x) ? x : exp2(x * 1.442695);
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
  float user_scale = divide(3.0, hidden(float(outputY)));
  float user_x = (hidden(float(threadX)) + hidden(-(hidden(float(outputX)) * 0.5))) * user_scale;
  float user_y = (hidden(float(threadY)) + hidden(-(hidden(float(outputY)) * 0.5))) * user_scale;
  float user_glow = hidden(0.0);
  for (int position = 0; position < user_stars_length0; position++) {
    int user_star_at = position;
    float user_spread = 1.0 + divide(power2(hidden(user_stars_element(user_star_at * user_stars_length1)) + hidden(-user_x)) + power2(hidden(user_stars_at(user_star_at, 1)) + hidden(-user_y)), user_scale * user_scale);
    user_glow += divide_2(1.0, user_spread * user_spread);
  }
  kernelResult = packColor(1.0 + hidden(-exponential(-0.5 * user_glow)), 1.0 + hidden(-exponential(-0.7 * user_glow)), 1.0 + hidden(-exponential(-1.4 * user_glow)), 1.0);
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
    fail(0, 0);
  }
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
