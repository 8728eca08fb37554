struct Uniforms {
  user_board_length0: i32,
  user_board_length1: i32,
  outputX: i32,
  outputY: i32,
  firstX: i32,
  firstY: i32,
  hiddenZero: u32,
}

@group(0) @binding(2) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_board: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_result: array<f32>;

var<private> threadX: i32;
var<private> threadY: i32;
var<private> kernelResult: f32;

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isGreater(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a > b && ordered;
}

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_board_at(i: i32, j: i32) -> f32 {
  let nearest: f32 = user_board[i32(min(u32(i), u32(uniforms.user_board_length0 - 1))) * uniforms.user_board_length1 + i32(min(u32(j), u32(uniforms.user_board_length1 - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_board_length0) || u32(j) >= u32(uniforms.user_board_length1));
}

fn kernel() {
  let user_x: i32 = threadX;
  let user_y: i32 = threadY;
  let user_height: i32 = uniforms.user_board_length0;
  let user_width: i32 = uniforms.user_board_length1;
  var user_count: i32 = 0;
  for (var user_dy: i32 = -1; user_dy <= 1; user_dy++) {
    for (var user_dx: i32 = -1; user_dx <= 1; user_dx++) {
      if (isGreater(user_board[i32((u32(user_y + user_dy) + u32(user_height)) % u32(user_height)) * uniforms.user_board_length1 + i32((u32(user_x + user_dx) + u32(user_width)) % u32(user_width))], 0.5)) {
        user_count++;
      }
    }
  }
  kernelResult = f32(i32(user_count == 3 || (user_count == 4 && isGreater(user_board_at(user_y, user_x), 0.5))));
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
