formats_deps = [base_dep, models_dep, scene_dep, wind_dep, dependency('nettle'), dependency('spng')]

# OpenEXRCore, the C library of OpenEXR, came with version 3.1.
exr_dep = dependency(
  'OpenEXR',
  version: '>=3.1.5',
  required: get_option('exr'),
  method: 'pkg-config',
  include_type: 'system',
)

formats_lib = static_library(
  'formats',
  'asc.c',
  'detect.c',
  exr_dep.found() ? 'exr.c' : 'exr_absent.c',
  'fill.c',
  'glb.c',
  'glb_accessor.c',
  'glb_mesh.c',
  'glb_scene.c',
  'hgt.c',
  'image.c',
  'json_splice.c',
  'model_bake.c',
  'model_check.c',
  'model_cloth.c',
  'model_survey.c',
  'model_sway.c',
  'png.c',
  'preview.c',
  'preview_canvas.c',
  'preview_font.c',
  'preview_forms.c',
  'preview_ground.c',
  'preview_legend.c',
    'preview_thatch.c',
  'raw.c',
  'raw_layout.c',
  'source_apply.c',
  'source_lines.c',
  'source_read.c',
  'source_tile.c',
  'source_write.c',
  'standin_glb.c',
  dependencies: [formats_deps, exr_dep],
  kwargs: lib_settings,
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: formats_deps)
