# How our own targets are compiled.

# Most of a C++ file's compile time goes to the library templates that its neighbours use too. So the sources of each
# folder are compiled as one unit, and the names in their anonymous namespaces must differ.
function(kernelc_unite_folders target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# The language level, the warnings and the unity build.
function(kernelc_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                         $<$<BOOL:${KERNELC_WARNINGS_AS_ERRORS}>:-Werror>)
  # When it optimises, GCC gives these two falsely, from inside std::string.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  if(KERNELC_UNITY_BUILD)
    # GCC takes each file of a unit for a header, and warns where a class there holds a file-local type.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    # Deferred to the end of the caller's CMakeLists.txt, when the target has all its sources.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL kernelc_unite_folders ${target})")
  endif()
endfunction()

# For a target of many units, which would each parse the same standard headers.
function(kernelc_precompile_headers target)
  target_precompile_headers(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp>)
endfunction()

# For a target with no loops over an array's data. -O3 takes twice as long to build it, for little gain.
function(kernelc_optimise_less target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
