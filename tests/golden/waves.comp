#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) buffer Binding0 { uint out_result[]; };

uniform float user_time;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;
uniform uint hiddenZero;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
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

float hypotenuse(float x, float y) {
  precise float sum = fma(y, y, x * x);
  float inverse = inversesqrt(sum);
  precise float rough = sum * inverse;
  precise float length = fma(fma(-rough, rough, sum), inverse * 0.5, rough);
  if (floatBitsToUint(sum) - 0x0d800000u > 0x64000000u) {
    bool isLarge = floatBitsToUint(sum) > 0x3f800000u;
    float scale = isLarge ? 8.271806e-25 : 1.2089258e+24;
    bool isNumber = !isnan(x);
    bool isInfinite = (floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u && isNumber;
    precise float scaled = x * scale;
    bool isNumber_2 = !isnan(y);
    bool isInfinite_2 = (floatBitsToUint(y) & 0x7f800000u) == 0x7f800000u && isNumber_2;
    precise float scaled_2 = y * scale;
    sum = fma(scaled_2, scaled_2, scaled * scaled);
    float factor = isLarge ? 1.2089258e+24 : 8.271806e-25;
    if (floatBitsToUint(sum) < 8388608u) {
      sum = 1.0;
      factor = 0.0;
    }
    if (isInfinite || isInfinite_2) {
      sum = 1.0;
      factor = uintBitsToFloat(0x7f800000u);
    }
    float inverse_2 = inversesqrt(sum);
    precise float rough_2 = sum * inverse_2;
    length = fma(fma(-rough_2, rough_2, sum), inverse_2 * 0.5, rough_2) * factor;
  }
  return length;
}

uint colorByte(float level) {
  if (isnan(level)) {
    return 0u;
  }
  precise float value = min(max(level, 0.0), 1.0) * 255.0 + 0.5;
  return uint(value);
}

uint packColor(float red, float green, float blue, float alpha) {
  return colorByte(red) | (colorByte(green) << 8u) | (colorByte(blue) << 16u) | (colorByte(alpha) << 24u);
}

void kernel() {
  kernelResult = 0u;
  precise float value = fma(-float(outputX), 0.5, float(threadX));
  float user_x = divide(value, float(outputY));
  precise float value_2 = fma(-float(outputY), 0.5, float(threadY));
  float user_y = divide(value_2, float(outputY));
  precise float user_height = hidden(0.0);
  for (int user_i = 0; user_i < 3; user_i++) {
    precise float value_3 = 6.2831855 * float(user_i);
    precise float user_angle = fma(0.3, user_time, divide(hidden(value_3), 3.0));
    vec2 both = sineCosine(user_angle);
    precise float value_4 = fma(-0.25, both.y, user_x);
    precise float value_5 = fma(-0.25, both.x, user_y);
    float user_distance = hypotenuse(value_4, value_5);
    precise float value_6 = fma(50.0, user_distance, -(3.0 * user_time));
    vec2 both_2 = sineCosine(value_6);
    precise float value_7 = fma(4.0, user_distance, 1.0);
    user_height += divide(both_2.x, value_7);
  }
  precise float value_8 = fma(0.3, user_height, 0.15);
  precise float value_9 = fma(0.3, user_height, 0.4);
  precise float value_10 = fma(0.2, user_height, 0.65);
  kernelResult = packColor(value_8, value_9, value_10, 1.0);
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
