#version 430 core
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Binding0 { float user_board[]; };
layout(std430, binding = 1) buffer Binding1 { float out_result[]; };

uniform int user_board_length0;
uniform int user_board_length1;
uniform int outputX;
uniform int outputY;
uniform int firstX;
uniform int firstY;

int threadX = 0;
int threadY = 0;
float kernelResult = 0.0;

bool isGreater(float a, float b) {
  bool ordered = !isnan(a);
  return a > b && ordered;
}

float user_board_at(int i, int j) {
  float nearest = user_board[int(min(uint(i), uint(user_board_length0 - 1))) * user_board_length1 + int(min(uint(j), uint(user_board_length1 - 1)))];
  return uint(i) >= uint(user_board_length0) || uint(j) >= uint(user_board_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

void kernel() {
  int user_x = threadX;
  int user_y = threadY;
  int user_height = user_board_length0;
  int user_width = user_board_length1;
  int user_count = 0;
  for (int user_dy = -1; user_dy <= 1; user_dy++) {
    for (int user_dx = -1; user_dx <= 1; user_dx++) {
      if (isGreater(user_board[int((uint(user_y + user_dy) + uint(user_height)) % uint(user_height)) * user_board_length1 + int((uint(user_x + user_dx) + uint(user_width)) % uint(user_width))], 0.5)) {
        user_count++;
      }
    }
  }
  kernelResult = float(int(user_count == 3 || (user_count == 4 && isGreater(user_board_at(user_y, user_x), 0.5))));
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
