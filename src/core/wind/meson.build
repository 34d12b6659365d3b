gust_texture = custom_target(
  output: 'gust_texture.c',
  command: executable(
    'gust-texture-make',
    'texture_make.c',
    'texture_recipe.c',
    native: true,
    dependencies: meson.get_compiler('c', native: true).find_library('m', required: false),
    override_options: ['b_sanitize=none'],
    kwargs: lib_settings,
  ),
  capture: true,
)

wind_lib = static_library(
  'wind',
  'air_velocity.c',
  'document.c',
  'eased_value.c',
  'event.c',
  'fields.c',
  'gusts.c',
  'trail_map.c',
  'wind.c',
  'wind_at_time.c',
  'wind_clock.c',
  gust_texture,
  dependencies: base_dep,
  kwargs: lib_settings,
)
wind_dep = declare_dependency(link_with: wind_lib, dependencies: base_dep)
