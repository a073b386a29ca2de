# SPDX-License-Identifier: MIT
# A user's project. The tests choose the version that it asks for and the parts that it uses.
cmake_minimum_required(VERSION 3.13)
project(app C)

find_package(inlay ${WANT} REQUIRED COMPONENTS ${PARTS})
find_package(inlay REQUIRED) # as a subproject would

foreach(part inlay ${PARTS})
  add_executable(${part} ${part}.c)
  target_link_libraries(${part} PRIVATE inlay::${part})
endforeach()
