# Sets `archive` to the static library that users link, and `archive_target` to the target that makes it.
#
# Cargo's archive also exports Rust's runtime. On ELF platforms that has weak definitions of `cbrt`, `sqrt`, `fmod` and
# others, which a linker meets before the C library's. So the members are linked into one object, in which only
# backcast's symbols stay global. install.sh does the same.
#
# objcopy also drops the section groups, or the linker would discard ours for another Rust library's of the same name,
# and the embedded bitcode, which linker plugins cannot read once it is joined.
if(WIN32 OR APPLE)
  # There Rust leaves out the maths that the C library has.
  set(archive "${built}/${static}")
  set(archive_target backcast_cargo)
  return()
endif()
if(NOT CMAKE_OBJCOPY)
  message(FATAL_ERROR "backcast's static library needs objcopy, which was not found. Install binutils, or set CMAKE_OBJCOPY.")
endif()

set(archive "${PROJECT_BINARY_DIR}/lib/${static}")
set(archive_target backcast_archive)
set(object "${PROJECT_BINARY_DIR}/${name}.o")
# Other flags, such as a sanitizer's, would link their runtime into the object.
string(REGEX MATCH "-m(32|64)" word_size "${CMAKE_C_FLAGS}")
add_custom_command(OUTPUT "${archive}"
  COMMAND "${CMAKE_C_COMPILER}" ${word_size} -r -nostdlib -o "${object}" -Wl,--whole-archive "${built}/${static}"
  COMMAND "${CMAKE_OBJCOPY}" "@${crate}/packaging/objcopy-options.txt" "${object}"
  COMMAND "${CMAKE_COMMAND}" -E remove "${archive}"
  COMMAND "${CMAKE_AR}" rcs "${archive}" "${object}"
  DEPENDS "${built}/${static}" "${crate}/packaging/objcopy-options.txt"
  VERBATIM)
add_custom_target(backcast_archive ALL DEPENDS "${archive}")
add_dependencies(backcast_archive backcast_cargo)
