# SPDX-License-Identifier: MIT
# A user's project that fetches inlay from URL, and builds a program for each of PARTS.
cmake_minimum_required(VERSION 3.18)
project(app C)

include(FetchContent)
FetchContent_Declare(inlay GIT_REPOSITORY "${URL}" GIT_TAG main SOURCE_SUBDIR tools/packaging/cmake)
FetchContent_MakeAvailable(inlay)

foreach(part ${PARTS})
  add_executable(${part} ${part}.c)
  target_link_libraries(${part} PRIVATE inlay::${part})
endforeach()
