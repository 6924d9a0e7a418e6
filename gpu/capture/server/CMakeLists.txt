find_package(PkgConfig REQUIRED)
pkg_check_modules(libdwarf REQUIRED IMPORTED_TARGET libdwarf)
gridlens_module(capture_server gridlens_platform gridlens_compile gridlens_measure gridlens_capture_format)
target_link_libraries(gridlens_capture_server PRIVATE gridlens_error_table PkgConfig::libdwarf)
add_dependencies(gridlens_capture_server gridlens_standin)
gridlens_embed(gridlens_capture_server gridlens_standin_library ${PROJECT_BINARY_DIR}/gpu/capture/standin/libgridlens_standin.a)

set(include ${PROJECT_SOURCE_DIR}/gpu/capture/standin/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/*)
list(TRANSFORM headers PREPEND ${include}/ OUTPUT_VARIABLE files)
gridlens_embed_table(gridlens_capture_server gpu/capture/server/standin_headers.h gridlens::capture::standin_headers
                     "${headers}" "${files}")
