find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# All but main() is a library, so that a test can run many command lines in one process.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(kernelc_command_line STATIC ${sources})
kernelc_target_defaults(kernelc_command_line)
target_compile_definitions(kernelc_command_line PRIVATE KERNELC_VERSION="${PROJECT_VERSION}")
# CLI11 takes longer to optimise than all the rest, and only reads the command line.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(kernelc_command_line INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kernelc_command_line
  PUBLIC kernelc::kernelc PRIVATE ${KERNELC_FMT} CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)

add_executable(kernelc_command main.cpp)
set_target_properties(kernelc_command PROPERTIES OUTPUT_NAME kernelc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kernelc_target_defaults(kernelc_command)
target_link_libraries(kernelc_command PRIVATE kernelc_command_line)

# Under mpirun it opens libkernelc_mpi.so, which is built beside it and installed with the libraries.
include(GNUInstallDirs)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(kernelc_command PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/${to_libraries})
if(TARGET kernelc_mpi)
  add_dependencies(kernelc_command kernelc_mpi)
endif()
