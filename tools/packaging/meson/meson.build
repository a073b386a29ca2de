# SPDX-License-Identifier: MIT
# inlay as a Meson subproject. The wrap's overlay calls project() and then enters this folder.
# It gives the dependencies that pkg-config has, built with the parent's compiler and flags.

fs = import('fs')
cc = meson.get_compiler('c')
top = '../../..'

version_parts = []
foreach line : fs.read(top / 'include/inlay/inlay.h').split('\n')
  foreach part : ['MAJOR', 'MINOR', 'PATCH']
    if line.startswith('#define IL_VERSION_' + part + ' ')
      version_parts += line.split()[2]
    endif
  endforeach
endforeach
version = '.'.join(version_parts)

# sources[NAME] is Kbuild's list inlay-NAME-objs: plain words, and $(addprefix).
sources = {}
foreach line : fs.read(top / 'Kbuild').replace('\\\n', ' ').split('\n')
  halves = line.split('#')[0].replace(':=', '+=').split('-objs +=')
  if halves.length() != 2 or not line.startswith('inlay-')
    continue
  endif
  name = halves[0].substring(6)
  paths = sources.get(name, [])
  folder = ''
  foreach word : halves[1].replace(',', ' ').replace(')', ' ) ').split()
    if word.endswith('.o')
      paths += top / folder + word.substring(0, -2) + '.c'
    elif word.endswith('/')
      folder = word
    elif word == ')'
      folder = ''
    elif word != '$(addprefix'
      error('Kbuild: cannot read \'@0@\' in inlay-@1@-objs'.format(word, name))
    endif
  endforeach
  sources += {name: paths}
endforeach

# The Makefile has the same flags, and says why. Some files set a macro before their first
# #include, which a unity build would defeat.
include = include_directories(top / 'include')
linux_probe = files('../linux_probe.c')
on_linux = cc.compiles(linux_probe, name: 'Linux with a C library')
threads = on_linux ? [dependency('threads')] : []
c_args = ['-D_GNU_SOURCE']
if on_linux
  c_args += ['-fno-semantic-interposition', '-fno-omit-frame-pointer']
endif
compiled = {
  'include_directories': include,
  'gnu_symbol_visibility': 'hidden',
  'override_options': ['c_std=c11', 'unity=off'],
}
linked = compiled + {
  'c_args': c_args,
  'version': version,
  'install': get_option('default_library') != 'static',
}
link_args = ['-Wl,-z,nodelete']
version_script = '-Wl,--version-script=' + meson.current_source_dir() / '../lib@0@.map'

if on_linux
  tls_args = ['-mtls-dialect=gnu2']
  if not cc.compiles(linux_probe, args: ['-DWANT_X86', tls_args], name: 'x86 TLS descriptors')
    tls_args = []
  endif
  # Only a target of its own gives one file a flag.
  exported_c = top / 'lib/slab/exported.c'
  exported = static_library('exported', exported_c, c_args: c_args + tls_args, pic: true,
    dependencies: threads, build_by_default: false, kwargs: compiled)
  hosted = []
  foreach path : sources['hosted']
    hosted += path == exported_c ? [] : path
  endforeach
  libinlay = library('inlay', sources['freestanding'], hosted,
    objects: exported.extract_all_objects(recursive: false), dependencies: threads,
    link_args: link_args + version_script.format('inlay'), link_depends: '../libinlay.map',
    kwargs: linked)
else
  libinlay = library('inlay', sources['freestanding'], kwargs: linked)
endif

inlay_dep = declare_dependency(link_with: libinlay, include_directories: include,
  dependencies: threads, version: version)
inlay_linux_dep = declare_dependency(dependencies: inlay_dep, version: version,
  include_directories: include_directories(top / 'include/inlay/compat'))
meson.override_dependency('inlay', inlay_dep)
meson.override_dependency('inlay-linux', inlay_linux_dep)

if not on_linux
  subdir_done()
endif

# The overlay may set inlay_sqlite: false leaves the store out, and true insists on it.
store = 'no-sqlite'
sqlite = []
if get_variable('inlay_sqlite', true)
  candidate = dependency('sqlite3', required: false)
  if not candidate.found()
    new_enough = false
  elif candidate.type_name() == 'internal'
    # The compiler cannot be asked about a subproject that is not built yet.
    new_enough = candidate.version().version_compare('>= 3.31')
  else
    new_enough = cc.compiles(files('../sqlite_probe.c'), dependencies: candidate,
      name: 'SQLite is new enough')
  endif
  if new_enough
    store = 'sqlite'
    sqlite = candidate
  elif is_variable('inlay_sqlite')
    error('SQLite 3.31 or later is needed, since inlay_sqlite is set')
  elif candidate.found()
    message('SQLite 3.31 or later is needed; building libinlay-world without its SQLite store')
  endif
endif

libinlay_world = library('inlay-world', sources['world'], sources['world-' + store],
  dependencies: [inlay_dep, sqlite], build_by_default: linked['install'], install_rpath: '$ORIGIN',
  link_args: link_args + version_script.format('inlay-world'),
  link_depends: '../libinlay-world.map', kwargs: linked)
inlay_world_dep = declare_dependency(link_with: libinlay_world, dependencies: inlay_dep,
  version: version)
meson.override_dependency('inlay-world', inlay_world_dep)
