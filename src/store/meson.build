store_deps = [dependency('sqlite3', version: '>=3.35'), dependency('libzstd'), dependency('threads')]
store_lib = static_library(
  'store',
  'backup.c',
  'contents.c',
  'db.c',
  'edit_log.c',
  'effects.c',
  'files.c',
  'folder.c',
  'intents.c',
  'library_file.c',
  'model_rows.c',
  'replies.c',
  'scene_file.c',
  'sql.c',
  'vfs.c',
  'wind_file.c',
  dependencies: [field_dep, store_deps],
  kwargs: lib_settings,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: field_dep)
