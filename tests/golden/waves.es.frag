#version 300 es
precision highp float;
precision highp int;

uniform float user_time;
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

float squareRoot(float x) {
  float root = sqrt(x);
  float whole = floor(root + 0.5);
  return whole * whole == hidden(x) ? whole : root;
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

float hypotenuse(float x, float y) {
  float sum = y * y + x * x;
  float length = squareRoot(sum);
  if (floatBitsToUint(sum) - 0x0d800000u > 0x64000000u) {
    bool isLarge = floatBitsToUint(sum) > 0x3f800000u;
    float scale = isLarge ? 8.271806e-25 : 1.2089258e+24;
    bool isNumber = !isNan(x);
    bool isInfinite = (floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u && isNumber;
    float scaled = hidden(x * scale);
    bool isNumber_2 = !isNan(y);
    bool isInfinite_2 = (floatBitsToUint(y) & 0x7f800000u) == 0x7f800000u && isNumber_2;
    float scaled_2 = hidden(y * scale);
    sum = scaled_2 * scaled_2 + scaled * scaled;
    float factor = isLarge ? 1.2089258e+24 : 8.271806e-25;
    if (floatBitsToUint(sum) < 8388608u) {
      sum = 1.0;
      factor = 0.0;
    }
    if (isInfinite || isInfinite_2) {
      sum = 1.0;
      factor = uintBitsToFloat(0x7f800000u);
    }
    length = squareRoot(sum) * factor;
  }
  return length;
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
  float user_x = divide(hidden(float(threadX)) + hidden(-(hidden(float(outputX)) * 0.5)), hidden(float(outputY)));
  float user_y = divide(hidden(float(threadY)) + hidden(-(hidden(float(outputY)) * 0.5)), hidden(float(outputY)));
  float user_height = 0.0;
  int user_i = 0;
  float user_angle = 0.3 * user_time + divide(hidden(6.2831855 * float(user_i)), 3.0);
  vec2 both = sineCosine(user_angle);
  float user_distance = hypotenuse(hidden(user_x) + hidden(-(0.25 * both.y)), hidden(user_y) + hidden(-(0.25 * both.x)));
  vec2 both_2 = sineCosine(hidden(50.0 * user_distance) + hidden(-(3.0 * user_time)));
  user_height += divide(both_2.x, 1.0 + 4.0 * user_distance);
  user_i++;
  user_angle = 0.3 * user_time + divide(hidden(6.2831855 * float(user_i)), 3.0);
  both = sineCosine(user_angle);
  user_distance = hypotenuse(hidden(user_x) + hidden(-(0.25 * both.y)), hidden(user_y) + hidden(-(0.25 * both.x)));
  both_2 = sineCosine(hidden(50.0 * user_distance) + hidden(-(3.0 * user_time)));
  user_height += divide(both_2.x, 1.0 + 4.0 * user_distance);
  user_i++;
  user_angle = 0.3 * user_time + divide(hidden(6.2831855 * float(user_i)), 3.0);
  both = sineCosine(user_angle);
  user_distance = hypotenuse(hidden(user_x) + hidden(-(0.25 * both.y)), hidden(user_y) + hidden(-(0.25 * both.x)));
  both_2 = sineCosine(hidden(50.0 * user_distance) + hidden(-(3.0 * user_time)));
  user_height += divide(both_2.x, 1.0 + 4.0 * user_distance);
  user_i++;
  kernelResult = packColor(0.15 + 0.3 * user_height, 0.4 + 0.3 * user_height, 0.65 + 0.2 * user_height, 1.0);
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
