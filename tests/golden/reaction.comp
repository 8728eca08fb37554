#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Binding0 { float user_v[]; };
layout(std430, binding = 1) readonly buffer Binding1 { float user_u[]; };
layout(std430, binding = 2) buffer Binding2 { float out_u[]; };
layout(std430, binding = 3) buffer Binding3 { float out_v[]; };

uniform float user_step;
uniform int user_u_length0;
uniform int user_u_length1;
uniform int user_v_length0;
uniform int user_v_length1;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;

int threadX = 0;
int threadY = 0;
int user_x = 0;
int user_y = 0;
precise float kernelResult_u = 0.0;
precise float kernelResult_v = 0.0;
int user_left = 0;
int user_right = 0;
int user_below = 0;
int user_above = 0;

bool isEqual(float a, float b) {
  bool ordered = !isnan(a);
  return a == b && ordered;
}

float user_v_at(int i, int j) {
  float nearest = user_v[int(min(uint(i), uint(user_v_length0 - 1))) * user_v_length1 + int(min(uint(j), uint(user_v_length1 - 1)))];
  return uint(i) >= uint(user_v_length0) || uint(j) >= uint(user_v_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

float user_u_at(int i, int j) {
  float nearest = user_u[int(min(uint(i), uint(user_u_length0 - 1))) * user_u_length1 + int(min(uint(j), uint(user_u_length1 - 1)))];
  return uint(i) >= uint(user_u_length0) || uint(j) >= uint(user_u_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_laplacian() {
  precise float value = fma(-4.0, user_u_at(user_y, user_x), user_u_at(user_y, user_left) + user_u_at(user_y, user_right) + user_u_at(user_below, user_x) + user_u_at(user_above, user_x));
  return value;
}

float user_laplacian_2() {
  precise float value = fma(-4.0, user_v_at(user_y, user_x), user_v_at(user_y, user_left) + user_v_at(user_y, user_right) + user_v_at(user_below, user_x) + user_v_at(user_above, user_x));
  return value;
}

void kernel() {
  user_x = threadX;
  user_y = threadY;
  if (isEqual(user_step, 0.0)) {
    kernelResult_u = 1.0;
    kernelResult_v = isGreater(user_v_at(user_y & -8, user_x & -8), 0.98) ? 0.5 : 0.0;
    return;
  }
  user_left = user_x == 0 ? outputX - 1 : user_x - 1;
  user_right = user_x == outputX - 1 ? 0 : user_x + 1;
  user_below = user_y == 0 ? outputY - 1 : user_y - 1;
  user_above = user_y == outputY - 1 ? 0 : user_y + 1;
  precise float user_made = user_u_at(user_y, user_x) * user_v_at(user_y, user_x) * user_v_at(user_y, user_x);
  kernelResult_u = fma(0.037, 1.0 - user_u_at(user_y, user_x), fma(0.2, user_laplacian(), user_u_at(user_y, user_x)) - user_made);
  kernelResult_v = fma(-0.097, user_v_at(user_y, user_x), fma(0.1, user_laplacian_2(), user_v_at(user_y, user_x)) + user_made);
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
  int cell = y * outputX + x;
  out_u[cell] = kernelResult_u;
  out_v[cell] = kernelResult_v;
}
