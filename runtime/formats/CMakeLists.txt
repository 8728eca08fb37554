find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(KERNELC_CSV_LIBRARY csv REQUIRED)
find_path(KERNELC_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(KERNELC_MINIZIP_LIBRARY minizip REQUIRED)
find_path(KERNELC_MINIZIP_INCLUDE_DIR minizip/unzip.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernelc_formats STATIC ${sources} ../arrays/host_array.cpp)
add_library(kernelc::formats ALIAS kernelc_formats)
set_target_properties(kernelc_formats PROPERTIES EXPORT_NAME formats)
kernelc_target_defaults(kernelc_formats)
target_include_directories(kernelc_formats
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  PRIVATE ${KERNELC_CSV_INCLUDE_DIR} ${KERNELC_MINIZIP_INCLUDE_DIR} ${KERNELC_UTF8PROC_INCLUDE_DIR})
target_link_libraries(kernelc_formats
  PUBLIC kernelc::transpiler
  PRIVATE ${KERNELC_FMT} PNG::PNG JPEG::JPEG ${KERNELC_CSV_LIBRARY} ${KERNELC_MINIZIP_LIBRARY} ${KERNELC_UTF8PROC_LIBRARY}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
