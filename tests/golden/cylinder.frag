#version 400 core

uniform usampler2D user_f;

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
precise float user_radius = 0.0;
precise float user_px = 0.0;
precise float user_py = 0.0;
float kernelResult_f[9] = float[9](0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
float kernelResult_drag = 0.0;
float kernelResult_lift = 0.0;
float kernelResult_sway = 0.0;
float user_rate = 0.0;

float divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float rough = a * inverse;
  precise float corrected = fma(fma(-rough, b, a), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float hidden(float x) {
  return uintBitsToFloat(floatBitsToUint(x) | hiddenZero);
}

float power2(float x) {
  precise float square = x * x;
  return square;
}

bool isLess(float a, float b) {
  bool ordered = !isnan(a);
  return a < b && ordered;
}

bool user_isSolid(int user_dx, int user_dy) {
  precise float value = user_px + hidden(float(user_dx));
  precise float value_2 = user_py + hidden(float(user_dy));
  precise float value_3 = power2(value) + power2(value_2);
  precise float value_4 = user_radius * user_radius;
  return isLess(value_3, value_4);
}

float minimum(float a, float b) {
  return isnan(a) ? uintBitsToFloat(0x7fc00000u) : min(a, b);
}

uint highProduct(uint a, uint b) {
  uint first = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
  uint second = (a & 65535u) * (b >> 16u) + (first & 65535u);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

vec2 sineCosine(float x) {
  precise float shifted = fma(x, 0.63661975, 12582912.0);
  precise float turns = shifted - 12582912.0;
  int quadrant = int(floatBitsToUint(shifted) - 0x4b400000u);
  precise float rest = x;
  rest = fma(turns, -1.5703125, rest);
  rest = fma(turns, -0.0004825592, rest);
  rest = fma(turns, -1.2665987e-06, rest);
  rest = fma(turns, -9.920935e-10, rest);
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
    precise float radians = float(int(past)) * 1.4629181e-09;
    rest = (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u ? radians : uintBitsToFloat(0x7fc00000u);
  }
  precise float square = rest * rest;
  precise float sine = rest * fma(square, fma(square, fma(square, fma(square, 2.7557319e-06, -0.0001984127), 0.008333334), -0.16666667), 1.0);
  precise float cosine = fma(square, fma(square, fma(square, fma(square, 2.4801588e-05, -0.0013888889), 0.041666668), -0.5), 1.0);
  bool isEven = (quadrant & 1) == 0;
  bool isUpper = (quadrant & 2) == 0;
  float size = isEven ? sine : cosine;
  float size_2 = isEven ? cosine : -sine;
  return vec2(isUpper ? size : -size, isUpper ? size_2 : -size_2);
}

float user_f_element(int i) {
  return uintBitsToFloat(texelFetch(user_f, ivec2(i & 16383, i >> 14u), 0).r);
}

float user_f_at(int i, int j, int k) {
  return uint(i) >= uint(user_f_length0) || uint(j) >= uint(user_f_length1) ? uintBitsToFloat(0x7fc00000u) : user_f_element((i * user_f_length1 + j) * user_f_length2 + k);
}

float squareRoot(float x) {
  float inverse = inversesqrt(x);
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), inverse * 0.5, rough);
  return isnan(root) && x >= 0.0 ? x : root;
}

float divide_2(float a, float b) {
  float scale = abs(b) > 2.1267648e+37 ? 0.0625 : 1.0;
  precise float top = a * scale;
  precise float bottom = b * scale;
  precise float inverse = 1.0 / bottom;
  precise float rough = top * inverse;
  precise float corrected = fma(fma(-rough, bottom, top), inverse, rough);
  return (floatBitsToUint(corrected) & 0x7f800000u) != 0x7f800000u ? corrected : rough;
}

float user_f_at_2(int i, int j, int k) {
  return uint(i) >= uint(user_f_length0) || uint(j) >= uint(user_f_length1) || uint(k) >= uint(user_f_length2) ? uintBitsToFloat(0x7fc00000u) : user_f_element((i * user_f_length1 + j) * user_f_length2 + k);
}

float user_relax(float user_stress, float user_equilibrium) {
  precise float value = fma(user_rate, user_equilibrium - user_stress, user_stress);
  return value;
}

void kernel() {
  int user_x = threadX;
  int user_y = threadY;
  int user_width = outputX;
  int user_height = outputY;
  float user_diameter = divide(float(user_height), 4.1);
  user_radius = user_diameter * 0.5;
  user_px = fma(-2.0, user_diameter, float(user_x) + 0.5);
  user_py = fma(-2.0, user_diameter, float(user_y) + 0.5);
  precise float user_next_0 = hidden(0.0);
  precise float user_next_1 = hidden(0.0);
  precise float user_next_2 = hidden(0.0);
  precise float user_next_3 = hidden(0.0);
  precise float user_next_4 = hidden(0.0);
  precise float user_next_5 = hidden(0.0);
  precise float user_next_6 = hidden(0.0);
  precise float user_next_7 = hidden(0.0);
  precise float user_next_8 = hidden(0.0);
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
  precise float value = 10.4 * float(user_width);
  precise float value_2 = 1.5707964 * minimum(divide(user_step, value), 1.0);
  vec2 both = sineCosine(value_2);
  precise float user_inflow = 0.08 * power2(both.x);
  precise float user_forceX = hidden(0.0);
  precise float user_forceY = hidden(0.0);
  float user_outgoing = user_f_at(user_y, user_x, 0);
  bool user_isSolid_result = false;
  bool value_3 = false;
  float user_x_2 = 0.0;
  float user_y_2 = 0.0;
  float user_radius_2 = 0.0;
  precise float user_b = 0.0;
  precise float user_c = 0.0;
  precise float user_crossing_result = 0.0;
  float value_4 = 0.0;
  precise float user_d = 0.0;
  if (user_y - 0 >= user_height) {
    user_next_0 = user_outgoing;
  } else {
    precise float value_5 = user_px + hidden(-0.0);
    precise float value_6 = user_py + hidden(-0.0);
    precise float value_7 = power2(value_5) + power2(value_6);
    precise float value_8 = user_radius * user_radius;
    user_isSolid_result = isLess(value_7, value_8);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -0.0, user_x_2 * -0.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_9 = fma(user_b, user_b, -(0.0 * user_c));
      precise float value_10 = -user_b - squareRoot(max(value_9, 0.0));
      user_crossing_result = divide(value_10, hidden(0.0));
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_11 = 0.0;
      if (isLess(user_d, 1.0)) {
        value_11 = fma(1.0 - user_d, user_f_at(user_y + 0, user_x + 0, 0), user_d * user_outgoing);
      } else {
        precise float value_12 = fma(user_d + hidden(-1.0), user_f_at(user_y, user_x, 0), user_outgoing);
        value_11 = divide_2(value_12, user_d);
      }
      user_next_0 = value_11;
      user_forceX = fma(hidden(-0.0), user_outgoing + user_next_0, hidden(0.0));
      user_forceY = fma(hidden(-0.0), user_outgoing + user_next_0, hidden(0.0));
    } else {
      user_next_0 = user_f_at(user_y - 0, min(user_x - 0, user_width - 1), 0);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 3);
  float user_across = 0.0;
  if (user_y - 0 >= user_height) {
    user_next_1 = user_outgoing;
  } else if (user_x - 1 < 0) {
    precise float value_13 = float(user_y) + 0.5 - 0.0;
    user_across = divide(value_13, float(user_height));
    user_next_1 = fma(4.0 * user_inflow * user_across, 1.0 - user_across, user_outgoing);
  } else {
    precise float value_14 = user_px + -1.0;
    precise float value_15 = user_py + hidden(-0.0);
    precise float value_16 = power2(value_14) + power2(value_15);
    precise float value_17 = user_radius * user_radius;
    user_isSolid_result = isLess(value_16, value_17);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -0.0, user_x_2 * -1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_18 = fma(user_b, user_b, -(1.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_18, 0.0))) * 1.0;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_19 = 0.0;
      if (user_d < 1.0) {
        value_19 = fma(1.0 - user_d, user_f_at_2(user_y + 0, user_x + 1, 3), user_d * user_outgoing);
      } else {
        precise float value_20 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 1), user_outgoing);
        value_19 = divide(value_20, user_d);
      }
      user_next_1 = value_19;
      user_forceX = fma(-1.0, user_outgoing + user_next_1, user_forceX);
      user_forceY = fma(hidden(-0.0), user_outgoing + user_next_1, user_forceY);
    } else {
      user_next_1 = user_f_at_2(user_y - 0, min(user_x - 1, user_width - 1), 1);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 4);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_2 = user_outgoing;
  } else {
    precise float value_21 = user_px + hidden(-0.0);
    precise float value_22 = user_py + -1.0;
    precise float value_23 = power2(value_21) + power2(value_22);
    precise float value_24 = user_radius * user_radius;
    user_isSolid_result = isLess(value_23, value_24);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -1.0, user_x_2 * -0.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_25 = fma(user_b, user_b, -(1.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_25, 0.0))) * 1.0;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_26 = 0.0;
      if (user_d < 1.0) {
        value_26 = fma(1.0 - user_d, user_f_at_2(user_y + 1, user_x + 0, 4), user_d * user_outgoing);
      } else {
        precise float value_27 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 2), user_outgoing);
        value_26 = divide(value_27, user_d);
      }
      user_next_2 = value_26;
      user_forceX = fma(hidden(-0.0), user_outgoing + user_next_2, user_forceX);
      user_forceY = fma(-1.0, user_outgoing + user_next_2, user_forceY);
    } else {
      user_next_2 = user_f_at_2(user_y - 1, min(user_x - 0, user_width - 1), 2);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 1);
  if (user_y - 0 >= user_height) {
    user_next_3 = user_outgoing;
  } else {
    precise float value_28 = user_px + 1.0;
    precise float value_29 = user_py + hidden(-0.0);
    precise float value_30 = power2(value_28) + power2(value_29);
    precise float value_31 = user_radius * user_radius;
    user_isSolid_result = isLess(value_30, value_31);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -0.0, user_x_2 * 1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_32 = fma(user_b, user_b, -(1.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_32, 0.0))) * 1.0;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_33 = 0.0;
      if (user_d < 1.0) {
        value_33 = fma(1.0 - user_d, user_f_at_2(user_y + 0, user_x + -1, 1), user_d * user_outgoing);
      } else {
        precise float value_34 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 3), user_outgoing);
        value_33 = divide(value_34, user_d);
      }
      user_next_3 = value_33;
      user_forceX = fma(1.0, user_outgoing + user_next_3, user_forceX);
      user_forceY = fma(hidden(-0.0), user_outgoing + user_next_3, user_forceY);
    } else {
      user_next_3 = user_f_at_2(user_y - 0, min(user_x - -1, user_width - 1), 3);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 2);
  if (user_y - -1 >= user_height) {
    user_next_4 = user_outgoing;
  } else {
    precise float value_35 = user_px + hidden(-0.0);
    precise float value_36 = user_py + 1.0;
    precise float value_37 = power2(value_35) + power2(value_36);
    precise float value_38 = user_radius * user_radius;
    user_isSolid_result = isLess(value_37, value_38);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, 1.0, user_x_2 * -0.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_39 = fma(user_b, user_b, -(1.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_39, 0.0))) * 1.0;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_40 = 0.0;
      if (user_d < 1.0) {
        value_40 = fma(1.0 - user_d, user_f_at_2(user_y + -1, user_x + 0, 2), user_d * user_outgoing);
      } else {
        precise float value_41 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 4), user_outgoing);
        value_40 = divide(value_41, user_d);
      }
      user_next_4 = value_40;
      user_forceX = fma(hidden(-0.0), user_outgoing + user_next_4, user_forceX);
      user_forceY = fma(1.0, user_outgoing + user_next_4, user_forceY);
    } else {
      user_next_4 = user_f_at_2(user_y - -1, min(user_x - 0, user_width - 1), 4);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 7);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_5 = user_outgoing;
  } else if (user_x - 1 < 0) {
    precise float value_42 = float(user_y) + 0.5 - 0.5;
    user_across = divide(value_42, float(user_height));
    user_next_5 = fma(1.0 * user_inflow * user_across, 1.0 - user_across, user_outgoing);
  } else {
    precise float value_43 = user_px + -1.0;
    precise float value_44 = user_py + -1.0;
    precise float value_45 = power2(value_43) + power2(value_44);
    precise float value_46 = user_radius * user_radius;
    user_isSolid_result = isLess(value_45, value_46);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -1.0, user_x_2 * -1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_47 = fma(user_b, user_b, -(2.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_47, 0.0))) * 0.5;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_48 = 0.0;
      if (user_d < 1.0) {
        value_48 = fma(1.0 - user_d, user_f_at_2(user_y + 1, user_x + 1, 7), user_d * user_outgoing);
      } else {
        precise float value_49 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 5), user_outgoing);
        value_48 = divide(value_49, user_d);
      }
      user_next_5 = value_48;
      user_forceX = fma(-1.0, user_outgoing + user_next_5, user_forceX);
      user_forceY = fma(-1.0, user_outgoing + user_next_5, user_forceY);
    } else {
      user_next_5 = user_f_at_2(user_y - 1, min(user_x - 1, user_width - 1), 5);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 8);
  if (user_y - 1 < 0 || user_y - 1 >= user_height) {
    user_next_6 = user_outgoing;
  } else {
    precise float value_50 = user_px + 1.0;
    precise float value_51 = user_py + -1.0;
    precise float value_52 = power2(value_50) + power2(value_51);
    precise float value_53 = user_radius * user_radius;
    user_isSolid_result = isLess(value_52, value_53);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, -1.0, user_x_2 * 1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_54 = fma(user_b, user_b, -(2.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_54, 0.0))) * 0.5;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_55 = 0.0;
      if (user_d < 1.0) {
        value_55 = fma(1.0 - user_d, user_f_at_2(user_y + 1, user_x + -1, 8), user_d * user_outgoing);
      } else {
        precise float value_56 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 6), user_outgoing);
        value_55 = divide(value_56, user_d);
      }
      user_next_6 = value_55;
      user_forceX = fma(1.0, user_outgoing + user_next_6, user_forceX);
      user_forceY = fma(-1.0, user_outgoing + user_next_6, user_forceY);
    } else {
      user_next_6 = user_f_at_2(user_y - 1, min(user_x - -1, user_width - 1), 6);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 5);
  if (user_y - -1 >= user_height) {
    user_next_7 = user_outgoing;
  } else {
    precise float value_57 = user_px + 1.0;
    precise float value_58 = user_py + 1.0;
    precise float value_59 = power2(value_57) + power2(value_58);
    precise float value_60 = user_radius * user_radius;
    user_isSolid_result = isLess(value_59, value_60);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, 1.0, user_x_2 * 1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_61 = fma(user_b, user_b, -(2.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_61, 0.0))) * 0.5;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_62 = 0.0;
      if (user_d < 1.0) {
        value_62 = fma(1.0 - user_d, user_f_at_2(user_y + -1, user_x + -1, 5), user_d * user_outgoing);
      } else {
        precise float value_63 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 7), user_outgoing);
        value_62 = divide(value_63, user_d);
      }
      user_next_7 = value_62;
      user_forceX = fma(1.0, user_outgoing + user_next_7, user_forceX);
      user_forceY = fma(1.0, user_outgoing + user_next_7, user_forceY);
    } else {
      user_next_7 = user_f_at_2(user_y - -1, min(user_x - -1, user_width - 1), 7);
    }
  }
  user_outgoing = user_f_at_2(user_y, user_x, 6);
  if (user_y - -1 >= user_height) {
    user_next_8 = user_outgoing;
  } else if (user_x - 1 < 0) {
    precise float value_64 = float(user_y) + 0.5 - -0.5;
    user_across = divide(value_64, float(user_height));
    user_next_8 = fma(1.0 * user_inflow * user_across, 1.0 - user_across, user_outgoing);
  } else {
    precise float value_65 = user_px + -1.0;
    precise float value_66 = user_py + 1.0;
    precise float value_67 = power2(value_65) + power2(value_66);
    precise float value_68 = user_radius * user_radius;
    user_isSolid_result = isLess(value_67, value_68);
    value_3 = user_isSolid_result;
    if (value_3) {
      user_x_2 = user_px;
      user_y_2 = user_py;
      user_radius_2 = user_radius;
      user_b = fma(user_y_2, 1.0, user_x_2 * -1.0);
      user_c = fma(-user_radius_2, user_radius_2, fma(user_y_2, user_y_2, user_x_2 * user_x_2));
      precise float value_69 = fma(user_b, user_b, -(2.0 * user_c));
      user_crossing_result = (-user_b - squareRoot(max(value_69, 0.0))) * 0.5;
      value_4 = user_crossing_result;
      user_d = 2.0 * value_4;
      precise float value_70 = 0.0;
      if (user_d < 1.0) {
        value_70 = fma(1.0 - user_d, user_f_at_2(user_y + -1, user_x + 1, 6), user_d * user_outgoing);
      } else {
        precise float value_71 = fma(user_d + hidden(-1.0), user_f_at_2(user_y, user_x, 8), user_outgoing);
        value_70 = divide(value_71, user_d);
      }
      user_next_8 = value_70;
      user_forceX = fma(-1.0, user_outgoing + user_next_8, user_forceX);
      user_forceY = fma(1.0, user_outgoing + user_next_8, user_forceY);
    } else {
      user_next_8 = user_f_at_2(user_y - -1, min(user_x - 1, user_width - 1), 8);
    }
  }
  float user_total = user_next_0;
  float user_sum = user_total;
  float user_population = user_next_1;
  precise float user_function_result = user_sum + user_population;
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
  precise float user_u = user_next_1 - user_next_3 + user_next_5 - user_next_6 - user_next_7 + user_next_8;
  precise float user_v = user_next_2 - user_next_4 + user_next_5 + user_next_6 - user_next_7 - user_next_8;
  precise float user_diagonals = user_next_5 + user_next_6 + user_next_7 + user_next_8;
  precise float value_72 = 0.24 * user_diameter;
  precise float value_73 = 0.5 + divide_2(value_72, user_reynolds);
  user_rate = divide_2(1.0, value_73);
  precise float value_74 = user_next_1 + user_next_3 + user_diagonals - divide(user_density, 3.0);
  precise float value_75 = user_u * user_u;
  float user_xx = user_relax(value_74, value_75);
  precise float value_76 = user_next_2 + user_next_4 + user_diagonals - divide(user_density, 3.0);
  precise float value_77 = user_v * user_v;
  float user_yy = user_relax(value_76, value_77);
  precise float value_78 = user_next_5 - user_next_6 + user_next_7 - user_next_8;
  precise float value_79 = user_u * user_v;
  float user_xy = user_relax(value_78, value_79);
  precise float user_stress = fma(4.5, fma(hidden(0.0), user_yy, fma(hidden(0.0), user_xy, hidden(0.0) * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_0 = 0.44444445 * (fma(3.0, fma(hidden(0.0), user_v, hidden(0.0) * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(hidden(0.0), user_yy, fma(hidden(0.0), user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_1 = 0.11111111 * (fma(3.0, fma(hidden(0.0), user_v, 1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(hidden(0.0), user_xy, hidden(0.0) * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_2 = 0.11111111 * (fma(3.0, fma(1.0, user_v, hidden(0.0) * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(hidden(0.0), user_yy, fma(hidden(-0.0), user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_3 = 0.11111111 * (fma(3.0, fma(hidden(0.0), user_v, -1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(hidden(-0.0), user_xy, hidden(0.0) * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_4 = 0.11111111 * (fma(3.0, fma(-1.0, user_v, hidden(0.0) * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(2.0, user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_5 = 0.027777778 * (fma(3.0, fma(1.0, user_v, 1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(-2.0, user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_6 = 0.027777778 * (fma(3.0, fma(1.0, user_v, -1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(2.0, user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_7 = 0.027777778 * (fma(3.0, fma(-1.0, user_v, -1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  user_stress = fma(4.5, fma(1.0, user_yy, fma(-2.0, user_xy, 1.0 * user_xx)), -(1.5 * (user_xx + user_yy)));
  user_next_8 = 0.027777778 * (fma(3.0, fma(-1.0, user_v, 1.0 * user_u), user_x == user_width - 1 ? hidden(0.0) : user_density) + user_stress);
  precise float user_unit = 0.0032 * user_diameter;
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
  int cell = int(gl_FragCoord.y) * 16384 + int(gl_FragCoord.x);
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
