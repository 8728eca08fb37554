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

# The hosts of exported modules become string literals. They are joined into one module, so their imports and
# exports go.
foreach(host call wgsl webgl2)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS module/${host}.js)
  file(READ module/${host}.js text)
  string(REGEX REPLACE "^import [^\n]*\n" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  file(CONFIGURE OUTPUT module/${host}.js.inc CONTENT "R\"js(@text@)js\"" @ONLY)
endforeach()
target_include_directories(kernelc_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
