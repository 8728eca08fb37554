#version 300 es
precision highp float;
precision highp int;

uniform highp usampler2D user_f;

uniform float user_step;
uniform float user_reynolds;
uniform int user_f_length0;
uniform int user_f_length1;
uniform int user_f_length2;
uniform int outputX;
uniform int outputY;
uniform uint hiddenZero;

layout(location = 0) out uvec4 fragResult;
layout(location = 1) out uvec4 fragResult1;
layout(location = 2) out uvec4 fragResult2;

int threadX = 0;
int threadY = 0;
float user_radius = 0.0;
float user_px = 0.0;
float user_py = 0.0;
float kernelResult_f[9] = float[9](0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
float kernelResult_drag = 0.0;
float kernelResult_lift = 0.0;
float kernelResult_sway = 0.0;
float user_rate = 0.0;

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

float power2(float x) {
  float square = x * x;
  return square;
}

bool isNan(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool isLess(float a, float b) {
  bool ordered = !isNan(a);
  return hidden(a) < b && ordered;
}

bool user_isSolid(int user_dx, int user_dy) {
  return isLess(power2(user_px + hidden(float(user_dx))) + power2(user_py + hidden(float(user_dy))), user_radius * user_radius);
}

float minimum(float a, float b) {
  return isNan(a) ? uintBitsToFloat(0x7fc00000u) : min(a, b);
}

uint highProduct(uint a, uint b) {
  uint first = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  uint second = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

vec2 sineCosine(float x) {
  if ((floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u && x == 0.0) {
    return vec2(0.0, 1.0);
  }
  float shifted = x * 0.63661975 + 12582912.0;
  float turns = float(int(floatBitsToUint(shifted) - 0x4b400000u));
  int quadrant = int(floatBitsToUint(shifted) - 0x4b400000u);
  float rest = x;
  rest = hidden(rest) + hidden(-(turns * 1.5703125));
  rest = hidden(rest) + hidden(-(turns * 0.0004825592));
  rest = hidden(rest) + hidden(-(turns * 1.2665987e-06));
  rest = hidden(rest) + hidden(-(turns * 9.920935e-10));
  if (abs(x) >= 32768.0) {
    uint digits = (floatBitsToUint(x) & 8388607u) | 8388608u;
    uint place = uint(int(floatBitsToUint(abs(x)) >> 23u) - 127);
    bool moves = (place & 64u) != 0u;
    uint bits = moves ? 0x220a94feu : 81u;
    uint bits_2 = moves ? 0x13abe8fau : 0x7cc1b727u;
    uint bits_3 = moves ? 0x9a6ee06du : 0x220a94feu;
    uint bits_4 = moves ? 0xb14acc9eu : 0x13abe8fau;
    bool moves_2 = (place & 32u) != 0u;
    uint bits_5 = moves_2 ? bits_2 : bits;
    uint bits_6 = moves_2 ? bits_3 : bits_2;
    uint bits_7 = moves_2 ? bits_4 : bits_3;
    uint shift = place & 31u;
    uint bits_8 = (bits_5 << shift) | ((bits_6 >> 1u) >> (31u - shift));
    uint bits_9 = (bits_6 << shift) | ((bits_7 >> 1u) >> (31u - shift));
    uint sum = digits * bits_8;
    uint sum_2 = sum + highProduct(digits, bits_9);
    uint negative = uint(int(floatBitsToUint(x)) >> 31u);
    uint turn = sum_2 ^ negative;
    quadrant = int((turn + 0x20000000u) >> 30u);
    uint past = turn - (uint(quadrant) << 30u);
    float radians = float(int(past)) * 1.4629181e-09;
    rest = (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u ? radians : uintBitsToFloat(0x7fc00000u);
  }
  float square = rest * rest;
  float sine = rest * (square * (square * (square * (square * 2.7557319e-06 + hidden(-0.0001984127)) + 0.008333334) + hidden(-0.16666667)) + 1.0);
  float cosine = square * (square * (square * (square * 2.4801588e-05 + hidden(-0.0013888889)) + 0.041666668) + hidden(-0.5)) + 1.0;
  bool isEven = (quadrant & 1) == 0;
  bool isUpper = (quadrant & 2) == 0;
  float size = isEven ? sine : cosine;
  float size_2 = isEven ? cosine : -sine;
  return vec2(isUpper ? size : -size, isUpper ? size_2 : -size_2);
}

float user_f_element(int i) {
  return uintBitsToFloat(texelFetch(user_f, ivec2(i & 4095, i >> 12u), 0).r);
}

float user_f_at(int i, int j, int k) {
  float nearest = user_f_element((int(min(uint(i), uint(user_f_length0 - 1))) * user_f_length1 + int(min(uint(j), uint(user_f_length1 - 1)))) * user_f_length2 + k);
  return uint(i) >= uint(user_f_length0) || uint(j) >= uint(user_f_length1) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float squareRoot(float x) {
  float root = sqrt(x);
  float whole = floor(root + 0.5);
  return whole * whole == x ? whole : root;
}

float divide_2(float a, float b) {
  float scale = abs(b) > 2.1267648e+37 ? 0.0625 : 1.0;
  float top = a * scale;
  float bottom = b * scale;
  float inverse = hidden(1.0 / bottom);
  float rough = hidden(top * inverse);
  float quotientHigh = uintBitsToFloat(floatBitsToUint(rough) & 0xfffff000u);
  float quotientLow = hidden(rough) + hidden(-quotientHigh);
  float divisorHigh = uintBitsToFloat(floatBitsToUint(bottom) & 0xfffff000u);
  float divisorLow = hidden(bottom) + hidden(-divisorHigh);
  float corrected = (hidden(hidden(hidden(hidden(top) + hidden(-(quotientHigh * divisorHigh))) + hidden(-(quotientHigh * divisorLow))) + hidden(-(quotientLow * divisorHigh))) + hidden(-(quotientLow * divisorLow))) * inverse + rough;
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_f_at_2(int i, int j, int k) {
  float nearest = user_f_element((int(min(uint(i), uint(user_f_length0 - 1))) * user_f_length1 + int(min(uint(j), uint(user_f_length1 - 1)))) * user_f_length2 + int(min(uint(k), uint(user_f_length2 - 1))));
  return uint(i) >= uint(user_f_length0) || uint(j) >= uint(user_f_length1) || uint(k) >= uint(user_f_length2) ? uintBitsToFloat(0x7fc00000u) : nearest;
}

float user_relax(float user_stress, float user_equilibrium) {
  return user_stress + user_rate * (hidden(user_equilibrium) + hidden(-user_stress));
}

void kernel() {
  int user_x = threadX;
  int user_y = threadY;
  int user_width = outputX;
  int user_height = outputY;
  float user_diameter = divide(hidden(float(user_height)), 4.1);
  user_radius = user_diameter * 0.5;
  user_px = hidden(hidden(float(user_x)) + 0.5) + hidden(-(2.0 * user_diameter));
  user_py = hidden(hidden(float(user_y)) + 0.5) + hidden(-(2.0 * user_diameter));
  float user_next_0 = hidden(0.0);
  float user_next_1 = hidden(0.0);
  float user_next_2 = hidden(0.0);
  float user_next_3 = hidden(0.0);
  float user_next_4 = hidden(0.0);
  float user_next_5 = hidden(0.0);
  float user_next_6 = hidden(0.0);
  float user_next_7 = hidden(0.0);
  float user_next_8 = hidden(0.0);
  if (user_isSolid(0, 0)) {
    kernelResult_f[0] = user_next_0;
    kernelResult_f[1] = user_next_1;
    kernelResult_f[2] = user_next_2;
    kernelResult_f[3] = user_next_3;
    kernelResult_f[4] = user_next_4;
    kernelResult_f[5] = user_next_5;
    kernelResult_f[6] = user_next_6;
    kernelResult_f[7] = user_next_7;
    kernelResult_f[8] = user_next_8;
    kernelResult_drag = 0.0;
    kernelResult_lift = 0.0;
    kernelResult_sway = 0.0;
    return;
  }
  vec2 both = sineCosine(1.5707964 * minimum(divide(user_step, 10.4 * hidden(float(user_width))), hidden(1.0)));
  float user_inflow = 0.08 * power2(both.x);
  float user_forceX = hidden(0.0);
  float user_forceY = hidden(0.0);
  float user_outgoing = user_f_at(user_y, user_x, 0);
  bool user_isSolid_result = false;
  bool value = false;
  float user_x_2 = 0.0;
  float user_y_2 = 0.0;
  float user_radius_2 = 0.0;
  float user_b = 0.0;
  float user_c = 0.0;
  float user_crossing_result = 0.0;
  float value_2 = 0.0;
  float user_d = 0.0;
  if (user_y - 0 >= user_height) {
    user_next_0 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = divide(hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(0.0 * user_c)), hidden(0.0)))), hidden(0.0));
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_0 = isLess(user_d, 1.0) ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at(user_y + 0, user_x + 0, 0) : divide_2(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at(user_y, user_x, 0), user_d);
      user_forceX = 0.0 + hidden(-(hidden(0.0) * (user_outgoing + user_next_0)));
      user_forceY = 0.0 + hidden(-(hidden(0.0) * (user_outgoing + user_next_0)));
    } else {
      user_next_0 = user_f_at(user_y - 0, min(user_x - 0, user_width - 1), 0);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 3);
  float user_across = 0.0;
  if (user_y - 0 >= user_height) {
    user_next_1 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(float(user_y)) + 0.5) + hidden(-0.0), hidden(float(user_height)));
    user_next_1 = user_outgoing + 4.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_1 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 0, user_x + 1, 3) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 1), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_1)));
      user_forceY = hidden(user_forceY) + hidden(-(hidden(0.0) * (user_outgoing + user_next_1)));
    } else {
      user_next_1 = user_f_at_2(user_y - 0, min(user_x - 1, user_width - 1), 1);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 4);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_2 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_2 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + 0, 4) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 2), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(hidden(0.0) * (user_outgoing + user_next_2)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_2)));
    } else {
      user_next_2 = user_f_at_2(user_y - 1, min(user_x - 0, user_width - 1), 2);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 1);
  if (user_y - 0 >= user_height) {
    user_next_3 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + -0.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * -0.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_3 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 0, user_x + -1, 1) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 3), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_3)));
      user_forceY = hidden(user_forceY) + hidden(-(hidden(0.0) * (user_outgoing + user_next_3)));
    } else {
      user_next_3 = user_f_at_2(user_y - 0, min(user_x - -1, user_width - 1), 3);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 2);
  if (user_y - -1 >= user_height) {
    user_next_4 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + -0.0) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -0.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(1.0 * user_c)), hidden(0.0))))) * 1.0;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_4 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + 0, 2) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 4), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(hidden(0.0) * (user_outgoing + user_next_4)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_4)));
    } else {
      user_next_4 = user_f_at_2(user_y - -1, min(user_x - 0, user_width - 1), 4);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 7);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_5 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(float(user_y)) + 0.5) + hidden(-0.5), hidden(float(user_height)));
    user_next_5 = user_outgoing + 1.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_5 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + 1, 7) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 5), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_5)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_5)));
    } else {
      user_next_5 = user_f_at_2(user_y - 1, min(user_x - 1, user_width - 1), 5);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 8);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_6 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + hidden(-1.0)), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * -1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_6 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + 1, user_x + -1, 8) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 6), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_6)));
      user_forceY = hidden(user_forceY) + hidden(-(1.0 * (user_outgoing + user_next_6)));
    } else {
      user_next_6 = user_f_at_2(user_y - 1, min(user_x - -1, user_width - 1), 6);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 5);
  if (user_y - -1 >= user_height) {
    user_next_7 = user_outgoing;
  } else {
    user_isSolid_result = isLess(power2(user_px + 1.0) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * 1.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_7 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + -1, 5) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 7), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(-1.0 * (user_outgoing + user_next_7)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_7)));
    } else {
      user_next_7 = user_f_at_2(user_y - -1, min(user_x - -1, user_width - 1), 7);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 6);
  if (user_y - -1 >= user_height) {
    user_next_8 = user_outgoing;
  } else if (user_x - 1 < 0) {
    user_across = divide(hidden(hidden(float(user_y)) + 0.5) + hidden(0.5), hidden(float(user_height)));
    user_next_8 = user_outgoing + 1.0 * user_inflow * user_across * (1.0 + hidden(-user_across));
  } else {
    user_isSolid_result = isLess(power2(user_px + hidden(-1.0)) + power2(user_py + 1.0), user_radius * user_radius);
    value = user_isSolid_result;
    if (value) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = user_x_2 * -1.0 + user_y_2 * 1.0;
      user_c = hidden(user_x_2 * user_x_2 + user_y_2 * user_y_2) + hidden(-(user_radius_2 * user_radius_2));
      user_crossing_result = (hidden(-user_b) + hidden(-squareRoot(max(hidden(user_b * user_b) + hidden(-(2.0 * user_c)), hidden(0.0))))) * 0.5;
      value_2 = user_crossing_result;
      user_d = 2.0 * value_2;
      user_next_8 = user_d < 1.0 ? user_d * user_outgoing + (1.0 + hidden(-user_d)) * user_f_at_2(user_y + -1, user_x + 1, 6) : divide(user_outgoing + (hidden(user_d) + hidden(-1.0)) * user_f_at_2(user_y, user_x, 8), user_d);
      user_forceX = hidden(user_forceX) + hidden(-(1.0 * (user_outgoing + user_next_8)));
      user_forceY = hidden(user_forceY) + hidden(-(-1.0 * (user_outgoing + user_next_8)));
    } else {
      user_next_8 = user_f_at_2(user_y - -1, min(user_x - 1, user_width - 1), 8);
    }
  }
  float user_total = user_next_0;
  float user_sum = user_total;
  float user_population = user_next_1;
  float user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_2;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_3;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_4;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_5;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_6;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_7;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  user_sum = user_total;
  user_population = user_next_8;
  user_function_result = user_sum + user_population;
  user_total = user_function_result;
  float user_density = user_total;
  float user_u = hidden(hidden(hidden(user_next_1) + hidden(-user_next_3) + user_next_5) + hidden(-user_next_6)) + hidden(-user_next_7) + user_next_8;
  float user_v = hidden(hidden(hidden(user_next_2) + hidden(-user_next_4) + user_next_5 + user_next_6) + hidden(-user_next_7)) + hidden(-user_next_8);
  float user_diagonals = user_next_5 + user_next_6 + user_next_7 + user_next_8;
  user_rate = divide_2(1.0, 0.5 + divide_2(0.24 * user_diameter, user_reynolds));
  float user_xx = user_relax(hidden(user_next_1 + user_next_3 + user_diagonals) + hidden(-divide(user_density, 3.0)), user_u * user_u);
  float user_yy = user_relax(hidden(user_next_2 + user_next_4 + user_diagonals) + hidden(-divide(user_density, 3.0)), user_v * user_v);
  float user_xy = user_relax(hidden(hidden(user_next_5) + hidden(-user_next_6) + user_next_7) + hidden(-user_next_8), user_u * user_v);
  float user_stress = hidden(4.5 * (hidden(0.0) * user_xx + hidden(0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_0 = 0.44444445 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (hidden(0.0) * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + hidden(0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_1 = 0.11111111 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (1.0 * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (hidden(0.0) * user_xx + hidden(0.0) * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_2 = 0.11111111 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (hidden(0.0) * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + hidden(-0.0) * user_xy + hidden(0.0) * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_3 = 0.11111111 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (-1.0 * user_u + hidden(0.0) * user_v) + user_stress);
  user_stress = hidden(4.5 * (hidden(0.0) * user_xx + hidden(-0.0) * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_4 = 0.11111111 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (hidden(0.0) * user_u + -1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + 2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_5 = 0.027777778 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (1.0 * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + -2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_6 = 0.027777778 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (-1.0 * user_u + 1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + 2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_7 = 0.027777778 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (-1.0 * user_u + -1.0 * user_v) + user_stress);
  user_stress = hidden(4.5 * (1.0 * user_xx + -2.0 * user_xy + 1.0 * user_yy)) + hidden(-(1.5 * (user_xx + user_yy)));
  user_next_8 = 0.027777778 * ((user_x == user_width - 1 ? hidden(0.0) : user_density) + 3.0 * (1.0 * user_u + -1.0 * user_v) + user_stress);
  float user_unit = 0.0032 * user_diameter;
  kernelResult_f[0] = user_next_0;
  kernelResult_f[1] = user_next_1;
  kernelResult_f[2] = user_next_2;
  kernelResult_f[3] = user_next_3;
  kernelResult_f[4] = user_next_4;
  kernelResult_f[5] = user_next_5;
  kernelResult_f[6] = user_next_6;
  kernelResult_f[7] = user_next_7;
  kernelResult_f[8] = user_next_8;
  kernelResult_drag = divide(user_forceX, user_unit);
  kernelResult_lift = divide(user_forceY, user_unit);
  kernelResult_sway = divide(user_v, 0.08);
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
  fragResult = uvec4(floatBitsToUint(kernelResult_f[0]), floatBitsToUint(kernelResult_f[1]), floatBitsToUint(kernelResult_f[2]), floatBitsToUint(kernelResult_f[3]));
  fragResult1 = uvec4(floatBitsToUint(kernelResult_f[4]), floatBitsToUint(kernelResult_f[5]), floatBitsToUint(kernelResult_f[6]), floatBitsToUint(kernelResult_f[7]));
  fragResult2 = uvec4(floatBitsToUint(kernelResult_f[8]), floatBitsToUint(kernelResult_drag), floatBitsToUint(kernelResult_lift), floatBitsToUint(kernelResult_sway));
}
