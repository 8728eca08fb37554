struct Uniforms {
  user_image_length0: i32,
  user_image_length1: i32,
  user_image_length2: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(2) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_image: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_result: array<f32>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> kernelResult: f32;

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_image_at(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_image[(i32(min(u32(i), u32(uniforms.user_image_length0 - 1))) * uniforms.user_image_length1 + i32(min(u32(j), u32(uniforms.user_image_length1 - 1)))) * uniforms.user_image_length2 + k];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_image_length0) || u32(j) >= u32(uniforms.user_image_length1));
}

fn user_image_at_2(i: i32, j: i32, k: i32) -> f32 {
  let nearest: f32 = user_image[(i32(min(u32(i), u32(uniforms.user_image_length0 - 1))) * uniforms.user_image_length1 + i32(min(u32(j), u32(uniforms.user_image_length1 - 1)))) * uniforms.user_image_length2 + i32(min(u32(k), u32(uniforms.user_image_length2 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_image_length0) || u32(j) >= u32(uniforms.user_image_length1) || u32(k) >= u32(uniforms.user_image_length2));
}

fn user_brightness(user_dx: i32, user_dy: i32) -> f32 {
  let user_pixel_at: i32 = threadY + user_dy;
  let user_pixel_at_2: i32 = threadX + user_dx;
  return 0.2126 * user_image_at(user_pixel_at, user_pixel_at_2, 0) + 0.7152 * user_image_at_2(user_pixel_at, user_pixel_at_2, 1) + 0.0722 * user_image_at_2(user_pixel_at, user_pixel_at_2, 2);
}

fn squareRoot(x: f32) -> f32 {
  let root: f32 = sqrt(x);
  let whole: f32 = floor(root + 0.5);
  return select(root, whole, whole * whole == hidden(x));
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn hypotenuse(x: f32, y: f32) -> f32 {
  var sum: f32 = y * y + x * x;
  var length: f32 = squareRoot(sum);
  if (bitcast<u32>(sum) - 0x0d800000u > 0x64000000u) {
    let isLarge: bool = bitcast<u32>(sum) > 0x3f800000u;
    let scale: f32 = select(1.2089258e+24, 8.271806e-25, isLarge);
    let isNumber: bool = !isNan(x);
    let isInfinite: bool = (bitcast<u32>(x) & 0x7f800000u) == 0x7f800000u && isNumber;
    let scaled: f32 = hidden(x * scale);
    let isNumber_2: bool = !isNan(y);
    let isInfinite_2: bool = (bitcast<u32>(y) & 0x7f800000u) == 0x7f800000u && isNumber_2;
    let scaled_2: f32 = hidden(y * scale);
    sum = scaled_2 * scaled_2 + scaled * scaled;
    var factor: f32 = select(8.271806e-25, 1.2089258e+24, isLarge);
    if (bitcast<u32>(sum) < 8388608u) {
      sum = 1.0;
      factor = 0.0;
    }
    if (isInfinite || isInfinite_2) {
      sum = 1.0;
      factor = fromBits(0x7f800000u);
    }
    length = squareRoot(sum) * factor;
  }
  return length;
}

fn kernel() {
  var user_across: f32 = hidden(0.0);
  var user_up: f32 = hidden(0.0);
  for (var user_d: i32 = -1; user_d <= 1; user_d++) {
    let user_weight: i32 = select(1, 2, user_d == 0);
    user_across += hidden(f32(user_weight)) * (hidden(user_brightness(1, user_d)) + hidden(-user_brightness(-1, user_d)));
    user_up += hidden(f32(user_weight)) * (hidden(user_brightness(user_d, 1)) + hidden(-user_brightness(user_d, -1)));
  }
  kernelResult = hypotenuse(user_across, user_up);
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) globalId: vec3<u32>) {
  let x: i32 = uniforms.firstX + i32(globalId.x);
  let y: i32 = uniforms.firstY + i32(globalId.y);
  if (x >= uniforms.outputX || y >= uniforms.outputY) {
    return;
  }
  threadX = x;
  threadY = y;
  kernel();
  out_result[y * uniforms.outputX + x] = kernelResult;
}
