# What is installed beside the program, and the Debian package: cpack --config build/CPackConfig.cmake
set(manual ${CMAKE_CURRENT_BINARY_DIR}/p4span.1)
add_custom_command(OUTPUT ${manual} COMMAND p4span manual > ${manual} DEPENDS p4span)
add_custom_target(manual ALL DEPENDS ${manual})

install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES p4span.bash RENAME p4span DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/p4span PATTERN __pycache__ EXCLUDE)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The manual and the examples link to each other as they do in a checkout.
function(install_link folder target)
  cmake_path(GET target FILENAME name)
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY ${folder})
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()
install_link(${CMAKE_INSTALL_DOCDIR} ${CMAKE_INSTALL_DATADIR}/p4span/examples)
install_link(${CMAKE_INSTALL_DATADIR}/p4span ${CMAKE_INSTALL_DOCDIR}/docs)

# The unit names the program by its full path, which --prefix can change as late as this.
set(unit ${CMAKE_CURRENT_BINARY_DIR}/p4span.service)
install(CODE "
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  cmake_path(APPEND prefix [[${CMAKE_INSTALL_BINDIR}]] p4span OUTPUT_VARIABLE program)
  configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/p4span.service.in]] [[${unit}]] @ONLY)")
install(FILES ${unit} DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The p4span project")
set(CPACK_STRIP_FILES ON)
# Otherwise the install scripts take the staging folder for the prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded on first use, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libarchive13, libcsv3, libcurl4, libmicrohttpd12, libpcap0.8, libpq5, libsqlite3-0, libyaml-0-2")
include(CPack)
