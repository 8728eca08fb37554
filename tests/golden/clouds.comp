#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) buffer Binding0 { uint out_result[]; };

uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;
uniform uint hiddenZero;

int threadX = 0;
int threadY = 0;
uint kernelResult = 0u;

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_hash(int user_x, int user_y, int user_layer) {
  int user_bits = user_x * 73856093 + user_y * 19349663 + user_layer * 83492791;
  user_bits = (user_bits ^ int(uint(user_bits) >> 16u)) * -2048144789;
  user_bits = (user_bits ^ int(uint(user_bits) >> 13u)) * -1028477387;
  precise float value = float(uint(user_bits) >> 8u) * 5.9604645e-08;
  return value;
}

float user_blend(float user_a, float user_b, float user_t) {
  precise float value = fma((user_b - user_a) * user_t * user_t, fma(-2.0, user_t, 3.0), user_a);
  return value;
}

float user_noise(int user_x, int user_y, int user_layer) {
  int user_side = 1 << uint(user_layer);
  int user_column = user_x >> uint(user_layer);
  int user_row = user_y >> uint(user_layer);
  float user_across = divide(hidden(float(user_x % user_side)), hidden(float(user_side)));
  return user_blend(user_blend(user_hash(user_column, user_row, user_layer), user_hash(user_column + 1, user_row, user_layer), user_across), user_blend(user_hash(user_column, user_row + 1, user_layer), user_hash(user_column + 1, user_row + 1, user_layer), user_across), divide(hidden(float(user_y % user_side)), hidden(float(user_side))));
}

float scaled(float x, int n) {
  int total = min(max(n, -252), 252);
  int first = total >> 1u;
  precise float halfway = x * uintBitsToFloat(uint(first + 127) << 23u);
  precise float value = halfway * uintBitsToFloat(uint(total - first + 127) << 23u);
  return value;
}

float power(float a, float b) {
  float size = abs(a);
  bool isWhole = floor(b) == b;
  float result = 0.0;
  if (floatBitsToUint(b) < 0x42000000u && isWhole) {
    int count = int(b);
    precise float result_2 = 1.0;
    precise float square = size;
    if ((count & 1) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 2) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 4) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 8) != 0) {
      result_2 *= square;
    }
    square *= square;
    if ((count & 16) != 0) {
      result_2 *= square;
    }
    result = result_2;
  } else {
    float digits = uintBitsToFloat((floatBitsToUint(size) & 8388607u) | 0x3f800000u);
    bool isHigh = digits > 1.4142135;
    float power_2 = float(int(floatBitsToUint(size) >> 23u) - 127 + int(isHigh));
    precise float near = isHigh ? digits * 0.5 : digits;
    precise float top = near - 1.0;
    precise float bottom = near + 1.0;
    precise float s = top / bottom;
    float sHigh = uintBitsToFloat(floatBitsToUint(s) & 0xfffff000u);
    float bottomHigh = uintBitsToFloat(floatBitsToUint(bottom) & 0xfffff000u);
    precise float sLow = (top - sHigh * bottomHigh - sHigh * (near - (bottomHigh - 1.0))) / bottom;
    precise float head = sHigh * 2.8847656;
    precise float square_2 = s * s;
    precise float tail = sHigh * 0.0006244568 + (sLow + s * square_2 * fma(square_2, fma(square_2, fma(square_2, 0.11111111, 0.14285715), 0.2), 0.33333334)) * 2.88539;
    precise float logarithm = power_2 + head + tail;
    float logHigh = uintBitsToFloat(floatBitsToUint(logarithm) & 0xfffff000u);
    precise float logLow = power_2 - logHigh + head + tail;
    float yHigh = uintBitsToFloat(floatBitsToUint(b) & 0xfffff000u);
    precise float productHigh = yHigh * logHigh;
    precise float productLow = (b - yHigh) * logHigh + b * logLow;
    precise float shifted = productHigh + productLow + 12582912.0;
    precise float rest = (productHigh - (shifted - 12582912.0) + productLow) * 0.6931472;
    precise float value = rest * fma(rest, fma(rest, fma(rest, fma(rest, fma(rest, fma(rest, 0.0001984127, 0.0013888889), 0.008333334), 0.041666668), 0.16666667), 0.5), 1.0) + 1.0;
    float result_3 = scaled(value, int(floatBitsToUint(shifted) - 0x4b400000u));
    result = abs(productHigh) > 2048.0 ? (productHigh > 0.0 ? uintBitsToFloat(0x7f800000u) : 0.0) : result_3;
  }
  bool isRare = floatBitsToUint(a) - 0x0d800000u > 0x64000000u;
  if ((floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || isRare) {
    if ((floatBitsToUint(a) & 0x7f800000u) == 0x7f800000u || (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || abs(a) < 1.1754944e-38) {
      result = (abs(a) > 1.0) == (b > 0.0) ? uintBitsToFloat(0x7f800000u) : 0.0;
    }
    bool value_2 = false;
    if (a < 0.0 && isWhole) {
      precise float value_3 = floor(b * 0.5) * 2.0;
      value_2 = value_3 != b;
    } else {
      value_2 = false;
    }
    if (value_2) {
      result = -result;
    }
    if (isnan(a) || isnan(b) || (abs(a) == 1.0 && (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u) || (a < 0.0 && (floatBitsToUint(a) & 0x7f800000u) != 0x7f800000u && !isWhole)) {
      result = uintBitsToFloat(0x7fc00000u);
    }
    if (!isnan(b) && b == 0.0) {
      result = 1.0;
    }
  }
  return result;
}

float user_blend_2(float user_a, int user_b, float user_t) {
  precise float value = fma((float(user_b) - user_a) * user_t * user_t, fma(-2.0, user_t, 3.0), user_a);
  return value;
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
  precise float user_density = hidden(0.0);
  for (int user_layer = 1; user_layer <= 7; user_layer++) {
    user_density = fma(user_noise(threadX, 2 * threadY, user_layer), power(2.0, hidden(float(user_layer - 8))), user_density);
  }
  precise float user_cover = min(max(fma(3.0, user_density, -1.2), 0.0), 1.0);
  kernelResult = packColor(user_blend_2(0.2, 1, user_cover), user_blend_2(0.45, 1, user_cover), user_blend_2(0.85, 1, user_cover), 1.0);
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
