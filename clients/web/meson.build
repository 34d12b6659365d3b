# The editor's files, for the daemon to embed. There are none with -Dweb=disabled.
web_files = []
node = find_program('node', version: '>=18.18', required: get_option('web'))
npm = find_program('npm', required: get_option('web'))
if node.found() and npm.found() and has_wasm
  web = custom_target(
    'web',
    input: ['build.js', wasm[0], 'bundling.js', 'index.html', 'icon.svg', 'package-lock.json'],
    output: ['editor.js', 'editor.css', 'index.html', 'icon.svg', 'spinifex.wasm', 'three.js.txt'],
    depfile: 'editor.d',
    command: [node, '@INPUT0@', '@OUTDIR@', '@INPUT1@'],
    install: true,
    install_dir: [false, false, false, false, false, licence_dir],
  )
  web_files = [web[0], web[1], web[2], web[3], web[4]]
endif
