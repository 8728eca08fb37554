#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Binding0 { float user_image[]; };
layout(std430, binding = 1) buffer Binding1 { float out_result[]; };

uniform int user_image_length0;
uniform int user_image_length1;
uniform int user_image_length2;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float user_image_at(int i, int j, int k) {
  float nearest = user_image[(int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + int(min(uint(k), uint(user_image_length2 - 1)))];
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) || uint(k) >= uint(user_image_length2) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_image_at_2(int i, int j, int k) {
  float nearest = user_image[(int(min(uint(i), uint(user_image_length0 - 1))) * user_image_length1 + int(min(uint(j), uint(user_image_length1 - 1)))) * user_image_length2 + k];
  return uint(i) >= uint(user_image_length0) || uint(j) >= uint(user_image_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_brightness(int user_dx, int user_dy) {
  int user_pixel_at = threadY + user_dy;
  int user_pixel_at_2 = threadX + user_dx;
  precise float value = fma(0.0722, user_image_at(user_pixel_at, user_pixel_at_2, 2), fma(0.7152, user_image_at(user_pixel_at, user_pixel_at_2, 1), 0.2126 * user_image_at_2(user_pixel_at, user_pixel_at_2, 0)));
  return value;
}

float squareRoot(float x) {
  float root = sqrt(x);
  precise float whole = floor(root + 0.5);
  precise float value = whole * whole;
  return value == x ? whole : root;
}

float hypotenuse(float a, float b) {
  if (((floatBitsToUint(a) & 0x7f800000u) == 0x7f800000u && !isnan(a)) || ((floatBitsToUint(b) & 0x7f800000u) == 0x7f800000u && !isnan(b))) {
    return uintBitsToFloat(0x7f800000u);
  }
  float larger = max(abs(a), abs(b));
  float scale = larger > 1125899900000000.0 ? 8.271806e-25 : larger < 8.881784e-16 ? 1.2089258e+24 : 1.0;
  precise float u = a * scale;
  precise float v = b * scale;
  precise float value = u * u + v * v;
  precise float value_2 = squareRoot(value) * (larger > 1125899900000000.0 ? 1.2089258e+24 : larger < 8.881784e-16 ? 8.271806e-25 : 1.0);
  return value_2;
}

void kernel() {
  precise float user_across = 0.0;
  precise float user_up = 0.0;
  for (int user_d = -1; user_d <= 1; user_d++) {
    int user_weight = user_d == 0 ? 2 : 1;
    user_across = fma(float(user_weight), user_brightness(1, user_d) - user_brightness(-1, user_d), user_across);
    user_up = fma(float(user_weight), user_brightness(user_d, 1) - user_brightness(user_d, -1), user_up);
  }
  kernelResult = hypotenuse(user_across, user_up);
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
