# The first is the default. A preset may extend only one that comes before it.
preset_files = files(
  'rtx4090.yaml',
  'l40.yaml',
  'l40s.yaml',
  'teach-bits.yaml',
  'teach-prime.yaml',
  'teach-xor.yaml',
)
install_data(preset_files, install_dir: get_option('datadir') / 'adamem' / 'configs')
