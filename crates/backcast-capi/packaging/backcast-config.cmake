# For find_package(backcast): the targets backcast::static and backcast::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
get_filename_component(_backcast_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET backcast::static)
  add_library(backcast::static STATIC IMPORTED)
  set_target_properties(backcast::static PROPERTIES
    IMPORTED_LOCATION "${_backcast_prefix}/lib/libbackcast_capi.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_backcast_prefix}/include"
    INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS};m")

  add_library(backcast::shared SHARED IMPORTED)
  set_target_properties(backcast::shared PROPERTIES
    IMPORTED_LOCATION "${_backcast_prefix}/lib/libbackcast_capi.so"
    IMPORTED_NO_SONAME TRUE
    INTERFACE_INCLUDE_DIRECTORIES "${_backcast_prefix}/include")
endif()
unset(_backcast_prefix)
