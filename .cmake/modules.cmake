set(GRIDLENS_SEPARATE "" CACHE STRING "Targets to compile a file at a time, for quick edits: gridlens_ui;sim_tests")

# Most of a file's compile time goes to the headers and templates that its neighbours need too, so a folder's files are
# compiled as one. That is why no two of them may give the same name to different things.
function(gridlens_compile_as_one target)
  if(NOT target IN_LIST GRIDLENS_SEPARATE)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endif()
endfunction()

# gridlens_module(NAME LIBRARY...): the .cpp files in this folder and below it, as the library gridlens_NAME. A folder
# below it that has a main.cpp is another program.
function(gridlens_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB programs */main.cpp)
  foreach(main ${programs})
    cmake_path(GET main PARENT_PATH program)
    file(GLOB its_sources ${program}/*.cpp)
    list(REMOVE_ITEM sources ${its_sources})
  endforeach()
  add_library(gridlens_${name} STATIC ${sources})
  gridlens_compile_as_one(gridlens_${name})
  target_include_directories(gridlens_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gridlens_${name} PUBLIC ${ARGN})
endfunction()

# gridlens_embed(TARGET SYMBOL FILE): links FILE's bytes into TARGET, as `extern "C" const char SYMBOL[]`
# followed by a zero byte, with their number in `extern "C" const unsigned long SYMBOL_size`.
function(gridlens_embed target symbol file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// ccache:disable, because the bytes that this object holds are not in its source.
#ifdef __wasm__  // its assembler has no .incbin, and compilers before GCC 15 have no #embed
#pragma clang diagnostic ignored "-Wc23-extensions"
extern "C" const unsigned char @symbol@[] = {
#embed "@file@" suffix(,)
    0};
extern "C" const unsigned long @symbol@_size = sizeof @symbol@ - 1;
#else
asm(R"(
    .pushsection .rodata
    .global @symbol@, @symbol@_size
    .balign 16
@symbol@:
    .incbin "@file@"
1:  .byte 0
    .balign 8
@symbol@_size:
    .quad 1b - @symbol@
    .popsection
)");
#endif
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

# gridlens_embed_table(TARGET HEADER FUNCTION NAMES FILES): embeds each file, and defines FUNCTION, which HEADER declares
# to give a map from their names to their bytes.
function(gridlens_embed_table target header function names files)
  foreach(name file IN ZIP_LISTS names files)
    string(MAKE_C_IDENTIFIER gridlens_${name} symbol)
    gridlens_embed(${target} ${symbol} ${file})
    string(APPEND declarations "extern \"C\" const char ${symbol}[];\nextern \"C\" const unsigned long ${symbol}_size;\n")
    string(APPEND entries "        {\"${name}\", {${symbol}, ${symbol}_size}},\n")
  endforeach()
  file(CONFIGURE OUTPUT table.cpp @ONLY CONTENT [[
#include "@header@"
@declarations@
const std::map<std::string_view, std::string_view>& @function@() {
    static const std::map<std::string_view, std::string_view> table = {
@entries@    };
    return table;
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/table.cpp)
endfunction()
