# No folder here uses another. Each may use calls, and all that those may.
handlers_deps = [calls_dep, assets_dep, queries_dep]
handlers = []
foreach group, sources : {
  'library': [
    'library/biomes.c',
    'library/model_uses.c',
    'library/models.c',
    'library/sample_plot.c',
    'library/versions.c',
  ],
  'scenes': [
    'scenes/edits.c',
    'scenes/heightmaps.c',
    'scenes/import_objects.c',
    'scenes/objects_and_history.c',
    'scenes/regenerate.c',
    'scenes/scenes.c',
    'scenes/source.c',
    'scenes/terrain_and_density.c',
    'scenes/trash.c',
  ],
  'plants': [
    'plants/bins.c',
    'plants/explain.c',
    'plants/exports.c',
    'plants/instances.c',
    'plants/looks.c',
    'plants/manifests.c',
    'plants/preview.c',
    'plants/query.c',
  ],
  'wind': [
    'wind/long_poll.c',
    'wind/message.c',
    'wind/room_call.c',
    'wind/rooms.c',
    'wind/state.c',
    'wind/stream.c',
    'wind/wind.c',
  ],
  'status': [
    'status/editor_files.c',
    'status/metrics.c',
    'status/status.c',
  ],
}
  handlers += static_library(
    group + '-handlers',
    sources,
    dependencies: handlers_deps,
    kwargs: lib_settings,
  )
endforeach
handlers_dep = declare_dependency(link_with: handlers, dependencies: handlers_deps)
