struct Uniforms {
  user_step: f32,
  user_u_length0: i32,
  user_u_length1: i32,
  user_v_length0: i32,
  user_v_length1: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(4) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_v: array<f32>;
@group(0) @binding(1) var<storage, read> user_u: array<f32>;
@group(0) @binding(2) var<storage, read_write> out_u: array<f32>;
@group(0) @binding(3) var<storage, read_write> out_v: array<f32>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> user_x: i32;
var<private> user_y: i32;
var<private> kernelResult_u: f32;
var<private> kernelResult_v: f32;
var<private> user_left: i32;
var<private> user_right: i32;
var<private> user_below: i32;
var<private> user_above: i32;

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isEqual(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a == b && ordered;
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_v_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_v[i32(min(u32(i), u32(uniforms.user_v_length0 - 1))) * uniforms.user_v_length1 + i32(min(u32(j), u32(uniforms.user_v_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_v_length0) || u32(j) >= u32(uniforms.user_v_length1));
}

fn isGreater(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a > b && ordered;
}

fn user_u_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_u[i32(min(u32(i), u32(uniforms.user_u_length0 - 1))) * uniforms.user_u_length1 + i32(min(u32(j), u32(uniforms.user_u_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_u_length0) || u32(j) >= u32(uniforms.user_u_length1));
}

fn hidden(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | uniforms.hiddenZero);
}

fn user_laplacian() -> f32 {
  return hidden(user_u_at(user_y, user_left) + user_u_at(user_y, user_right) + user_u_at(user_below, user_x) + user_u_at(user_above, user_x)) + hidden(-(4.0 * user_u_at(user_y, user_x)));
}

fn user_laplacian_2() -> f32 {
  return hidden(user_v_at(user_y, user_left) + user_v_at(user_y, user_right) + user_v_at(user_below, user_x) + user_v_at(user_above, user_x)) + hidden(-(4.0 * user_v_at(user_y, user_x)));
}

fn kernel() {
  user_x = threadX;
  user_y = threadY;
  if (isEqual(uniforms.user_step, 0.0)) {
    kernelResult_u = 1.0;
    kernelResult_v = select(0.0, 0.5, isGreater(user_v_at(user_y & -8, user_x & -8), 0.98));
    return;
  }
  user_left = select(user_x - 1, uniforms.outputX - 1, user_x == 0);
  user_right = select(user_x + 1, 0, user_x == uniforms.outputX - 1);
  user_below = select(user_y - 1, uniforms.outputY - 1, user_y == 0);
  user_above = select(user_y + 1, 0, user_y == uniforms.outputY - 1);
  let user_made: f32 = user_u_at(user_y, user_x) * user_v_at(user_y, user_x) * user_v_at(user_y, user_x);
  kernelResult_u = hidden(user_u_at(user_y, user_x) + 0.2 * user_laplacian()) + hidden(-user_made) + 0.037 * (1.0 + hidden(-user_u_at(user_y, user_x)));
  kernelResult_v = hidden(user_v_at(user_y, user_x) + 0.1 * user_laplacian_2() + user_made) + hidden(-(0.097 * user_v_at(user_y, user_x)));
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
  let cell: i32 = y * uniforms.outputX + x;
  out_u[cell] = kernelResult_u;
  out_v[cell] = kernelResult_v;
}
