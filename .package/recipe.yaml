# The conda package, for rattler-build. `./run package` builds it.
package:
  name: gridlens
  version: ${{ env.get("GRIDLENS_VERSION") }}

source:
  - path: ..
  # `./run package` has built the viewer. It is the same for every system, and Emscripten needs two environments.
  - path: ../build/share/gridlens/viewer
    target_directory: viewer
    use_gitignore: false

build:
  script:
    - cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=
      -DCMAKE_PREFIX_PATH="$PREFIX;$BUILD_PREFIX" -DCUDAToolkit_ROOT="$BUILD_PREFIX" -DBUILD_TESTING=OFF
      -DGRIDLENS_VIEWER_FOLDER="$PWD/viewer"
    - cmake --build package-build --parallel $CPU_COUNT
    - cmake --install package-build --strip

requirements:
  build:
    - gxx_linux-64 15.3.*
    - sysroot_linux-64 2.28.*
    - cmake >=3.25
    - ninja
    - cuda-version 13.0.*
    - cuda-nvcc 13.0.*
    - cuda-cudart-dev
    - cuda-driver-dev
    # Both are linked into the program.
    - font-inter 4.1.*
    - font-ttf-source-code-pro 2.038.*
  host:
    - imgui 1.92.3.*
    - glfw 3.5.*
    - glad 0.1.36.*
    - libgl-devel
    - libegl-devel
    - libopengl-devel
    - libvulkan-headers
    - cairo 1.18.*
    - freetype
    - fontconfig
    - zlib
    - libpng 1.6.*
    - libjpeg-turbo 3.*
    - giflib 6.1.*
    - libiconv
    - uchardet 0.0.8.*
    - libdwarf-dev 2.1.*
    - icu
    - xxhash 0.8.*
    - tomlplusplus 3.3.*
    - nlohmann_json 3.12.*
    - cli11 2.7.*
    - fmt 12.2.*
  run:
    - cuda-version 13.0.*
    - cuda-nvcc 13.0.*
    - cuda-cudart-dev
    - libcurand-dev # only for the headers of its device functions
    - gxx_linux-64 15.* # the newest that this nvcc takes
    - imgui 1.92.3.*
    - glad 0.1.36.*
    - uchardet 0.0.8.*
    - libdwarf 2.1.*
    - xclip

tests:
  - script:
      - gridlens inspect vector-add
      - gridlens capture "$PREFIX/share/doc/gridlens/docs/examples/prog.cu"
      - gridlens figure matrix-add -o figure.pdf
      - gridlens page matrix-add -o page.html
  - package_contents:
      bin: [gridlens]
      files:
        - share/applications/gridlens.desktop
        - share/gridlens/viewer/viewer.wasm
        - share/icons/hicolor/scalable/apps/gridlens.svg
        - share/licenses/gridlens/README.md
        - share/licenses/gridlens/imgui.txt
        - share/licenses/gridlens/Inter.txt
        - share/licenses/gridlens/SourceCodePro.txt

about:
  summary: Shows which CUDA thread touches which element, with or without a GPU
