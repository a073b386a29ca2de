# SPDX-License-Identifier: MIT
# inlay as part of another CMake project, through FetchContent or add_subdirectory(). It gives the
# targets of the installed package, built with that project's compiler and flags.
cmake_minimum_required(VERSION 3.18...3.25)

get_filename_component(top "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${top}/Kbuild" "${top}/include/inlay/inlay.h")

file(STRINGS "${top}/include/inlay/inlay.h" version
  REGEX "^#define IL_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(inlay VERSION ${version} LANGUAGES C)

# Sets `out` to the sources of Kbuild's list inlay-NAME-objs: plain words, and $(addprefix).
function(_inlay_sources out name)
  file(READ "${top}/Kbuild" text)
  string(REGEX REPLACE "\\\\\n" " " text "${text}")
  string(REGEX MATCHALL "\ninlay-${name}-objs [:+]=[^\n#]*" lines "${text}")
  list(TRANSFORM lines REPLACE "^[^=]*=" "")
  string(REGEX MATCHALL "[^ \t;,)]+|\\)" words "${lines}")
  set(sources "")
  set(folder "")
  foreach(word IN LISTS words)
    if(word MATCHES "^([a-z0-9_/]+)\\.o$")
      list(APPEND sources "${top}/${folder}${CMAKE_MATCH_1}.c")
    elseif(word MATCHES "^[a-z0-9_/]+/$")
      set(folder "${word}")
    elseif(word STREQUAL ")")
      set(folder "")
    elseif(NOT word STREQUAL "$(addprefix")
      message(FATAL_ERROR "Kbuild: cannot read '${word}' in inlay-${name}-objs")
    endif()
  endforeach()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# Sets `out` to whether the C file compiles. It is not linked, which a cross compiler may not manage.
function(_inlay_compiles out file)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(_inlay_compiled "${CMAKE_CURRENT_BINARY_DIR}/probe" "${file}" ${ARGN})
  set(${out} ${_inlay_compiled} PARENT_SCOPE)
endfunction()

# Adds the target libNAME, from those lists of Kbuild. The Makefile has the same flags, and says why.
function(_inlay_library name alias)
  set(target lib${name})
  if(inlay_USE_STATIC_LIBS)
    add_library(${target} STATIC)
  else()
    add_library(${target})
  endif()
  add_library(inlay::${alias} ALIAS ${target})
  foreach(part IN LISTS ARGN)
    _inlay_sources(sources ${part})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${top}/include>")
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Some files set a macro before their first #include, which a unity build would defeat.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    C_STANDARD 11 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  if(NOT on_linux)
    return()
  endif()

  target_compile_options(${target} PRIVATE
    -pthread -fno-semantic-interposition -fno-omit-frame-pointer)
  target_link_libraries(${target} PRIVATE -pthread)
  if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
    set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE ON)
  endif()
  set(map "${top}/tools/packaging/${target}.map")
  target_link_options(${target} PRIVATE "LINKER:-z,nodelete" "LINKER:--version-script=${map}")
  set_property(TARGET ${target} PROPERTY LINK_DEPENDS "${map}")
endfunction()

_inlay_compiles(on_linux "${top}/tools/packaging/linux_probe.c")
if(on_linux)
  _inlay_library(inlay inlay freestanding hosted)
else()
  _inlay_library(inlay inlay freestanding)
endif()

add_library(libinlay-linux INTERFACE)
add_library(inlay::linux ALIAS libinlay-linux)
target_include_directories(libinlay-linux INTERFACE
  "$<BUILD_INTERFACE:${top}/include/inlay/compat>")
target_link_libraries(libinlay-linux INTERFACE libinlay)

if(NOT on_linux)
  return()
endif()

_inlay_compiles(tls_descriptors "${top}/tools/packaging/linux_probe.c"
  COMPILE_DEFINITIONS -DWANT_X86 -mtls-dialect=gnu2)
if(tls_descriptors)
  set_property(SOURCE "${top}/lib/slab/exported.c" PROPERTY COMPILE_OPTIONS -mtls-dialect=gnu2)
endif()

# If the project has this target already, perhaps of its own making, that one serves.
if(DEFINED inlay_SQLITE AND NOT inlay_SQLITE)
  set(store no-sqlite)
elseif(TARGET SQLite::SQLite3 AND NOT SQLite3_FOUND)
  set(store sqlite)
else()
  set(store no-sqlite)
  find_package(SQLite3 QUIET)
  if(SQLite3_FOUND)
    _inlay_compiles(new_enough "${top}/tools/packaging/sqlite_probe.c"
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${SQLite3_INCLUDE_DIRS}")
  endif()
  if(SQLite3_FOUND AND new_enough)
    set(store sqlite)
  elseif(inlay_SQLITE)
    message(FATAL_ERROR "SQLite 3.31 or later is needed, since inlay_SQLITE is set")
  elseif(SQLite3_FOUND)
    message(NOTICE
      "SQLite 3.31 or later is needed; building libinlay-world without its SQLite store")
  endif()
endif()

_inlay_library(inlay-world world world world-${store})
target_link_libraries(libinlay-world PUBLIC libinlay)
if(store STREQUAL "sqlite")
  target_link_libraries(libinlay-world PRIVATE SQLite::SQLite3)
endif()
set_property(TARGET libinlay-world PROPERTY EXCLUDE_FROM_ALL ON)
set_property(TARGET libinlay-world APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
