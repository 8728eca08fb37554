#version 300 es
precision highp float;
precision highp int;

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

float user_hash(int user_x, int user_y, int user_layer) {
  int user_bits = user_x * 73856093 + user_y * 19349663 + user_layer * 83492791;
  user_bits = (user_bits ^ int(uint(user_bits) >> 16u)) * -2048144789;
  user_bits = (user_bits ^ int(uint(user_bits) >> 13u)) * -1028477387;
  return float(uint(user_bits) >> 8u) * 5.9604645e-08;
}

float user_blend(float user_a, float user_b, float user_t) {
  return user_a + (hidden(user_b) + hidden(-user_a)) * user_t * user_t * (3.0 + hidden(-(2.0 * user_t)));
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
  float halfway = x * uintBitsToFloat(uint(first + 127) << 23u);
  return halfway * uintBitsToFloat(uint(total - first + 127) << 23u);
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

float power(float a, float b) {
  float size = abs(a);
  bool isWhole = floor(b) == b;
  float result = 0.0;
  if (floatBitsToUint(b) < 0x42000000u && isWhole) {
    int count = int(b);
    float result_2 = 1.0;
    float square = size;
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
    float near = isHigh ? digits * 0.5 : digits;
    float top = hidden(near) + hidden(-1.0);
    float bottom = near + 1.0;
    float s = hidden(top) / -hidden(-bottom);
    float sHigh = uintBitsToFloat(floatBitsToUint(s) & 0xfffff000u);
    float bottomHigh = uintBitsToFloat(floatBitsToUint(bottom) & 0xfffff000u);
    float sLow = hidden(hidden(hidden(top) + hidden(-(sHigh * bottomHigh))) + hidden(-(sHigh * (hidden(near) + hidden(-(hidden(bottomHigh) + hidden(-1.0))))))) / -hidden(-bottom);
    float head = sHigh * 2.8847656;
    float square_2 = s * s;
    float tail = sHigh * 0.0006244568 + (sLow + s * square_2 * (square_2 * (square_2 * (square_2 * 0.11111111 + 0.14285715) + 0.2) + 0.33333334)) * 2.88539;
    float logarithm = power_2 + head + tail;
    float logHigh = uintBitsToFloat(floatBitsToUint(logarithm) & 0xfffff000u);
    float logLow = hidden(power_2) + hidden(-logHigh) + head + tail;
    float yHigh = uintBitsToFloat(floatBitsToUint(b) & 0xfffff000u);
    float productHigh = yHigh * logHigh;
    float productLow = (hidden(b) + hidden(-yHigh)) * logHigh + b * logLow;
    float shifted = hidden(productHigh + productLow) + 12582912.0;
    float rest = (hidden(productHigh) + hidden(-float(int(floatBitsToUint(shifted) - 0x4b400000u))) + productLow) * 0.6931472;
    float result_3 = scaled(rest * (rest * (rest * (rest * (rest * (rest * (rest * 0.0001984127 + 0.0013888889) + 0.008333334) + 0.041666668) + 0.16666667) + 0.5) + 1.0) + 1.0, int(floatBitsToUint(shifted) - 0x4b400000u));
    result = abs(productHigh) > 2048.0 ? (productHigh > 0.0 ? uintBitsToFloat(0x7f800000u) : 0.0) : result_3;
  }
  bool isRare = floatBitsToUint(a) - 0x0d800000u > 0x64000000u;
  if ((floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || isRare) {
    if ((floatBitsToUint(a) & 0x7f800000u) == 0x7f800000u || (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u || abs(a) < 1.1754944e-38) {
      result = (abs(a) > 1.0) == (b > 0.0) ? uintBitsToFloat(0x7f800000u) : 0.0;
    }
    if (a < 0.0 && isWhole && floor(b * 0.5) * 2.0 != b) {
      result = -result;
    }
    if (isNan(a) || isNan(b) || (abs(a) == 1.0 && (floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u) || (a < 0.0 && (floatBitsToUint(a) & 0x7f800000u) != 0x7f800000u && !isWhole)) {
      result = uintBitsToFloat(0x7fc00000u);
    }
    if (!isNan(b) && b == 0.0) {
      result = 1.0;
    }
  }
  return result;
}

float user_blend_2(float user_a, int user_b, float user_t) {
  return user_a + (hidden(float(user_b)) + hidden(-user_a)) * user_t * user_t * (3.0 + hidden(-(2.0 * user_t)));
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
  float user_density = 0.0;
  for (int user_layer = 1; user_layer <= 7; user_layer++) {
    user_density += user_noise(threadX, 2 * threadY, user_layer) * power(2.0, hidden(float(user_layer - 8)));
  }
  float user_cover = min(max(hidden(3.0 * user_density) + hidden(-1.2), 0.0), 1.0);
  kernelResult = packColor(user_blend_2(0.2, 1, user_cover), user_blend_2(0.45, 1, user_cover), user_blend_2(0.85, 1, user_cover), 1.0);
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
