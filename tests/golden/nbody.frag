#version 400 core

uniform usampler2D user_stars;

uniform float user_step;
uniform int user_stars_length0;
uniform int user_stars_length1;
uniform int outputX;
uniform uint hiddenZero;

layout(location = 0) out uvec4 fragResult;

int threadX = 0;
precise float kernelResult[4] = float[4](0.0, 0.0, 0.0, 0.0);

bool isEqual(float a, float b) {
  bool ordered = !isnan(a);
  return a == b && ordered;
}

float user_stars_element(int i) {
  return uintBitsToFloat(texelFetch(user_stars, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_stars_at(int i, int j) {
  return uint(i) >= uint(user_stars_length0) || uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

uint highProduct(uint a, uint b) {
  uint first = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  uint second = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

vec2 sineCosine(float x) {
  precise float shifted = fma(x, 0.63661975, 12582912.0);
  precise float turns = shifted - 12582912.0;
  int quadrant = int(floatBitsToUint(shifted) - 0x4b400000u);
  precise float rest = x;
  rest = fma(turns, -1.5703125, rest);
  rest = fma(turns, -0.0004825592, rest);
  rest = fma(turns, -1.2665987e-06, rest);
  rest = fma(turns, -9.920935e-10, rest);
  if (abs(x) >= 32768.0) {
    uint digits = (floatBitsToUint(x) & 8388607u) | 8388608u;
    uint place = uint(int(floatBitsToUint(abs(x)) >> 23u) - 127);
    bool moves = (place & 64u) != 0u;
    uint bits = moves ? 0x220a94feu : 81u;
    uint bits_2 = moves ? 0x13abe8fau : 0x7cc1b727u;
    uint bits_3 = moves ? 0x9a6ee06du : 0x220a94feu;
    uint bits_4 = moves ? 0xb14acc9eu : 0x13abe8fau;
    bool moves_2 = (place & 32u) != 0u;
    uint bits_5 = moves_2 ? bits_2 : bits;
    uint bits_6 = moves_2 ? bits_3 : bits_2;
    uint bits_7 = moves_2 ? bits_4 : bits_3;
    uint shift = place & 31u;
    uint bits_8 = (bits_5 << shift) | ((bits_6 >> 1u) >> (31u - shift));
    uint bits_9 = (bits_6 << shift) | ((bits_7 >> 1u) >> (31u - shift));
    uint sum = digits * bits_8;
    uint sum_2 = sum + highProduct(digits, bits_9);
    uint negative = uint(int(floatBitsToUint(x)) >> 31u);
    uint turn = sum_2 ^ negative;
    quadrant = int((turn + 0x20000000u) >> 30u);
    uint past = turn - (uint(quadrant) << 30u);
    precise float radians = float(int(past)) * 1.4629181e-09;
    rest = (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u ? radians : uintBitsToFloat(0x7fc00000u);
  }
  precise float square = rest * rest;
  precise float sine = rest * fma(square, fma(square, fma(square, fma(square, 2.7557319e-06, -0.0001984127), 0.008333334), -0.16666667), 1.0);
  precise float cosine = fma(square, fma(square, fma(square, fma(square, 2.4801588e-05, -0.0013888889), 0.041666668), -0.5), 1.0);
  bool isEven = (quadrant & 1) == 0;
  bool isUpper = (quadrant & 2) == 0;
  float size = isEven ? sine : cosine;
  float size_2 = isEven ? cosine : -sine;
  return vec2(isUpper ? size : -size, isUpper ? size_2 : -size_2);
}

float user_stars_at_2(int i, int j) {
  return uint(i) >= uint(user_stars_length0) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

float squareRoot(float x) {
  float inverse = inversesqrt(x);
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), inverse * 0.5, rough);
  return isnan(root) && x >= 0.0 ? x : root;
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float user_stars_at_3(int i, int j) {
  return uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

void kernel() {
  if (isEqual(user_step, 0.0)) {
    precise float value = 6.2831855 * user_stars_at(threadX, 1);
    vec2 both = sineCosine(value);
    precise float user_x = squareRoot(user_stars_at_2(threadX, 0)) * both.y;
    precise float user_y = squareRoot(user_stars_at_2(threadX, 0)) * both.x;
    kernelResult[0] = user_x;
    kernelResult[1] = user_y;
    kernelResult[2] = fma(0.3, user_stars_at(threadX, 2) - 0.5, -1.1 * user_y);
    kernelResult[3] = fma(0.3, user_stars_at(threadX, 3) - 0.5, 1.1 * user_x);
    return;
  }
  precise float user_ax = hidden(0.0);
  precise float user_ay = hidden(0.0);
  for (int user_j = 0; user_j < user_stars_length0; user_j++) {
    precise float user_dx = user_stars_element(user_j * user_stars_length1) - user_stars_at_2(threadX, 0);
    precise float user_dy = user_stars_at_3(user_j, 1) - user_stars_at(threadX, 1);
    precise float user_inverse = inversesqrt(fma(user_dy, user_dy, user_dx * user_dx) + 0.002);
    user_ax = fma(user_dx * user_inverse * user_inverse, user_inverse, user_ax);
    user_ay = fma(user_dy * user_inverse * user_inverse, user_inverse, user_ay);
  }
  precise float value_2 = 0.01 * user_ax;
  precise float user_vx = user_stars_at(threadX, 2) + divide(value_2, float(user_stars_length0));
  precise float value_3 = 0.01 * user_ay;
  precise float user_vy = user_stars_at(threadX, 3) + divide(value_3, float(user_stars_length0));
  kernelResult[0] = fma(0.01, user_vx, user_stars_at_2(threadX, 0));
  kernelResult[1] = fma(0.01, user_vy, user_stars_at(threadX, 1));
  kernelResult[2] = user_vx;
  kernelResult[3] = user_vy;
}

void main() {
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX)) {
    discard;
  }
  threadX = cell;
  kernel();
  fragResult = uvec4(floatBitsToUint(kernelResult[0]), floatBitsToUint(kernelResult[1]), floatBitsToUint(kernelResult[2]), floatBitsToUint(kernelResult[3]));
}
