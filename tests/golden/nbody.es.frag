#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_stars;

uniform float user_step;
uniform int user_stars_length0;
uniform int user_stars_length1;
uniform int outputX;
uniform uint hiddenZero;

layout(location = 0) out uvec4 fragResult;
layout(location = 1) out uvec4 fragStatus;

int threadX = 0;
float kernelResult[4] = float[4](0.0, 0.0, 0.0, 0.0);
uvec2 firstFault = uvec2(0);

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isEqual(float a, float b) {
  bool ordered = !isNan(a);
  return a == b && ordered;
}

float user_stars_element(int i) {
  return uintBitsToFloat(texelFetch(user_stars, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_stars_at(int i, int j) {
  float nearest = user_stars_element(int(min(uint(i), uint(user_stars_length0 - 1))) * user_stars_length1 + int(min(uint(j), uint(user_stars_length1 - 1))));
  return uint(i) >= uint(user_stars_length0) || uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

uint highProduct(uint a, uint b) {
  uint first = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  uint second = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

vec2 sineCosine(float x) {
  if ((floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u && x == 0.0) {
    return vec2(0.0, 1.0);
  }
  float shifted = x * 0.63661975 + 12582912.0;
  float turns = float(int(floatBitsToUint(shifted) - 0x4b400000u));
  int quadrant = int(floatBitsToUint(shifted) - 0x4b400000u);
  float rest = x;
  rest = hidden(rest) + hidden(-(turns * 1.5703125));
  rest = hidden(rest) + hidden(-(turns * 0.0004825592));
  rest = hidden(rest) + hidden(-(turns * 1.2665987e-06));
  rest = hidden(rest) + hidden(-(turns * 9.920935e-10));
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
    float radians = float(int(past)) * 1.4629181e-09;
    rest = (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u ? radians : uintBitsToFloat(0x7fc00000u);
  }
  float square = rest * rest;
  float sine = rest * (square * (square * (square * (square * 2.7557319e-06 + hidden(-0.0001984127)) + 0.008333334) + hidden(-0.16666667)) + 1.0);
  float cosine = square * (square * (square * (square * 2.4801588e-05 + hidden(-0.0013888889)) + 0.041666668) + hidden(-0.5)) + 1.0;
  bool isEven = (quadrant & 1) == 0;
  bool isUpper = (quadrant & 2) == 0;
  float size = isEven ? sine : cosine;
  float size_2 = isEven ? cosine : -sine;
  return vec2(isUpper ? size : -size, isUpper ? size_2 : -size_2);
}

float user_stars_at_2(int i, int j) {
  float nearest = user_stars_element(int(min(uint(i), uint(user_stars_length0 - 1))) * user_stars_length1 + j);
  return uint(i) >= uint(user_stars_length0) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float squareRoot(float x) {
  float root = sqrt(x);
  float whole = floor(root + 0.5);
  return whole * whole == x ? whole : root;
}

float user_stars_at_3(int i, int j) {
  float nearest = user_stars_element(i * user_stars_length1 + int(min(uint(j), uint(user_stars_length1 - 1))));
  return uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float divide(float a, float b) {
  float inverse = hidden(1.0 / b);
  float rough = hidden(a * inverse);
  float quotientHigh = uintBitsToFloat(floatBitsToUint(rough) & 0xfffff000u);
  float quotientLow = hidden(rough) + hidden(-quotientHigh);
  float divisorHigh = uintBitsToFloat(floatBitsToUint(b) & 0xfffff000u);
  float divisorLow = hidden(b) + hidden(-divisorHigh);
  float corrected = (hidden(hidden(hidden(hidden(a) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

void kernel() {
  if (isEqual(user_step, 0.0)) {
    vec2 both = sineCosine(6.2831855 * user_stars_at(threadX, 1));
    float user_x = squareRoot(user_stars_at_2(threadX, 0)) * both.y;
    float user_y = squareRoot(user_stars_at_2(threadX, 0)) * both.x;
    kernelResult[0] = user_x;
    kernelResult[1] = user_y;
    kernelResult[2] = -1.1 * user_y + 0.3 * (hidden(user_stars_at(threadX, 2)) + hidden(-0.5));
    kernelResult[3] = 1.1 * user_x + 0.3 * (hidden(user_stars_at(threadX, 3)) + hidden(-0.5));
    return;
  }
  float user_ax = hidden(0.0);
  float user_ay = hidden(0.0);
  for (int user_j = 0; user_j < user_stars_length0; user_j++) {
    float user_dx = hidden(user_stars_element(user_j * user_stars_length1)) + hidden(-user_stars_at_2(threadX, 0));
    float user_dy = hidden(user_stars_at_3(user_j, 1)) + hidden(-user_stars_at(threadX, 1));
    float user_inverse = inversesqrt(user_dx * user_dx + user_dy * user_dy + 0.002);
    user_ax += user_dx * user_inverse * user_inverse * user_inverse;
    user_ay += user_dy * user_inverse * user_inverse * user_inverse;
  }
  float user_vx = user_stars_at(threadX, 2) + divide(0.01 * user_ax, hidden(float(user_stars_length0)));
  float user_vy = user_stars_at(threadX, 3) + divide(0.01 * user_ay, hidden(float(user_stars_length0)));
  kernelResult[0] = user_stars_at_2(threadX, 0) + 0.01 * user_vx;
  kernelResult[1] = user_stars_at(threadX, 1) + 0.01 * user_vy;
  kernelResult[2] = user_vx;
  kernelResult[3] = user_vy;
}

void fail(int site, int detail) {
  if (firstFault.x == 0u) {
    firstFault = uvec2(uint(site + 1), uint(detail));
  }
}

void main() {
  firstFault = uvec2(0u, 0u);
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX)) {
    discard;
  }
  threadX = cell;
  kernel();
  fragResult = uvec4(floatBitsToUint(kernelResult[0]), floatBitsToUint(kernelResult[1]), floatBitsToUint(kernelResult[2]), floatBitsToUint(kernelResult[3]));
  int lastTurns = 0;
  while (lastTurns < int(hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != int(hiddenZero) + 2) {
    fail(0, 0);
  }
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
