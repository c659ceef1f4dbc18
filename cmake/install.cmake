# What `cmake --install` and CPack ship, besides the program and the driver, which have rules of their own.
# Every installed file finds the others by relative paths, so the whole can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
install(TARGETS lanewise EXPORT Lanewise)
install(FILES include/lanewise.h TYPE INCLUDE)
install(EXPORT Lanewise FILE LanewiseConfig.cmake NAMESPACE Lanewise:: DESTINATION ${package_dir})
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lanewise.pc.in lanewise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE NOTICE.md README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
string(REGEX MATCH "^[0-9]+" llvm_major ${LLVM_VERSION})
foreach(package llvm-${llvm_major}-dev libstdc++6 libxxhash-dev spirv-headers libvulkan-dev libshaderc-dev
                glslang-dev spirv-tools)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices
          RENAME ${package}.txt OPTIONAL)
endforeach()
# Debian's notices refer to these texts rather than repeat them.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices OPTIONAL)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME lanewise)
  set(CPACK_PACKAGE_CONTACT "The Lanewise contributors")
  set(CPACK_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
  include(CPack)
endif()
