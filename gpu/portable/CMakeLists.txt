gridlens_module(portable gridlens_base)
# The core's libraries call these definitions and do not link them, so the objects go first on a program's link line.
target_link_libraries(gridlens_portable INTERFACE $<TARGET_OBJECTS:gridlens_portable>)
