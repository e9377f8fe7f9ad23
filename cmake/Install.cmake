# Installing, the package for find_package(sold), and CPack's .deb and tarball.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Not under lib/<multiarch>, where a project that is cross-compiling would not look.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/sold)

install(TARGETS sold renamer EXPORT sold_programs)
install(TARGETS libsold EXPORT sold_library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sold TYPE INCLUDE)
install(FILES docs/sold.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/completion.bash RENAME sold
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md LICENSE TYPE DOC)
install(FILES src/runtime/LICENSE RENAME LICENSE.runtime TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN "*.md")

install(EXPORT sold_programs NAMESPACE sold:: FILE soldPrograms.cmake DESTINATION ${package_folder})
install(EXPORT sold_library NAMESPACE sold:: FILE soldLibrary.cmake DESTINATION ${package_folder})
write_basic_package_version_file(soldConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/soldConfig.cmake cmake/SoldMerge.cmake cmake/SoldInstall.cmake
              ${PROJECT_BINARY_DIR}/soldConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The sold maintainers")
set(CPACK_PACKAGE_VENDOR "The sold maintainers")
set(CPACK_PACKAGE_FILE_NAME sold-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/MergeForTarball.cmake)
set(CPACK_SOLD_BUILD_FOLDER ${PROJECT_BINARY_DIR})
include(CPack)
