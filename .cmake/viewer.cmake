# The viewer that `gridlens page` puts into every page: the module, its Worker, the front end and their notices.
find_program(ESBUILD esbuild REQUIRED)

add_executable(viewer_module app/viewer/worker/main.cpp)
target_link_libraries(viewer_module PRIVATE gridlens_viewer gridlens_portable)
target_link_options(viewer_module PRIVATE --no-entry -sMODULARIZE -sEXPORT_NAME=createCore -sENVIRONMENT=worker
                    -sFILESYSTEM=0 -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=HEAPU8)

set(notices Inter SourceCodePro emscripten musl llvm fmt tomlplusplus nlohmann_json xxhash stb_truetype icu)
list(TRANSFORM notices REPLACE ".+" "${PROJECT_SOURCE_DIR}/assets/licences/\\0.txt" OUTPUT_VARIABLE notice_files)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${notice_files})
set(text "This page holds code or fonts from each of the following.\n")
foreach(name file IN ZIP_LISTS notices notice_files)
  file(READ ${file} notice)
  string(APPEND text "\n==== ${name} ====\n\n${notice}")
endforeach()
file(CONFIGURE OUTPUT licences.txt @ONLY CONTENT "@text@")

set(web ${PROJECT_SOURCE_DIR}/app/web)
set(out ${GRIDLENS_VIEWER_FOLDER})
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/*)
add_custom_command(
  OUTPUT ${out}/viewer.wasm ${out}/worker.js ${out}/viewer.js ${out}/viewer.css ${out}/licences.txt
  DEPENDS viewer_module ${web_sources} ${PROJECT_BINARY_DIR}/licences.txt
  COMMAND ${ESBUILD} viewer=${web}/main.ts viewer=${web}/style.css worker=${web}/worker.ts --outdir=web
          --bundle --format=iife --minify --target=es2022 --log-level=warning
  COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
  COMMAND ${CMAKE_COMMAND} -E cat $<TARGET_FILE:viewer_module> web/worker.js > worker.js
  COMMAND ${CMAKE_COMMAND} -E copy worker.js web/viewer.js web/viewer.css licences.txt ${out}
  COMMAND ${CMAKE_COMMAND} -E copy bin/viewer_module.wasm ${out}/viewer.wasm
  COMMENT "Bundling the viewer"
  VERBATIM)
add_custom_target(viewer DEPENDS ${out}/viewer.wasm)
