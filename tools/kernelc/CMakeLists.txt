find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernelc_command ${sources})
set_target_properties(kernelc_command PROPERTIES OUTPUT_NAME kernelc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kernelc_target_defaults(kernelc_command)
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS KERNELC_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernelc_command
  PRIVATE kernelc::kernelc fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

foreach(host call wgsl webgl2)
  kernelc_embed_script(kernelc_command module/${host}.js)
endforeach()
