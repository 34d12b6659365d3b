executable('bench-viewer', 'viewer.c', dependencies: spinifex_dep, build_by_default: false)
