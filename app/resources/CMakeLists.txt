gridlens_module(resources gridlens_base)
if(NOT EMSCRIPTEN)
  find_path(STB_TRUETYPE_INCLUDE_DIR imstb_truetype.h REQUIRED NO_CMAKE_FIND_ROOT_PATH) # one header, from Dear ImGui's package
  target_include_directories(gridlens_resources SYSTEM PRIVATE ${STB_TRUETYPE_INCLUDE_DIR})
endif()

file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/shaders/* ${PROJECT_SOURCE_DIR}/assets/*.toml ${PROJECT_SOURCE_DIR}/assets/*.png
     ${PROJECT_SOURCE_DIR}/assets/lessons/*.toml)
if(EMSCRIPTEN) # A page carries the lessons that its author chose, and their solutions only on request.
  list(FILTER names EXCLUDE REGEX "^shaders/|^assets/lessons/|\\.png$")
endif()
list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
foreach(font Inter-Regular Inter-SemiBold SourceCodePro-Regular SourceCodePro-Bold)
  find_file(GRIDLENS_FONT_${font} ${font}.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH
            PATH_SUFFIXES fonts share/fonts share/fonts/truetype share/fonts/truetype/inter share/fonts/TTF)
  list(APPEND names fonts/${font}.ttf)
  list(APPEND files ${GRIDLENS_FONT_${font}})
endforeach()

gridlens_embed_table(gridlens_resources app/resources/resources.h gridlens::resources::files "${names}" "${files}")
