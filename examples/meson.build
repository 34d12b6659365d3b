# Built with the rest, so that the tests can run them. Each needs nothing but the installed library.
# The last two talk through POSIX sockets.
foreach name : is_windows ? ['renderer'] : ['renderer', 'game_server', 'player']
  executable(name.replace('_', '-'), name + '.c', dependencies: spinifex_dep)
endforeach
