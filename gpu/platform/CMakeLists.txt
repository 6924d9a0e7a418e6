gridlens_module(platform gridlens_base Threads::Threads)
# The core's libraries call system.cpp and do not link it, so the objects go first on a program's link line.
target_link_libraries(gridlens_platform INTERFACE $<TARGET_OBJECTS:gridlens_platform>)
