#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_stars;

uniform float user_step;
uniform int user_stars_length0;
uniform int user_stars_length1;
uniform int outputX;
uniform uint hiddenZero;

layout(location = 0) out uvec4 fragResult;
layout(location = 1) out uvec4 fragStatus;

int threadX;
float kernelResult[4];
uvec2 firstFault;

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isEqual(float a, float b) {
  bool ordered = !isNan(a);
  return a == b && ordered;
}

float user_stars_element(int i) {
  return uintBitsToFloat(texelFetch(user_stars, ivec2(i % 4096, i / 4096), 0).r);
}

float user_stars_at(int i, int j) {
  return uint(i) >= uint(user_stars_length0) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

float squareRoot(float x) {
  float root = sqrt(x);
  float whole = floor(root + 0.5);
  return whole * whole == x ? whole : root;
}

float user_stars_at_2(int i, int j) {
  return uint(i) >= uint(user_stars_length0) || uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float wave(float x, int shift) {
  if ((floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u) {
    return uintBitsToFloat(0x7fc00000u);
  }
  if (x == 0.0) {
    return float(shift);
  }
  float turns = floor(x * 0.63661975 + 0.5);
  float rest = x;
  rest = hidden(rest) + hidden(-(turns * 1.5703125));
  rest = hidden(rest) + hidden(-(turns * 0.0004825592));
  rest = hidden(rest) + hidden(-(turns * 1.2665987e-06));
  rest = hidden(rest) + hidden(-(turns * 9.920935e-10));
  rest = min(max(rest, -1.0), 1.0);
  int quadrant = int(hidden(turns) + hidden(-(floor(turns * 0.25) * 4.0))) + shift;
  float square = rest * rest;
  float sine = rest * (square * (square * (square * (square * 2.7557319e-06 + hidden(-0.0001984127)) + 0.008333334) + hidden(-0.16666667)) + 1.0);
  float cosine = square * (square * (square * (square * 2.4801588e-05 + hidden(-0.0013888889)) + 0.041666668) + hidden(-0.5)) + 1.0;
  float size = (quadrant & 1) == 0 ? sine : cosine;
  return (quadrant & 2) == 0 ? size : -size;
}

float user_stars_at_3(int i, int j) {
  return uint(j) >= uint(user_stars_length1) ? uintBitsToFloat(0x7fc00000u) : user_stars_element(i * user_stars_length1 + j);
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

void kernel() {
  if (isEqual(user_step, 0.0)) {
    float user_x = squareRoot(user_stars_at(threadX, 0)) * wave(6.2831855 * user_stars_at_2(threadX, 1), 1);
    float user_y = squareRoot(user_stars_at(threadX, 0)) * wave(6.2831855 * user_stars_at_2(threadX, 1), 0);
    kernelResult[0] = user_x;
    kernelResult[1] = user_y;
    kernelResult[2] = -1.1 * user_y + 0.3 * (hidden(user_stars_at_2(threadX, 2)) + hidden(-0.5));
    kernelResult[3] = 1.1 * user_x + 0.3 * (hidden(user_stars_at_2(threadX, 3)) + hidden(-0.5));
    return;
  }
  float user_ax = hidden(0.0);
  float user_ay = hidden(0.0);
  for (int user_j = 0; user_j < user_stars_length0; user_j++) {
    float user_dx = hidden(user_stars_element(user_j * user_stars_length1)) + hidden(-user_stars_at(threadX, 0));
    float user_dy = hidden(user_stars_at_3(user_j, 1)) + hidden(-user_stars_at_2(threadX, 1));
    float user_inverse = inversesqrt(user_dx * user_dx + user_dy * user_dy + 0.002);
    user_ax += user_dx * user_inverse * user_inverse * user_inverse;
    user_ay += user_dy * user_inverse * user_inverse * user_inverse;
  }
  float user_vx = user_stars_at_2(threadX, 2) + divide(0.01 * user_ax, hidden(float(user_stars_length0)));
  float user_vy = user_stars_at_2(threadX, 3) + divide(0.01 * user_ay, hidden(float(user_stars_length0)));
  kernelResult[0] = user_stars_at(threadX, 0) + 0.01 * user_vx;
  kernelResult[1] = user_stars_at_2(threadX, 1) + 0.01 * user_vy;
  kernelResult[2] = user_vx;
  kernelResult[3] = user_vy;
}

void fail(int site, int detail) {
  if (firstFault.x == 0u) {
    firstFault = uvec2(uint(site + 1), uint(detail));
  }
}

void main() {
  firstFault = uvec2(0u, 0u);
  int cell = int(gl_FragCoord.y) * 4096 + int(gl_FragCoord.x);
  if (uint(cell) >= uint(outputX)) {
    discard;
  }
  threadX = cell;
  kernel();
  fragResult = uvec4(floatBitsToUint(kernelResult[0]), floatBitsToUint(kernelResult[1]), floatBitsToUint(kernelResult[2]), floatBitsToUint(kernelResult[3]));
  int lastTurns = 0;
  while (lastTurns < int(hiddenZero) + 2) {
    lastTurns++;
  }
  if (lastTurns != int(hiddenZero) + 2) {
    fail(0, 0);
  }
  fragStatus = uvec4(firstFault.x, firstFault.y, 0u, 0u);
}
