#version 430 core
layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly buffer Binding0 { float user_data[]; };
layout(std430, binding = 1) buffer Binding1 { float out_result[]; };

uniform int user_data_length;
uniform int outputX;
uniform int firstX;

int threadX = 0;
precise float kernelResult = 0.0;

float user_data_at(int i) {
  float nearest = user_data[int(min(uint(i), uint(user_data_length - 1)))];
  return uint(i) >= uint(user_data_length) ? uintBitsToFloat(0x7fc00000u) : nearest;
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
  int x = firstX + int(gl_GlobalInvocationID.x);
  if (x >= outputX) {
    return;
  }
  threadX = x;
  kernel();
  out_result[x] = kernelResult;
}
