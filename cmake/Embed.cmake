# Both functions make a script FILE a string literal, which the target includes as "FILE.inc".

# Embeds the file as it stands.
function(kernelc_embed_script target path)
  get_filename_component(name ${path} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"js(@text@)js\"" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# Embeds one statement that holds the file and all that it imports from under its own folder. It declares a single name,
# `host`, which has the file's exports. It is minified for the pages that load it, and since C++ promises a literal only
# 65,536 characters.
function(kernelc_embed_bundle target path)
  find_program(KERNELC_ESBUILD esbuild DOC "esbuild, from Debian's package of that name" REQUIRED)
  get_filename_component(name ${path} NAME)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR}/${path} DIRECTORY)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${folder}/*.ts)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${KERNELC_ESBUILD} ${name} --bundle --format=iife --global-name=host --minify --log-level=warning
            --outfile=${output} "--banner:js=R\"js(" "--footer:js=)js\""
    WORKING_DIRECTORY ${folder}
    DEPENDS ${scripts}
    COMMENT "Bundling ${path}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
