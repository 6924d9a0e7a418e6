# What `cmake --install` leaves: the program, the viewer for its pages, its desktop entry and icon, the manual, and the
# notices of libraries and fonts.
set(GRIDLENS_PIXI "" CACHE FILEPATH "With pixi, an installation gets its own nvcc and libraries")
set(GRIDLENS_TOOLS "" CACHE PATH "The folder with the pixi.toml and pixi.lock of this build")

if(GRIDLENS_PIXI)
  set_target_properties(gridlens PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gridlens/runtime/lib"
                                            INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
else()
  set_target_properties(gridlens PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS gridlens DESTINATION bin)
install(DIRECTORY ${GRIDLENS_VIEWER_FOLDER}/ DESTINATION share/gridlens/viewer OPTIONAL)
install(FILES assets/icon.svg DESTINATION share/icons/hicolor/scalable/apps RENAME gridlens.svg)
install(DIRECTORY assets/licences/ DESTINATION share/licenses/gridlens)
install(FILES README.md DESTINATION share/doc/gridlens)
install(DIRECTORY docs DESTINATION share/doc/gridlens)

# A launcher knows neither the user's PATH nor a private prefix's icons, and --prefix is only known while installing.
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])\nset(pixi [[${GRIDLENS_PIXI}]])\nset(tools [[${GRIDLENS_TOOLS}]])")
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  set(icon "${prefix}/share/icons/hicolor/scalable/apps/gridlens.svg")
  string(REGEX REPLACE "([\"`$])" "\\\\\\\\\\1" program "${prefix}/bin/gridlens")
  string(REPLACE "%" "%%" program "${program}")
  set(entry "${prefix}/share/applications/gridlens.desktop")
  message(STATUS "Installing: $ENV{DESTDIR}${entry}")
  configure_file("${source}/.package/gridlens.desktop.in" "$ENV{DESTDIR}${entry}" @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${entry}")
  if(pixi)
    message(STATUS "Installing: nvcc and the libraries, in $ENV{DESTDIR}${prefix}/lib/gridlens")
    execute_process(COMMAND "${source}/.package/runtime" "${pixi}" "${tools}" "$ENV{DESTDIR}${prefix}/lib/gridlens"
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
]])
