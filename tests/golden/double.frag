#version 400 core

uniform usampler2D user_data;

uniform int user_data_length;
uniform int outputX;

layout(location = 0) out uint fragResult;

int threadX = 0;
precise float kernelResult = 0.0;

float user_data_at(int i) {
  return uint(i) >= uint(user_data_length) ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_data, ivec2(i & 16383, i >> 14u), 0).r);
}

bool isLess(float a, float b) {
  bool ordered = !isnan(a);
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
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX)) {
    discard;
  }
  threadX = cell;
  kernel();
  fragResult = floatBitsToUint(kernelResult);
}
