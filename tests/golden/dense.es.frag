#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_biases;
uniform highp usampler2D user_inputs;
uniform highp usampler2D user_weights;

uniform int user_inputs_length0;
uniform int user_inputs_length1;
uniform int user_weights_length0;
uniform int user_weights_length1;
uniform int user_biases_length;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;
layout(location = 1) out uvec4 fragStatus;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;
uvec2 firstFault = uvec2(0);

float user_biases_element(int i) {
  return uintBitsToFloat(texelFetch(user_biases, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_biases_at(int i) {
  float nearest = user_biases_element(int(min(uint(i), uint(user_biases_length - 1))));
  return uint(i) >= uint(user_biases_length) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_inputs_element(int i) {
  return uintBitsToFloat(texelFetch(user_inputs, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_inputs_at(int i, int j) {
  float nearest = user_inputs_element(int(min(uint(i), uint(user_inputs_length0 - 1))) * user_inputs_length1 + j);
  return uint(i) >= uint(user_inputs_length0) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_weights_element(int i) {
  return uintBitsToFloat(texelFetch(user_weights, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_weights_at(int i, int j) {
  float nearest = user_weights_element(int(min(uint(i), uint(user_weights_length0 - 1))) * user_weights_length1 + int(min(uint(j), uint(user_weights_length1 - 1))));
  return uint(i) >= uint(user_weights_length0) || uint(j) >= uint(user_weights_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

float maximum(float a, float b) {
  return isNan(a) ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

float user_relu(float user_value) {
  return maximum(user_value, 0.0);
}

void kernel() {
  float user_sum = user_biases_at(threadX);
  for (int user_i = 0; user_i < user_inputs_length1; user_i++) {
    user_sum += user_inputs_at(threadY, user_i) * user_weights_at(threadX, user_i);
  }
  kernelResult = user_relu(user_sum);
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
  fragResult = floatBitsToUint(kernelResult);
  int lastTurns = 0;
  while (lastTurns < int(hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != int(hiddenZero) + 2) {
    fail(0, 0);
  }
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
