find_package(imgui REQUIRED)
gridlens_module(ui gridlens_platform gridlens_document gridlens_batch gridlens_editor gridlens_explore gridlens_cairo gridlens_page_file gridlens_render imgui::imgui glfw)
target_compile_definitions(gridlens_ui PUBLIC GLFW_INCLUDE_NONE)

find_program(GRIDLENS_XCLIP xclip)
target_compile_definitions(gridlens_ui PRIVATE GRIDLENS_XCLIP="${GRIDLENS_XCLIP}")
