#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_data;

uniform int user_data_length;
uniform int outputX;

layout(location = 0) out uint fragResult;

int threadX = 0;
float kernelResult = 0.0;

float user_data_element(int i) {
  return uintBitsToFloat(texelFetch(user_data, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_data_at(int i) {
  float nearest = user_data_element(int(min(uint(i), uint(user_data_length - 1))));
  return uint(i) >= uint(user_data_length) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isLess(float a, float b) {
  bool ordered = !isNan(a);
  return a < b && ordered;
}

void kernel() {
  if (isLess(user_data_at(threadX), 0.0)) {
    kernelResult = 0.0;
    return;
  }
  kernelResult = user_data_at(threadX) * 2.0;
}

void main() {
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX)) {
    discard;
  }
  threadX = cell;
  kernel();
  fragResult = floatBitsToUint(kernelResult);
}
