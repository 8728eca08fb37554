#version 300 es
precision highp float;
precision highp int;

uniform float user_re;
uniform float user_im;
uniform float user_height;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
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

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isGreater(float a, float b) {
  bool ordered = !isNan(a);
  return a > b && ordered;
}

float logarithm2(float x) {
  if (isNan(x) || x < 0.0) {
    return uintBitsToFloat(0x7fc00000u);
  }
  if (x < 1.1754944e-38) {
    return uintBitsToFloat(0xff800000u);
  }
  if ((floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u) {
    return x;
  }
  return log2(x);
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

uint colorByte(float level) {
  if (isNan(level)) {
    return 0u;
  }
  return uint(min(max(level, 0.0), 1.0) * 255.0 + 0.5);
}

uint packColor(float red, float green, float blue, float alpha) {
  return colorByte(red) | (colorByte(green) << 8u) | (colorByte(blue) << 16u) | (colorByte(alpha) << 24u);
}

void kernel() {
  kernelResult = 0u;
  float user_scale = divide(user_height, hidden(float(outputY)));
  float user_cx = user_re + (hidden(float(threadX)) + hidden(-(hidden(float(outputX)) * 0.5))) * user_scale;
  float user_cy = user_im + (hidden(float(threadY)) + hidden(-(hidden(float(outputY)) * 0.5))) * user_scale;
  float user_x = hidden(0.0);
  float user_y = hidden(0.0);
  for (int user_i = 0; user_i < 1000; user_i++) {
    float user_squared = user_x * user_x + user_y * user_y;
    if (isGreater(user_squared, 256.0)) {
      float user_phase = 2.2 * (logarithm2(hidden(float(user_i + 4)) + hidden(-logarithm2(logarithm2(user_squared)))) * 0.6931472);
      vec2 both = sineCosine(user_phase);
      vec2 both_2 = sineCosine(user_phase + 0.7);
      vec2 both_3 = sineCosine(user_phase + 1.5);
      kernelResult = packColor(0.5 + 0.5 * both.y, 0.5 + 0.5 * both_2.y, 0.5 + 0.5 * both_3.y, 1.0);
      return;
    }
    float next = hidden(user_x * user_x) + hidden(-(user_y * user_y)) + user_cx;
    float next_2 = 2.0 * user_x * user_y + user_cy;
    user_x = next;
    user_y = next_2;
  }
  kernelResult = packColor(0.0, 0.0, 0.0, 1.0);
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
  fragResult = kernelResult;
}
