#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_image;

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
  return uintBitsToFloat(texelFetch(user_image, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_image_at(int i, int j, int k) {
  float nearest = user_image_element((int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + k);
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_image_at_2(int i, int j, int k) {
  float nearest = user_image_element((int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + int(min(uint(k), uint(user_image_length2 - 1))));
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) || uint(k) >= uint(user_image_length2) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_brightness(int user_dx, int user_dy) {
  int user_pixel_at = threadY + user_dy;
  int user_pixel_at_2 = threadX + user_dx;
  return 0.2126 * user_image_at(user_pixel_at, user_pixel_at_2, 0) + 0.7152 * user_image_at_2(user_pixel_at, user_pixel_at_2, 1) + 0.0722 * user_image_at_2(user_pixel_at, user_pixel_at_2, 2);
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

void kernel() {
  float user_across = hidden(0.0);
  float user_up = hidden(0.0);
  int user_d = -1;
  int user_weight = user_d == 0 ? 2 : 1;
  user_across += hidden(float(user_weight)) * (hidden(user_brightness(1, user_d)) + hidden(-user_brightness(-1, user_d)));
  user_up += hidden(float(user_weight)) * (hidden(user_brightness(user_d, 1)) + hidden(-user_brightness(user_d, -1)));
  user_d++;
  user_weight = user_d == 0 ? 2 : 1;
  user_across += hidden(float(user_weight)) * (hidden(user_brightness(1, user_d)) + hidden(-user_brightness(-1, user_d)));
  user_up += hidden(float(user_weight)) * (hidden(user_brightness(user_d, 1)) + hidden(-user_brightness(user_d, -1)));
  user_d++;
  user_weight = user_d == 0 ? 2 : 1;
  user_across += hidden(float(user_weight)) * (hidden(user_brightness(1, user_d)) + hidden(-user_brightness(-1, user_d)));
  user_up += hidden(float(user_weight)) * (hidden(user_brightness(user_d, 1)) + hidden(-user_brightness(user_d, -1)));
  user_d++;
  kernelResult = hypotenuse(user_across, user_up);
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
  fragResult = floatBitsToUint(kernelResult);
}
