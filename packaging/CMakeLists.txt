# What is installed beside the program, and the Debian package: cpack --config build/CPackConfig.cmake
set(manual ${CMAKE_CURRENT_BINARY_DIR}/p4span.1)
add_custom_command(OUTPUT ${manual} COMMAND p4span manual > ${manual} DEPENDS p4span)
add_custom_target(manual ALL DEPENDS ${manual})

install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES p4span.bash RENAME p4span DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES p4span.service DESTINATION lib/systemd/system)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/p4span)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The p4span project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded on first use, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libarchive13, libcsv3, libcurl4, libmicrohttpd12, libpcap0.8, libpq5, libsqlite3-0, libyaml-0-2")
include(CPack)
