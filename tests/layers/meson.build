# The rules about which folder may call the system.
test(
  'layer-symbols',
  find_program('symbols.sh'),
  args: [find_program('nm').full_path(), meson.project_source_root(), meson.project_build_root()],
  depends: daemon,
)
test('layer-headers', find_program('headers.sh'), args: meson.project_source_root())
