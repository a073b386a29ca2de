# SPDX-License-Identifier: MIT
# A user's project that has inlay as a wrap, and builds a program for each part that it is given.
project('app', 'c')

foreach part : get_option('parts')
  executable(part, part + '.c', dependencies: dependency(
    part == 'inlay' ? part : 'inlay-' + part, version: '>= 1.0'))
endforeach
