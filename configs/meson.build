# The first is the default. A preset may extend only one that comes before it.
preset_files = files(
  'rtx4090.yaml',
  'l40.yaml',
  'l40s.yaml',
  'teach-bits.yaml',
  'teach-prime.yaml',
  'teach-xor.yaml',
  'rtx6000-ada.yaml',
  'rtx4080.yaml',
  'rtx4080-super.yaml',
  'rtx4070ti-super.yaml',
  'rtx4070.yaml',
  'rtx4070-super.yaml',
  'rtx4070ti.yaml',
  'l4.yaml',
  'rtx4060.yaml',
  'rtx4060ti.yaml',
  'hopper-sm.yaml',
)
install_data(preset_files, install_dir: get_option('datadir') / 'adamem' / 'configs')
