# Makes the JavaScript file NAME.js a string literal, which the target includes as "NAME.js.inc". Its imports and
# exports go, so that several can be joined into one module.
function(kernelc_embed_script target path)
  get_filename_component(name ${path} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX REPLACE "^import [^\n]*\n" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"js(@text@)js\"" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
