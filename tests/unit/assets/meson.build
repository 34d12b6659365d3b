assets_tests = files(
  'glbs.c',
  'images.c',
  'test_asc.c',
  'test_exr.c',
  'test_fill.c',
  'test_glb.c',
  'test_image.c',
  'test_mesh_ground.c',
  'test_model.c',
  'test_name_pattern.c',
  'test_png.c',
  'test_preview.c',
  'test_public_files.c',
  'test_raw.c',
)
unit_suites += {'assets': [assets_tests, [assets_dep]]}
