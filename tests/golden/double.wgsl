struct Uniforms {
  user_data_length: i32,
  outputX: i32,
  firstX: i32,
  hiddenZero: u32,
}

@group(0) @binding(2) var<uniform> uniforms: Uniforms;

@group(0) @binding(0) var<storage, read> user_data: array<f32>;
@group(0) @binding(1) var<storage, read_write> out_result: array<f32>;

var<private> threadX: i32;
var<private> kernelResult: f32;

fn fromBits(bits: u32) -> f32 {
  return bitcast<f32>(bits | uniforms.hiddenZero);
}

fn user_data_at(i: i32) -> f32 {
  let nearest: f32 = user_data[i32(min(u32(i), u32(uniforms.user_data_length - 1)))];
  return select(nearest, fromBits(0x7fc00000u), u32(i) >= u32(uniforms.user_data_length));
}

fn isNan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isLess(a: f32, b: f32) -> bool {
  let ordered: bool = !isNan(a);
  return a < b && ordered;
}

fn kernel() {
  if (isLess(user_data_at(threadX), 0.0)) {
    kernelResult = 0.0;
    return;
  }
  kernelResult = user_data_at(threadX) * 2.0;
}

@compute @workgroup_size(256, 1)
fn main(@builtin(global_invocation_id) globalId: vec3<u32>) {
  let x: i32 = uniforms.firstX + i32(globalId.x);
  if (x >= uniforms.outputX) {
    return;
  }
  threadX = x;
  kernel();
  out_result[x] = kernelResult;
}
