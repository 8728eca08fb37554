#version 400 core

uniform usampler2D user_image;

uniform int user_image_length0;
uniform int user_image_length1;
uniform int user_image_length2;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float user_image_element(int i) {
  return uintBitsToFloat(texelFetch(user_image, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_image_at(int i, int j, int k) {
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) || uint(k) >= uint(user_image_length2) ? uintBitsToFloat(0x7fc00000u) : user_image_element((i * user_image_length1 + j) * user_image_length2 + k);
}

float user_image_at_2(int i, int j, int k) {
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) ? uintBitsToFloat(0x7fc00000u) : user_image_element((i * user_image_length1 + j) * user_image_length2 + k);
}

float user_brightness(int user_dx, int user_dy) {
  int user_pixel_at = threadY + user_dy;
  int user_pixel_at_2 = threadX + user_dx;
  precise float value = fma(0.0722, user_image_at(user_pixel_at, user_pixel_at_2, 2), fma(0.7152, user_image_at(user_pixel_at, user_pixel_at_2, 1), 0.2126 * user_image_at_2(user_pixel_at, user_pixel_at_2, 0)));
  return value;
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

void kernel() {
  precise float user_across = hidden(0.0);
  precise float user_up = hidden(0.0);
  for (int user_d = -1; user_d <= 1; user_d++) {
    int user_weight = user_d == 0 ? 2 : 1;
    user_across = fma(float(user_weight), user_brightness(1, user_d) - user_brightness(-1, user_d), user_across);
    user_up = fma(float(user_weight), user_brightness(user_d, 1) - user_brightness(user_d, -1), user_up);
  }
  kernelResult = hypotenuse(user_across, user_up);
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
  fragResult = floatBitsToUint(kernelResult);
}
