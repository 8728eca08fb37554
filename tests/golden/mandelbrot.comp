#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) buffer Binding0 { uint out_result[]; };

uniform float user_re;
uniform float user_im;
uniform float user_height;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;

int threadX;
int threadY;
uint kernelResult;

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

float logarithm2(float x) {
  if (isnan(x) || x < 0.0) {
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

float wave(float x, int shift) {
  if ((floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u) {
    return uintBitsToFloat(0x7fc00000u);
  }
  precise float turns = floor(fma(x, 0.63661975, 0.5));
  precise float rest = x;
  rest = fma(turns, -1.5703125, rest);
  rest = fma(turns, -0.0004825592, rest);
  rest = fma(turns, -1.2665987e-06, rest);
  rest = fma(turns, -9.920935e-10, rest);
  rest = min(max(rest, -1.0), 1.0);
  precise float value = turns - floor(turns * 0.25) * 4.0;
  int quadrant = int(value) + shift;
  precise float square = rest * rest;
  precise float sine = rest * fma(square, fma(square, fma(square, fma(square, 2.7557319e-06, -0.0001984127), 0.008333334), -0.16666667), 1.0);
  precise float cosine = fma(square, fma(square, fma(square, fma(square, 2.4801588e-05, -0.0013888889), 0.041666668), -0.5), 1.0);
  float size = (quadrant & 1) == 0 ? sine : cosine;
  return (quadrant & 2) == 0 ? size : -size;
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
  float user_scale = divide(user_height, float(outputY));
  precise float user_cx = fma(fma(-float(outputX), 0.5, float(threadX)), user_scale, user_re);
  precise float user_cy = fma(fma(-float(outputY), 0.5, float(threadY)), user_scale, user_im);
  float user_x = 0.0;
  float user_y = 0.0;
  for (int user_i = 0; user_i < 1000; user_i++) {
    precise float user_squared = fma(user_y, user_y, user_x * user_x);
    if (isGreater(user_squared, 256.0)) {
      precise float value = float(user_i + 4) - logarithm2(logarithm2(user_squared));
      precise float user_phase = 2.2 * (logarithm2(value) * 0.6931472);
      precise float value_2 = fma(0.5, wave(user_phase, 1), 0.5);
      precise float value_3 = user_phase + 0.7;
      precise float value_4 = fma(0.5, wave(value_3, 1), 0.5);
      precise float value_5 = user_phase + 1.5;
      precise float value_6 = fma(0.5, wave(value_5, 1), 0.5);
      kernelResult = packColor(value_2, value_4, value_6, 1.0);
      return;
    }
    precise float next = fma(user_x, user_x, -(user_y * user_y)) + user_cx;
    precise float next_2 = fma(2.0 * user_x, user_y, user_cy);
    user_x = next;
    user_y = next_2;
  }
  kernelResult = packColor(0.0, 0.0, 0.0, 1.0);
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
