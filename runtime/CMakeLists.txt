find_package(Threads REQUIRED)

# glad's loader opens libEGL at run time, so nothing links to GL.
find_program(KERNELC_GLAD glad DOC "glad 2, from Debian's python3-glad" REQUIRED)
set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
set(glad_sources ${glad_dir}/src/egl.c ${glad_dir}/src/gl.c)
add_custom_command(
  OUTPUT ${glad_sources} ${glad_dir}/include/glad/egl.h ${glad_dir}/include/glad/gl.h
  COMMAND ${KERNELC_GLAD} --quiet --reproducible --merge --api gl:core=4.5,gles2=3.0,egl=1.5
          --extensions EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device,GL_KHR_shader_subgroup
          --out-path ${glad_dir} c --loader --mx
  COMMENT "Generating the GL and EGL loader"
  VERBATIM)
set_source_files_properties(${glad_sources} PROPERTIES COMPILE_OPTIONS -w)

file(GLOB sources CONFIGURE_DEPENDS *.cpp core/*.cpp gl/*.cpp)
list(FILTER sources EXCLUDE REGEX "/host_array\\.cpp$")
add_library(kernelc_runtime STATIC ${sources} ${glad_sources})
add_library(kernelc::kernelc ALIAS kernelc_runtime)
set_target_properties(kernelc_runtime PROPERTIES EXPORT_NAME kernelc)
kernelc_target_defaults(kernelc_runtime)
target_include_directories(kernelc_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(kernelc_runtime SYSTEM PRIVATE ${glad_dir}/include)
target_link_libraries(kernelc_runtime
  PUBLIC kernelc::transpiler $<TARGET_NAME_IF_EXISTS:kernelc_formats>
  PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
