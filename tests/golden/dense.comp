#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Binding0 { float user_biases[]; };
layout(std430, binding = 1) readonly buffer Binding1 { float user_inputs[]; };
layout(std430, binding = 2) readonly buffer Binding2 { float user_weights[]; };
layout(std430, binding = 3) buffer Binding3 { float out_result[]; };

uniform int user_inputs_length0;
uniform int user_inputs_length1;
uniform int user_weights_length0;
uniform int user_weights_length1;
uniform int user_biases_length;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float user_biases_at(int i) {
  float nearest = user_biases[int(min(uint(i), uint(user_biases_length - 1)))];
  return uint(i) >= uint(user_biases_length) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_inputs_at(int i, int j) {
  float nearest = user_inputs[int(min(uint(i), uint(user_inputs_length0 - 1))) * user_inputs_length1 + j];
  return uint(i) >= uint(user_inputs_length0) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_weights_at(int i, int j) {
  float nearest = user_weights[int(min(uint(i), uint(user_weights_length0 - 1))) * user_weights_length1 + int(min(uint(j), uint(user_weights_length1 - 1)))];
  return uint(i) >= uint(user_weights_length0) || uint(j) >= uint(user_weights_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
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
  int x = firstX + int(gl_GlobalInvocationID.x);
  int y = firstY + int(gl_GlobalInvocationID.y);
  if (x >= outputX || y >= outputY) {
    return;
  }
  threadX = x;
  threadY = y;
  kernel();
  out_result[y * outputX + x] = kernelResult;
}
