#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_v;
uniform highp usampler2D user_u;

uniform float user_step;
uniform int user_u_length0;
uniform int user_u_length1;
uniform int user_v_length0;
uniform int user_v_length1;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uvec4 fragResult;

int threadX = 0;
int threadY = 0;
int user_x = 0;
int user_y = 0;
float kernelResult_u = 0.0;
float kernelResult_v = 0.0;
int user_left = 0;
int user_right = 0;
int user_below = 0;
int user_above = 0;

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isEqual(float a, float b) {
  bool ordered = !isNan(a);
  return a == b && ordered;
}

float user_v_element(int i) {
  return uintBitsToFloat(texelFetch(user_v, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_v_at(int i, int j) {
  float nearest = user_v_element(int(min(uint(i), uint(user_v_length0 - 1))) * user_v_length1 + int(min(uint(j), uint(user_v_length1 - 1))));
  return uint(i) >= uint(user_v_length0) || uint(j) >= uint(user_v_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

bool isGreater(float a, float b) {
  bool ordered = !isNan(a);
  return a > b && ordered;
}

float user_u_element(int i) {
  return uintBitsToFloat(texelFetch(user_u, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_u_at(int i, int j) {
  float nearest = user_u_element(int(min(uint(i), uint(user_u_length0 - 1))) * user_u_length1 + int(min(uint(j), uint(user_u_length1 - 1))));
  return uint(i) >= uint(user_u_length0) || uint(j) >= uint(user_u_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float user_laplacian() {
  return hidden(user_u_at(user_y, user_left) + user_u_at(user_y, user_right) + user_u_at(user_below, user_x) + user_u_at(user_above, user_x)) + hidden(-(4.0 * user_u_at(user_y, user_x)));
}

float user_laplacian_2() {
  return hidden(user_v_at(user_y, user_left) + user_v_at(user_y, user_right) + user_v_at(user_below, user_x) + user_v_at(user_above, user_x)) + hidden(-(4.0 * user_v_at(user_y, user_x)));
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
  float user_made = user_u_at(user_y, user_x) * user_v_at(user_y, user_x) * user_v_at(user_y, user_x);
  kernelResult_u = hidden(user_u_at(user_y, user_x) + 0.2 * user_laplacian()) + hidden(-user_made) + 0.037 * (1.0 + hidden(-user_u_at(user_y, user_x)));
  kernelResult_v = hidden(user_v_at(user_y, user_x) + 0.1 * user_laplacian_2() + user_made) + hidden(-(0.097 * user_v_at(user_y, user_x)));
}

void main() {
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX * outputY)) {
    discard;
  }
  int row = cell / outputX;
  threadX = cell - row * outputX;
  threadY = row;
  kernel();
  fragResult = uvec4(floatBitsToUint(kernelResult_u), floatBitsToUint(kernelResult_v), 0u, 0u);
}
