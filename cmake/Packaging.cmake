# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)

install(TARGETS reckon)
install(DIRECTORY deploy examples DESTINATION ${CMAKE_INSTALL_DATADIR}/reckon)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The binary writes its own completions, so that they cannot fall behind its flags.
function(reckon_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:reckon>]] completion ${shell} OUTPUT_FILE [[${script}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endfunction()
reckon_install_completion(bash bash-completion/completions reckon)
reckon_install_completion(zsh zsh/vendor-completions _reckon)
reckon_install_completion(fish fish/vendor_completions.d reckon.fish)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The reckon authors")
set(CPACK_PACKAGE_DESCRIPTION "Runs Kubeflow Workspaces, DevWorkspaces, Tensorboards and Tinkerbell Workflows, and can replay each decision.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
