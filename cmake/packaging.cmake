# What `cmake --install` installs, and the packages of `cpack`.
include(GNUInstallDirs)

# The binary writes these from its catalogue.
set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(TARGET gbench POST_BUILD
  COMMAND gbench reference --format man > gbench.1
  COMMAND gzip -9nf gbench.1
  COMMAND gbench completion bash > gbench
  COMMAND gbench completion zsh > _gbench
  COMMAND gbench completion fish > gbench.fish
  WORKING_DIRECTORY "${generated}")

set(data "${CMAKE_INSTALL_DATAROOTDIR}")
install(TARGETS gbench)
install(FILES "${generated}/gbench.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${generated}/gbench" DESTINATION "${data}/bash-completion/completions")
install(FILES "${generated}/gbench.fish" DESTINATION "${data}/fish/vendor_completions.d")
# Debian's zsh looks only in the second below /usr; other prefixes and systems use the first.
install(FILES "${generated}/_gbench" DESTINATION "${data}/zsh/site-functions")
install(FILES "${generated}/_gbench" DESTINATION "${data}/zsh/vendor-completions")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/kernels" DESTINATION "${data}/gbench"
        PATTERN ".*" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" TYPE DOC)

# Every package carries the licences of all that any configuration puts into the binary.
set(notices "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/NOTICE")
install(FILES ${notices} TYPE DOC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/licenses" TYPE DOC)

# Debian expects them in one file, which is also the only one that its minimal images keep.
file(GLOB licenses CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/licenses/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${notices} ${licenses})
file(WRITE "${generated}/copyright" "")
foreach(file IN LISTS notices licenses)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${file}")
  file(READ "${file}" text)
  file(APPEND "${generated}/copyright" "==== ${name} ====\n\n${text}\n")
endforeach()
install(FILES "${generated}/copyright" TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gbench project")
set(CPACK_PACKAGE_DESCRIPTION "STREAM, weather stencils, histograms and launch latency on OpenMP,
CUDA and HIP, swept over ranges into tables and CSV. Every result is verified.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps finds the linked libraries. CPU kernels are compiled where they run, by g++, which
# brings OpenMP. A GPU's driver and toolkit are loaded only if they are there.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS g++)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-numba, python3-numpy")
include(CPack)
