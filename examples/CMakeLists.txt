foreach(name blur heat volume)
  add_executable(${name}_example ${name}.cpp)
  set_target_properties(${name}_example PROPERTIES OUTPUT_NAME ${name})
  kernelc_target_defaults(${name}_example)
  target_link_libraries(${name}_example PRIVATE kernelc::kernelc)
endforeach()

# `cmake --build build --target page` fills build/examples/page with a site that any static server can serve.
set(kernel ${PROJECT_SOURCE_DIR}/kernels/mandelbrot.js)
add_custom_target(page
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/page page
  COMMAND kernelc_command compile ${kernel} --target wgsl -o page/mandelbrot.wgsl.mjs
  COMMAND kernelc_command compile ${kernel} --target webgl2 -o page/mandelbrot.webgl2.mjs
  VERBATIM)

# `cmake --build build --target module_example` fills build/examples/module with a site that holds no compiler.
set(compile_kernels kernelc_command compile module/kernels.js --size scatter=240,160)
add_custom_target(module_example
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/module module
  COMMAND ${compile_kernels} --target wgsl -o module/kernels.wgsl.mjs
  COMMAND ${compile_kernels} --target webgl2 -o module/kernels.webgl2.mjs
  VERBATIM)
