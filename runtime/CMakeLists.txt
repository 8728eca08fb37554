find_package(Threads REQUIRED)

# glad's loader opens libEGL at run time, so nothing links to GL.
# NVIDIA names only EGL_EXT_device_base, which stands for device enumeration and device query together.
find_program(KERNELC_GLAD glad DOC "glad 2, from Debian's python3-glad" REQUIRED)
set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
set(glad_sources ${glad_dir}/src/egl.c ${glad_dir}/src/gl.c)
set(glad_files ${glad_sources} ${glad_dir}/include/glad/egl.h ${glad_dir}/include/glad/gl.h)
add_custom_command(
  OUTPUT ${glad_files}
  COMMAND ${KERNELC_GLAD} --quiet --reproducible --merge --api gl:core=4.5,gles2=3.0,egl=1.5
          --extensions EGL_EXT_device_base,EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device,GL_ARB_sparse_buffer,GL_KHR_shader_subgroup,GL_NV_shader_atomic_float,GL_NV_shader_atomic_float64,GL_KHR_parallel_shader_compile,GL_ARB_robustness,GL_EXT_robustness,GL_KHR_robustness
          --out-path ${glad_dir} c --loader --mx
  # A static library hides nothing, so these symbols would clash with those of a host's own glad.
  COMMAND sed -i -E [[s/\b(gladLoad|glad_egl|GLAD_EGL_)/kernelc_&/g]] ${glad_files}
  COMMENT "Generating the GL and EGL loader"
  VERBATIM)
set_source_files_properties(${glad_sources} PROPERTIES COMPILE_OPTIONS -w)

file(GLOB sources CONFIGURE_DEPENDS arrays/*.cpp collectives/*.cpp device/*.cpp distributed/*.cpp gl/*.cpp platform/*.cpp
     run/*.cpp shaders/*.cpp tuning/*.cpp)
list(FILTER sources EXCLUDE REGEX "/host_array\\.cpp$")
add_library(kernelc_runtime STATIC ${sources} ${glad_sources})
set_source_files_properties(run/load.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(kernelc::kernelc ALIAS kernelc_runtime)
set_target_properties(kernelc_runtime PROPERTIES EXPORT_NAME kernelc)
kernelc_target_defaults(kernelc_runtime)
kernelc_precompile_headers(kernelc_runtime)
target_include_directories(kernelc_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(kernelc_runtime SYSTEM PRIVATE ${glad_dir}/include)
target_link_libraries(kernelc_runtime
  PUBLIC kernelc::transpiler kernelc::formats
  PRIVATE ${KERNELC_FMT} Threads::Threads ${CMAKE_DL_LIBS})
kernelc_embed_script(kernelc_runtime collectives/library.js)
target_compile_definitions(kernelc_runtime PRIVATE KERNELC_VERSION="${PROJECT_VERSION}")

# The webgpu back end needs wgpu-native's headers to build, and opens its library only when it is asked for.
set(KERNELC_WGPU_PREFIX "" CACHE PATH "Where wgpu-native 27 is installed")
option(KERNELC_REQUIRE_WEBGPU "Fail unless the webgpu back end can be built" OFF)
set(wgpu_prefixes ${KERNELC_WGPU_PREFIX} $ENV{KERNELC_WGPU_PREFIX} $ENV{CONDA_PREFIX} ${PROJECT_BINARY_DIR}/wgpu)
find_path(KERNELC_WGPU_INCLUDE wgpu.h HINTS ${wgpu_prefixes} PATH_SUFFIXES include include/webgpu)
find_library(KERNELC_WGPU_LIBRARY libwgpu_native.so HINTS ${wgpu_prefixes} PATH_SUFFIXES lib)
if(KERNELC_WGPU_INCLUDE)
  set(KERNELC_HAS_WEBGPU ON CACHE INTERNAL "")
  target_sources(kernelc_runtime PRIVATE webgpu/api.cpp webgpu/connection.cpp webgpu/webgpu.cpp)
  target_include_directories(kernelc_runtime SYSTEM PRIVATE ${KERNELC_WGPU_INCLUDE})
  target_compile_definitions(kernelc_runtime PRIVATE
    KERNELC_WGPU_DEFAULT_LIBRARY="$<IF:$<BOOL:${KERNELC_WGPU_LIBRARY}>,${KERNELC_WGPU_LIBRARY},libwgpu_native.so>")
elseif(KERNELC_REQUIRE_WEBGPU)
  message(FATAL_ERROR "wgpu-native's headers were not found; set KERNELC_WGPU_PREFIX")
else()
  set(KERNELC_HAS_WEBGPU OFF CACHE INTERNAL "")
  message(STATUS "wgpu-native's headers were not found, so there is no webgpu back end; see KERNELC_WGPU_PREFIX")
  target_sources(kernelc_runtime PRIVATE webgpu/absent.cpp)
endif()
