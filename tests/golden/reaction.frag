#version 400 core

uniform usampler2D user_v;
uniform usampler2D user_u;

uniform float user_step;
uniform int user_u_length0;
uniform int user_u_length1;
uniform int user_v_length0;
uniform int user_v_length1;
uniform int outputX;
uniform int outputY;

layout(location = 0) out uvec4 fragResult;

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

float user_v_element(int i) {
  return uintBitsToFloat(texelFetch(user_v, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_v_at(int i, int j) {
  return uint(i) >= uint(user_v_length0) || uint(j) >= uint(user_v_length1) ? uintBitsToFloat(0x7fc00000u) : user_v_element(i * user_v_length1 + j);
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

float user_u_element(int i) {
  return uintBitsToFloat(texelFetch(user_u, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_u_at(int i, int j) {
  return uint(i) >= uint(user_u_length0) || uint(j) >= uint(user_u_length1) ? uintBitsToFloat(0x7fc00000u) : user_u_element(i * user_u_length1 + j);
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
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX * outputY)) {
    discard;
  }
  int row = cell / outputX;
  threadX = cell - row * outputX;
  threadY = row;
  kernel();
  fragResult = uvec4(floatBitsToUint(kernelResult_u), floatBitsToUint(kernelResult_v), 0u, 0u);
}
