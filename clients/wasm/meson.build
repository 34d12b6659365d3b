# spinifex.wasm, for the web client. Its compiler and libraries are not those of the rest of the
# build, so a script makes it.
wasm_sources = files('host.c', 'run.c', 'selection.c')
wasm_script = files('build.sh')
wasm = []
if not get_option('web').disabled()
  wasm_check = run_command(wasm_script, '--check', check: false)
  if wasm_check.returncode() == 0
    wasm = custom_target(
      'wasm',
      output: ['spinifex.wasm', 'spinifex.wasm.txt'],
      depfile: 'spinifex.wasm.d',
      depend_files: [
        wasm_sources,
        files('host.h', 'imports.txt', 'run.h', 'selection.h'),
        files('../../scripts/lib/core-libraries.sh', '../../scripts/lib/sources.txt'),
        files('../../scripts/single-file.py'),
      ],
      command: [wasm_script, '@OUTDIR@'],
      install: true,
      install_dir: [false, licence_dir],
    )
  elif get_option('web').enabled()
    error('The web editor cannot be built. ' + wasm_check.stderr())
  else
    warning('The web editor is left out. ' + wasm_check.stderr())
  endif
endif
has_wasm = not get_option('web').disabled() and wasm_check.returncode() == 0

# Only WebAssembly and the single file use these. This has them checked with the rest of the C.
if get_option('tests').enabled()
  static_library(
    'wasm-sources',
    wasm_sources,
    '../../src/platform/no_system.c',
    dependencies: dependency('libcjson'),
    include_directories: include_directories('../../src', '../c/include'),
  )
endif
