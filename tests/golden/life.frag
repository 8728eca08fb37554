#version 400 core

uniform usampler2D user_board;

uniform int user_board_length0;
uniform int user_board_length1;
uniform int outputX;
uniform int outputY;

layout(location = 0) out uint fragResult;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

float user_board_element(int i) {
  return uintBitsToFloat(texelFetch(user_board, ivec2(i & 16383, i >> 14u), 0).r);
}

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

float user_board_at(int i, int j) {
  return uint(i) >= uint(user_board_length0) || uint(j) >= uint(user_board_length1) ? uintBitsToFloat(0x7fc00000u) : user_board_element(i * user_board_length1 + j);
}

void kernel() {
  int user_x = threadX;
  int user_y = threadY;
  int user_height = user_board_length0;
  int user_width = user_board_length1;
  int user_count = 0;
  for (int user_dy = -1; user_dy <= 1; user_dy++) {
    for (int user_dx = -1; user_dx <= 1; user_dx++) {
      if (isGreater(user_board_element(int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))), 0.5)) {
        user_count++;
      }
    }
  }
  kernelResult = float(int(user_count == 3 || (user_count == 4 && isGreater(user_board_at(user_y, user_x), 0.5))));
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
