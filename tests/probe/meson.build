executable('probe', 'probe.c', dependencies: spinifex_dep)
