find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)
find_program(NODE_PROGRAM node REQUIRED)

# One Catch2 executable, NAME_tests, from every .cpp file under tests/NAME. Further arguments are its libraries.
function(kernelc_add_suite name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  kernelc_target_defaults(${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name}_tests PRIVATE KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE Catch2::Catch2WithMain fmt::fmt Threads::Threads ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 1200)
endfunction()

# The conformance cases through the command. Further arguments go to the runner.
function(kernelc_add_conformance name)
  add_test(NAME conformance.${name}
           COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run.js
                   --kernelc $<TARGET_FILE:kernelc_command> ${ARGN})
  set_tests_properties(conformance.${name} PROPERTIES LABELS conformance TIMEOUT 1200 PROCESSORS 2)
endfunction()

kernelc_add_suite(transpiler kernelc::transpiler)
if(TARGET transpiler_tests)
  target_include_directories(transpiler_tests PRIVATE ${PROJECT_SOURCE_DIR}/transpiler)
endif()

if(TARGET kernelc::formats)
  kernelc_add_suite(formats kernelc::formats)
endif()

if(TARGET kernelc::kernelc)
  kernelc_add_suite(runtime kernelc::kernelc)
  if(TARGET runtime_tests)
    target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  endif()
endif()

if(TARGET kernelc_command)
  kernelc_add_suite(command kernelc::formats)
  if(TARGET command_tests)
    target_compile_definitions(command_tests PRIVATE KERNELC_COMMAND="$<TARGET_FILE:kernelc_command>")
    add_dependencies(command_tests kernelc_command)
  endif()

  foreach(backend fragment compute)
    foreach(tune off always)
      kernelc_add_conformance(${backend}.tune_${tune} --backend ${backend} --tune ${tune})
    endforeach()
  endforeach()
endif()
