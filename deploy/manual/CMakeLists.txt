# The man page and the completions are written from the program's own table of commands.
add_executable(write-manual main.cc completions.cc man_page.cc scene_keys.cc)
target_link_libraries(write-manual PRIVATE rasterd_cli nlohmann_json::nlohmann_json)
target_compile_definitions(write-manual PRIVATE RASTERD_VERSION="${PROJECT_VERSION}")

set(out ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT rasterd.1 rasterd.bash _rasterd rasterd.fish
                   COMMAND write-manual DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS rasterd.1 rasterd.bash _rasterd rasterd.fish)

install(FILES ${out}/rasterd.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT runtime)
rasterd_install_data(${out}/rasterd.bash bash-completion/completions RENAME rasterd)
rasterd_install_data(${out}/rasterd.fish fish/vendor_completions.d)
# Debian's zsh reads the first folder under /usr, and the second under /usr/local.
rasterd_install_data(${out}/_rasterd zsh/vendor-completions)
rasterd_install_data(${out}/_rasterd zsh/site-functions)
