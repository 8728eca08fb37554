#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_board;

uniform int user_board_length0;
uniform int user_board_length1;
uniform int outputX;
uniform int outputY;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float user_board_element(int i) {
  return uintBitsToFloat(texelFetch(user_board, ivec2(i & 4095, i >> 12u), 0).r);
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isGreater(float a, float b) {
  bool ordered = !isNan(a);
  return a > b && ordered;
}

float user_board_at(int i, int j) {
  float nearest = user_board_element(int(min(uint(i), uint(user_board_length0 - 1))) * user_board_length1 + int(min(uint(j), uint(user_board_length1 - 1))));
  return uint(i) >= uint(user_board_length0) || uint(j) >= uint(user_board_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

void kernel() {
  int user_x = threadX;
  int user_y = threadY;
  int user_height = user_board_length0;
  int user_width = user_board_length1;
  int user_count = 0;
  int user_dy = -1;
  int user_dx = -1;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  user_dy++;
  user_dx = -1;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  user_dy++;
  user_dx = -1;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
    user_count++;
  }
  user_dx++;
  user_dy++;
  kernelResult = float(int(user_count == 3 || (user_count == 4 && isGreater(user_board_at(user_y, user_x), 0.5))));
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
