foreach(name blur heat volume)
  add_executable(${name}_example ${name}.cpp)
  set_target_properties(${name}_example PROPERTIES OUTPUT_NAME ${name})
  kernelc_target_defaults(${name}_example)
  target_link_libraries(${name}_example PRIVATE kernelc::kernelc)
endforeach()

# `cmake --build build --target page` fills build/examples/page with the playground, which any static server can serve.
if(TARGET kernelc_page)
  add_custom_target(page ALL
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/page page
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/kernels page/kernels
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/docs/gallery/spheres.png page/photo.png
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/package/dist/kernelc.mjs page
    VERBATIM)
  add_dependencies(page kernelc_page)
endif()

# `cmake --build build --target module_example` fills build/examples/module with a site that holds no compiler.
set(compile_kernels kernelc_command compile module/kernels.js --size scatter=240,160)
add_custom_target(module_example
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/module module
  COMMAND ${compile_kernels} --target wgsl -o module/kernels.wgsl.mjs
  COMMAND ${compile_kernels} --target webgl2 -o module/kernels.webgl2.mjs
  VERBATIM)
