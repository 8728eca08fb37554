find_package(nlohmann_json REQUIRED)
find_library(KERNELC_UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(KERNELC_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernelc_transpiler STATIC ${sources})
add_library(kernelc::transpiler ALIAS kernelc_transpiler)
set_target_properties(kernelc_transpiler PROPERTIES EXPORT_NAME transpiler)
kernelc_target_defaults(kernelc_transpiler)
kernelc_precompile_headers(kernelc_transpiler)
kernelc_optimise_less(kernelc_transpiler)
target_include_directories(kernelc_transpiler
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${KERNELC_UTF8PROC_INCLUDE_DIR})
target_link_libraries(kernelc_transpiler
  PRIVATE kernelc_grammar ${KERNELC_FMT} ${KERNELC_UTF8PROC_LIBRARY} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
kernelc_embed_bundle(kernelc_transpiler emit/hosts/webgl2_module.ts)
kernelc_embed_bundle(kernelc_transpiler emit/hosts/wgsl_module.ts)
foreach(name arrays bigints errors)
  kernelc_embed_script(kernelc_transpiler lower/prelude/${name}.js)
endforeach()
