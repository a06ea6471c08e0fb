subdir('filter_bank')

install_headers('all.h', subdir: 'spectral/steps')
foreach line : fs.read('all.h').split('\n')
  if line.endswith('/settings.h"')
    folder = line.split('"')[1].split('/')[0]
    subdir(folder)
    install_headers(folder / 'settings.h', subdir: 'spectral/steps' / folder)
  endif
endforeach
