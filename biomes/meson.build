shipped_biomes = files(
  'creek.json',
  'granite.json',
  'jarrah.json',
  'kwongan.json',
  'mallee.json',
  'mulga.json',
  'salmon-gum.json',
  'salt-lake.json',
  'spinifex.json',
  'wandoo.json',
)
