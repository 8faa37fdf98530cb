set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rasterd authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "renders 3D models and JSON scenes on the CPU")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Dependencies on shared libraries are read from the programs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(same_rasterd "rasterd (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME rasterd)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
    "The command and the service, a systemd unit, and thumbnails for file managers.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS rasterd-gpu)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm)

set(CPACK_DEBIAN_GPU_PACKAGE_NAME rasterd-gpu)
set(CPACK_DEBIAN_GPU_DESCRIPTION "The worker that draws a scene through EGL, for comparison.")
set(CPACK_DEBIAN_GPU_PACKAGE_DEPENDS ${same_rasterd})
set(CPACK_DEBIAN_GPU_PACKAGE_RECOMMENDS "libegl-mesa0, libgl1-mesa-dri")

set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-rasterd)
set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
set(CPACK_DEBIAN_PYTHON_DESCRIPTION "The Python module, and a client of the service.")
set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS "python${RASTERD_PYTHON_VERSION}, python3-numpy")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME librasterd-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The renderer as a static library, with a CMake package.")
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS ${same_rasterd}
       libbz2-dev libdeflate-dev libdraco-dev libfmt-dev libhwy-dev libjpeg-dev libmeshoptimizer-dev
       libpugixml-dev libtbb-dev libtiff-dev libutf8proc-dev libwebp-dev nlohmann-json3-dev pkgconf
       zlib1g-dev)

include(CPack)
