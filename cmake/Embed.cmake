# Both functions make the JavaScript file NAME.js a string literal, which the target includes as "NAME.js.inc".

# Embeds the file as it stands.
function(kernelc_embed_script target path)
  get_filename_component(name ${path} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"js(@text@)js\"" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# Embeds one ES module that holds the file and all that it imports from its own folder.
function(kernelc_embed_bundle target path)
  find_program(KERNELC_ESBUILD esbuild DOC "esbuild, from Debian's package of that name" REQUIRED)
  get_filename_component(name ${path} NAME)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR}/${path} DIRECTORY)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${folder}/*.js ${folder}/*.ts)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${KERNELC_ESBUILD} ${name} --bundle --format=esm --log-level=warning --outfile=${output}
            "--banner:js=R\"js(" "--footer:js=)js\""
    WORKING_DIRECTORY ${folder}  # The bundle names each file by its path from here.
    DEPENDS ${scripts}
    COMMENT "Bundling ${path}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
