find_library(ICONV_LIBRARY iconv REQUIRED) # GNU's own, which needs no modules of the C library
find_library(UCHARDET_LIBRARY uchardet REQUIRED)
gridlens_module(platform gridlens_source Threads::Threads ${ICONV_LIBRARY} ${UCHARDET_LIBRARY})
# The core's libraries call system.cpp and do not link it, so the objects go first on a program's link line.
target_link_libraries(gridlens_platform INTERFACE $<TARGET_OBJECTS:gridlens_platform>)
