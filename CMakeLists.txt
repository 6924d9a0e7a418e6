cmake_minimum_required(VERSION 3.25)
project(Gridlens VERSION 0.1.0 LANGUAGES CXX)
include(CTest)
include(.cmake/modules.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
endif()
# The simulator must round each PTX instruction on its own, so the host compiler may not fuse them.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -Werror=switch -ffp-contract=off)
# A sixth of GCC's time on units this large goes to collecting its own garbage.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)

# GoogleTest would cache -pthread, which a second configure adds to every command, so that all is built again.
set(THREADS_HAVE_PTHREAD_ARG OFF)

set(GRIDLENS_HOST_COMPILER ${CMAKE_CXX_COMPILER} CACHE FILEPATH "The C++ compiler that nvcc uses")

option(GRIDLENS_CORE_ONLY "Build only the core. GRIDLENS_LESSON_PACK must then be that of a whole build" OFF)
set(GRIDLENS_LESSON_PACK ${PROJECT_BINARY_DIR}/lessons.ptx CACHE FILEPATH "The PTX of the lessons' kernels")
set(GRIDLENS_VIEWER_FOLDER ${PROJECT_SOURCE_DIR}/build/share/gridlens/viewer CACHE PATH "Where `./run viewer` leaves the viewer")

# Each folder is one target. tests/layers says which may use which.
# The core is everything from PTX to a list of marks. It needs no CUDA toolkit, GL, Cairo, threads or POSIX.
set(core_folders gpu/base gpu/launch gpu/ptx gpu/record gpu/check gpu/source gpu/sim gpu/explain gpu/findings gpu/model
                 gpu/measure gpu/flow gpu/capture/format app/resources app/scene app/run app/guess app/picture
                 app/views app/explore app/course app/figure app/page app/viewer)
set(desktop_folders gpu/platform gpu/compile gpu/device gpu/timing gpu/capture/standin gpu/capture/server
                    app/figure_file app/scene_file app/precompile app/native app/document app/batch app/editor app/cairo
                    app/page_file app/render app/ui app/cli app/main)

if(EMSCRIPTEN)
  include(.cmake/wasm.cmake)
else()
  find_package(fmt REQUIRED)
  find_package(tomlplusplus REQUIRED)
endif()
set(folders ${core_folders} gpu/portable)
if(NOT GRIDLENS_CORE_ONLY)
  find_package(CUDAToolkit 13 REQUIRED)
  find_package(Threads REQUIRED)
  find_package(glad REQUIRED)
  find_package(glfw3 REQUIRED)
  list(APPEND folders ${desktop_folders})
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()

if(EMSCRIPTEN)
  include(.cmake/viewer.cmake)
elseif(NOT GRIDLENS_CORE_ONLY)
  include(.cmake/install.cmake)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
