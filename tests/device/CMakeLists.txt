# One at a time: some keep a GPU busy for many seconds, and OpenGL has been seen to fail beside several of them.
set(test_properties RESOURCE_LOCK gpu)
gridlens_tests(device gridlens_device gridlens_sim gridlens_cli gridlens_render glfw)
target_compile_definitions(device_tests PRIVATE GLFW_INCLUDE_NONE)
