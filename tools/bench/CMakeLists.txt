find_package(nlohmann_json REQUIRED)

add_executable(kernelc_probe probe.cpp race.cpp)
set_target_properties(kernelc_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kernelc_target_defaults(kernelc_probe)
target_link_libraries(kernelc_probe PRIVATE kernelc_command_line ${KERNELC_FMT} nlohmann_json::nlohmann_json)
