# The driver holds its own copy of the library, so that it exports nothing but Vulkan's entry points.
find_path(LANEWISE_VULKAN_INCLUDE vulkan/vk_icd.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(vulkan_lanewise SHARED ${sources} ${objects})
add_library(Lanewise::vulkan ALIAS vulkan_lanewise)
target_include_directories(vulkan_lanewise SYSTEM PRIVATE ${LANEWISE_VULKAN_INCLUDE})
target_compile_definitions(vulkan_lanewise PRIVATE LWVK_MAJOR=${PROJECT_VERSION_MAJOR}
                           LWVK_MINOR=${PROJECT_VERSION_MINOR} LWVK_PATCH=${PROJECT_VERSION_PATCH})
# Vulkan fixes the signatures, and many of their parameters mean nothing on a CPU.
target_compile_options(vulkan_lanewise PRIVATE -Wno-unused-parameter)
target_link_libraries(vulkan_lanewise PRIVATE ${libraries})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(vulkan_lanewise PRIVATE -static-libstdc++ LINKER:--version-script=${exports},-Bsymbolic)
set_target_properties(vulkan_lanewise PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})

# The loader takes a relative path from the manifest's folder, so a build or an installation can be moved.
set(folder .)
configure_file(icd.json.in ${PROJECT_BINARY_DIR}/lanewise_icd.json @ONLY)

if(LANEWISE_INSTALL)
  file(RELATIVE_PATH folder ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/icd.d ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(icd.json.in installed/lanewise_icd.json @ONLY)
  install(TARGETS vulkan_lanewise)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/lanewise_icd.json DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/icd.d)
endif()
