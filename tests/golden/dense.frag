#version 400 core

uniform usampler2D user_biases;
uniform usampler2D user_inputs;
uniform usampler2D user_weights;

uniform int user_inputs_length0;
uniform int user_inputs_length1;
uniform int user_weights_length0;
uniform int user_weights_length1;
uniform int user_biases_length;
uniform int outputX;
uniform int outputY;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float user_biases_at(int i) {
  return uint(i) >= uint(user_biases_length) ? uintBitsToFloat(0x7fc00000u) : uintBitsToFloat(texelFetch(user_biases, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_inputs_element(int i) {
  return uintBitsToFloat(texelFetch(user_inputs, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_inputs_at(int i, int j) {
  return uint(i) >= uint(user_inputs_length0) ? uintBitsToFloat(0x7fc00000u) : user_inputs_element(i * user_inputs_length1 + j);
}

float user_weights_element(int i) {
  return uintBitsToFloat(texelFetch(user_weights, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_weights_at(int i, int j) {
  return uint(i) >= uint(user_weights_length0) || uint(j) >= uint(user_weights_length1) ? uintBitsToFloat(0x7fc00000u) : user_weights_element(i * user_weights_length1 + j);
}

float maximum(float a, float b) {
  return isnan(a) ? uintBitsToFloat(0x7fc00000u) : max(a, b);
}

float user_relu(float user_value) {
  return maximum(user_value, 0.0);
}

void kernel() {
  precise float user_sum = user_biases_at(threadX);
  for (int user_i = 0; user_i < user_inputs_length1; user_i++) {
    user_sum = fma(user_inputs_at(threadY, user_i), user_weights_at(threadX, user_i), user_sum);
  }
  kernelResult = user_relu(user_sum);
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
  fragResult = floatBitsToUint(kernelResult);
}
