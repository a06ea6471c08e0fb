subdir('filter_bank')
subdir('rasters')

step_folders = []
foreach line : fs.read('all.h').split('\n')
  if line.endswith('/settings.h"')
    folder = line.split('"')[1].split('/')[0]
    subdir(folder)
    step_folders += folder
  endif
endforeach
